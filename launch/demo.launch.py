"""The whole graph on a simulated person and arm."""

from bionic_arm_transfer.graph.plans import demo_graph
from bionic_arm_transfer.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Describe the graph; ``--show-args`` lists its arguments."""
    return describe(demo_graph)
