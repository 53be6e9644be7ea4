"""``bionic-arm doctor``: check the set-up, and say what to do about each fault."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..errors import InputError
from ..settings.base import differences
from ..settings.config import Config, write_config
from ..settings.run import RunSettings
from ..workflows.doctor import Finding, draft_config
from . import options

_STYLES = {"ok": "green", "note": "yellow", "fault": "bold red"}
_MARGIN = 18


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    options.add_config_arguments(parser)
    options.add_setting(parser, "--host", "mocap_source.host", help="the VRPN server's address")
    options.add_setting(parser, "--port", "mocap_source.port", help="the VRPN server's port")
    options.add_side_argument(parser)
    parser.add_argument("--namespace", default="", help="the ROS namespace of the arm")
    parser.add_argument(
        "--write-config",
        type=Path,
        nargs="?",
        const=Path("teleop.yaml"),
        metavar="FILE",
        help="draft a new settings file from what was seen (default: teleop.yaml)",
    )


def run(arguments: Namespace) -> None:
    """Print each finding. Faults that a written draft does not put right are an error."""
    config, draft = options.config_from(arguments), arguments.write_config
    if draft and draft.exists():
        raise InputError(f"{draft} exists already. Name a new file for the draft.")
    findings = []
    for finding in _examine(config, RunSettings(namespace=arguments.namespace).namespace):
        _show(finding)
        findings.append(finding)
    faults = [finding for finding in findings if finding.level == "fault"]
    if draft:
        write_config(draft_config(config, findings), draft)
        print(f"\nDrafted {draft}. Read it, then run: bionic-arm doctor --config {draft}")
        faults = [fault for fault in faults if not fault.changes]
    if faults:
        hint = " --write-config drafts settings." if any(one.changes for one in faults) else ""
        subjects = dict.fromkeys(fault.subject for fault in faults)
        raise InputError(f"Faults to put right: {', '.join(subjects)}.{hint}")
    if not draft:
        print("\nNo faults.")


def _examine(config: Config, namespace: str) -> Iterator[Finding]:
    from ..workflows.doctor_devices import check_lsl, check_serial
    from ..workflows.doctor_vrpn import check_vrpn

    source = config.bridge.source
    uses_mocap = source != "mmg" or bool(differences(config.mocap_source))
    uses_mmg = source != "mocap" or bool(differences(config.mmg_source))
    from_topics = config.mocap_source.input == "topics"
    if uses_mocap and not from_topics:
        yield from check_vrpn(config)
    yield from check_lsl(config, needed=uses_mmg and not config.mmg_source.file)
    yield from check_serial(config)
    yield from _examine_ros(config, namespace, from_topics)


def _examine_ros(config: Config, namespace: str, from_topics: bool) -> Iterator[Finding]:
    try:
        from ..nodes.doctor import SetUpProbe

    except ImportError as error:
        advice = "Source your ROS 2 installation, or install this package with the extra [ros]."
        yield Finding("fault", "ROS", f"Not found ({error}). {advice}")
        return
    with closing(SetUpProbe(namespace)) as probe:
        yield probe.describe_ros()
        try:
            if from_topics:
                yield from probe.check_pose_topics(config)
            # Our own simulated arm and servo driver start together with the graph.
            if not (config.bridge.simulated or config.servo_driver.port):
                yield from probe.check_arm(config.bridge)
        except InputError as fault:
            yield Finding("fault", "Arm", str(fault))


def _show(finding: Finding) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False, markup=False, emoji=False)
    label = Text.assemble((f"{finding.level:6}", _STYLES[finding.level]), finding.subject)
    label.align("left", _MARGIN)
    console.print(label + Text(finding.text), soft_wrap=True)
    if finding.table:
        table = Table(*finding.table[0], box=None)
        for column in table.columns:
            column.overflow = "fold"
        for row in finding.table[1:]:
            table.add_row(*row)
        console.print(Padding(table, (0, 0, 0, 5), expand=False))
