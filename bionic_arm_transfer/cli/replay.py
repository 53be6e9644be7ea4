"""``bionic-arm replay``: the whole graph on a recording or bag."""

from argparse import ArgumentParser, Namespace

from . import options, run_options, running
from .progress import notify


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    options.add_recording_arguments(parser, several=False)
    options.add_estimator_arguments(parser)
    for name in ("rate", "loop", "start", "paused", "real_arm"):
        run_options.add_run_option(parser, name)
    run_options.add_arguments(parser, ["mocap", "mmg"])


def run(arguments: Namespace) -> int:
    """Replay until the recording ends."""
    from ..graph.plans import replay_graph

    (arguments.recording,) = arguments.recordings
    graph = replay_graph(
        options.config_from(arguments), run_options.run_settings(arguments), notify
    )
    arm = "simulated arm" if graph.config.bridge.simulated else "real arm, once you engage"
    return running.run_graph(
        graph, f"Replay of {graph.run.recording} on the {arm}.", arguments.duration
    )
