import subprocess
import sys

from vrpn_support import repeating, standing

from bionic_arm_transfer.names import ROLES
from bionic_arm_transfer.settings.base import differences
from bionic_arm_transfer.settings.config import load_config
from bionic_arm_transfer.simulation.vrpn_server import VrpnServer

NAMES = [f"[red]Ann_{role}" for role in ROLES]


def test_a_drafted_file_takes_a_new_lab_to_markers_on_the_topic(command, graph, tmp_path):
    draft = tmp_path / "lab.yaml"
    with VrpnServer() as server, repeating(lambda n: server.send(standing(n, 1000, NAMES)), 0.005):
        lab = ("--port", server.port, "--set", "bridge.simulated=true")
        result = command("doctor", *lab, "--write-config", draft)
        assert "[red]Ann_Elbow" in result.stdout and "seems to be mm" in result.stdout
        graph.start("mocap_source", differences(load_config(draft).mocap_source))
        graph.says("mocap_source", "Receiving from")

    written = draft.read_text()
    assert "exists already" in command("doctor", "--write-config", draft, status=2).stderr
    assert draft.read_text() == written


def test_a_multicast_address_is_refused_before_anything_is_contacted(command):
    result = command("doctor", "--host", "239.255.42.99", status=2)
    assert "multicast" in result.stderr and not result.stdout


def test_senders_are_listed_without_ros_or_any_other_extra():
    without_ros = (
        "import sys; "
        "sys.modules.update(rclpy=None, pylsl=None, dynamixel_sdk=None, scservo_sdk=None); "
        "from bionic_arm_transfer.cli.main import main; sys.exit(main())"
    )
    with VrpnServer() as server, repeating(lambda n: server.send(standing(n)), 0.005):
        line = [sys.executable, "-c", without_ros, "doctor", "--port", str(server.port)]
        result = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert "Arm_Elbow" in result.stdout and "Source your ROS 2" in result.stdout
    assert (result.returncode, result.stderr) == (2, "bionic-arm: Faults to put right: ROS.\n")
