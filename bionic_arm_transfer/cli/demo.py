"""``bionic-arm demo``: the whole graph on a simulated person and arm."""

from argparse import ArgumentParser, Namespace

from . import options, run_options, running


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    run_options.add_arguments(parser, ["mocap", "mmg", "fallback"])
    options.add_method_arguments(parser)
    options.add_side_argument(parser)


def run(arguments: Namespace) -> int:
    """Run the demo."""
    from ..graph.plans import demo_graph

    graph = demo_graph(options.config_from(arguments), run_options.run_settings(arguments))
    title = "Demo: a simulated person drives a simulated arm."
    return running.run_graph(graph, title, arguments.duration)
