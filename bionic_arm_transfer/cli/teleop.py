"""``bionic-arm teleop``: the whole graph on real devices."""

from argparse import ArgumentParser, Namespace

from . import options, run_options, running


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    run_options.add_arguments(parser, ["mocap", "mmg", "fallback"])
    for name in ("part", "use_sim_time"):
        run_options.add_run_option(parser, name)
    options.add_method_arguments(parser)
    options.add_side_argument(parser)


def run(arguments: Namespace) -> int:
    """Run teleoperation."""
    from ..graph.plans import teleop_graph

    graph = teleop_graph(options.config_from(arguments), run_options.run_settings(arguments))
    arm = "simulated" if graph.config.bridge.simulated else "real"
    title = f"Teleoperation of the {arm} arm. It moves only once you engage."
    return running.run_graph(graph, title, arguments.duration)
