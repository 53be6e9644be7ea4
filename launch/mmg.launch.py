"""The arm follows muscle vibration: all simulated, unless a model or a stream is set."""

from bionic_arm_transfer.graph.plans import mmg_graph
from bionic_arm_transfer.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Describe the graph; ``--show-args`` lists its arguments."""
    return describe(mmg_graph, defaults={"source": "mmg"})
