"""The whole graph on real devices."""

from bionic_arm_transfer.graph.plans import teleop_graph
from bionic_arm_transfer.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Describe the graph; ``--show-args`` lists its arguments."""
    return describe(teleop_graph, ["part", "use_sim_time"])
