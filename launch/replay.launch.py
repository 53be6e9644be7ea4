"""The whole graph on a recording or bag."""

from bionic_arm_transfer.graph.plans import replay_graph
from bionic_arm_transfer.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Describe the graph; ``--show-args`` lists its arguments."""
    return describe(
        replay_graph, ["recording", "calibration", "rate", "loop", "start", "paused", "real_arm"]
    )
