import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.graph.plans import NodePlan, demo_graph, replay_graph, teleop_graph
from bionic_arm_transfer.settings.config import Config, overridden
from bionic_arm_transfer.settings.run import RunSettings

REAL_LAB = overridden(
    Config(),
    ["mocap_source.host=mocap-pc", "servo_driver.port=/dev/ttyUSB0", "angles.calibration=me.json"],
)


def parameters(graph):
    return {node.name: node.parameters for node in graph.nodes}


def test_teleoperation_starts_slow_and_waits_for_the_operator():
    nodes = parameters(teleop_graph(REAL_LAB, RunSettings(headless=True)))
    assert nodes["bridge"] == {}
    assert {"mocap_source", "marker_filter", "angles", "servo_driver"} <= set(nodes)
    assert not {"sim_arm", "sim_person", "console"} & set(nodes)


def test_a_demo_on_a_labs_settings_touches_none_of_its_devices_or_files():
    graph = demo_graph(REAL_LAB, RunSettings())
    nodes = parameters(graph)
    assert nodes["bridge"]["simulated"]
    assert "servo_driver" not in nodes
    assert "host" not in nodes["mocap_source"]
    assert nodes["angles"]["calibration"] != REAL_LAB.angles.calibration
    assert graph.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


def test_a_replay_reaches_a_real_arm_only_by_name_by_hand_and_at_1x(trial):
    config = overridden(REAL_LAB, ["angles.calibration="])
    asked = {"recording": trial.motion, "calibration": trial.pose}
    assert "servo_driver" not in parameters(replay_graph(config, RunSettings(**asked)))

    nodes = parameters(replay_graph(config, RunSettings(**asked, real_arm=True)))
    assert "servo_driver" in nodes
    assert nodes["bridge"] == {}
    with pytest.raises(InputError, match="1x at most"):
        replay_graph(config, RunSettings(**asked, real_arm=True, rate=1.01))


def test_an_idle_source_is_not_part_of_the_control_chain():
    config = overridden(REAL_LAB, ["mmg_source.stream=Lab"])
    needed = {n.name for n in teleop_graph(config, RunSettings()).nodes if n.controls_arm("mmg")}
    assert needed == {"mmg_source", "mmg_angles", "bridge", "servo_driver"}


def test_two_computers_share_the_nodes_and_know_of_each_other():
    whole, sources, arm = (
        teleop_graph(REAL_LAB, RunSettings(part=part)) for part in ("all", "sources", "arm")
    )
    assert list(parameters(sources)) == ["mocap_source", "marker_filter", "angles"]
    assert [*parameters(sources), *parameters(arm)] == whole.names == arm.names
    assert "angles" in parameters(arm)["console"]["nodes"]
    assert sources.elsewhere == ["bridge"]


def test_only_a_killed_source_is_started_again_and_not_for_ever():
    assert NodePlan("recorder", {}).successor(-9) is None
    assert NodePlan("mmg_source", {}).successor(2) is None
    second = NodePlan("mmg_source", {"stream": "Lab"}).successor(-9)
    assert second.parameters == {"stream": "Lab"}
    assert second.successor(-9).successor(-9).successor(-9) is None


def test_with_two_sources_neither_is_always_needed():
    def needed(config):
        graph = teleop_graph(config, RunSettings())
        return {node.name for node in graph.nodes if graph.always_needs(node)}

    arm = {"bridge", "servo_driver"}
    assert needed(REAL_LAB) == {"mocap_source", "marker_filter", "angles", *arm}
    assert needed(overridden(REAL_LAB, ["mmg_source.stream=Lab"])) == arm
