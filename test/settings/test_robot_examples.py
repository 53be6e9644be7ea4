import pytest
from servo_support import servos_on

from bionic_arm_transfer.control.collision import CollisionModel
from bionic_arm_transfer.control.retarget import Retargeter
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.files import shipped
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.base import changed
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.settings.config import load_config
from bionic_arm_transfer.settings.yaml_file import read_yaml
from bionic_arm_transfer.workflows.servo_driver import ServoDriver


@pytest.mark.parametrize("kind", ["trajectory", "forward"])
def test_the_controller_files_fit_the_bridges_defaults(kind):
    nodes, name = (
        read_yaml(shipped("config", f"controllers_{kind}.yaml")),
        BridgeSettings().controller,
    )
    assert name in nodes["/**/controller_manager"]["ros__parameters"]
    assert tuple(nodes[f"/**/{name}"]["ros__parameters"]["joints"]) == JOINTS


def test_the_panda_example_starts_clear_of_its_surroundings(data):
    bridge = load_config(shipped("config", "robot_panda.yaml")).bridge
    robot = load_robot(bridge.robot, (data / "urdf" / "franka_panda.urdf").read_text())
    home = Retargeter(robot, bridge.retargeting).home
    assert CollisionModel(robot, bridge.collision).clearance(home) > 0


def test_the_servo_example_keeps_within_the_servos_travel(tmp_path):
    settings = load_config(shipped("config", "robot_servos.yaml")).for_node("servo_driver")
    with servos_on(tmp_path, settings.bus) as (bus, _):
        driver = ServoDriver(changed(settings, {"port": bus.path}), load_robot(settings.robot))
        assert any(driver.step(attempt) is None and not driver.fault for attempt in range(20))
        driver.close()
    assert not driver.cramped
