"""The graphs: which nodes run, and with which parameters.

``bionic-arm`` and the launch files both start what is described here.
"""

import os
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..errors import InputError, require_extra
from ..settings.base import Settings, changed, differences
from ..settings.config import Config, write_config
from ..settings.mmg_source import MmgSourceSettings
from ..settings.mocap_source import MocapSourceSettings
from ..settings.player import PlayerSettings
from ..settings.run import RunSettings
from ..settings.trainer import TrainerSettings
from .processes import BACKGROUND

_MOCAP_CHAIN = ("mocap_source", "marker_filter", "angles")
_MMG_CHAIN = ("mmg_source", "mmg_angles")
_ALWAYS_NEEDED = ("sim_person", "player", "bridge", "sim_arm", "servo_driver")
# A source that crashes again and again must not load the cores for ever.
_MOST_RESTARTS = 3


class NodePlan(NamedTuple):
    """One node, with its parameters by dotted name."""

    name: str
    parameters: dict[str, Any]
    restarts: int = 0

    @property
    def prefix(self) -> list[str]:
        """What to run the node under. A restart's imports must not hold up a moving arm."""
        return ["chrt", "--other", "0", "nice", "-n", "10"] if self.restarts else []

    def controls_arm(self, source: str) -> bool:
        """Whether the arm needs this node while the bridge follows ``source``."""
        return self.name in (*_ALWAYS_NEEDED, *(_MMG_CHAIN if source == "mmg" else _MOCAP_CHAIN))

    def successor(self, status: int) -> "NodePlan | None":
        """Return the node to start in this one's place: an idle source that was killed gets one."""
        is_source = self.name in (*_MOCAP_CHAIN, *_MMG_CHAIN, "imu_source")
        if is_source and status < 0 and self.restarts < _MOST_RESTARTS:
            return self._replace(restarts=self.restarts + 1)
        return None


@dataclass
class Graph:
    """Nodes that run together.

    Attributes:
        config: The settings in force.
        run: What was asked of this run.
        nodes: The nodes, in the order in which they start.
        elsewhere: The nodes on another computer that these exchange angles with.
        environment: Variables for every process.
        folder: Holds the run's own files, and goes with this object.
    """

    config: Config
    run: RunSettings
    nodes: list[NodePlan] = field(default_factory=list)
    elsewhere: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    folder: TemporaryDirectory[str] = field(default_factory=TemporaryDirectory)

    @property
    def names(self) -> list[str]:
        """The names of all nodes, wherever they run."""
        return [*self.elsewhere, *(node.name for node in self.nodes)]

    def always_needs(self, node: NodePlan) -> bool:
        """Whether the arm needs a node, whichever of this graph's sources it comes to follow."""
        chains = {"mocap": _MOCAP_CHAIN, "mmg": _MMG_CHAIN}
        sources = [source for source, chain in chains.items() if chain[-1] in self.names]
        return all(map(node.controls_arm, sources))

    def file(self, name: str) -> Path:
        """Return a path that lasts as long as the run."""
        return Path(self.folder.name, name)

    def change(self, changes: dict[str, Any]) -> None:
        """Change settings by dotted name."""
        self.config = changed(self.config, changes)

    def add(self, *names: str) -> None:
        """Add nodes with their sections of the settings."""
        for name in names:
            self.add_with(name, self.config.for_node(name))

    def add_with(self, name: str, settings: Settings) -> None:
        """Add a node with settings of its own."""
        on_clock = self.run.use_sim_time and name not in ("player", *BACKGROUND)
        clock = {"use_sim_time": True} if on_clock else {}
        self.nodes.append(NodePlan(name, {**differences(settings), **clock}))


def teleop_graph(config: Config, run: RunSettings) -> Graph:
    """Return the graph on real devices. A source that is set up runs even if not followed."""
    if config.bridge.auto_engage:
        raise InputError("bridge.auto_engage: in teleoperation only the operator engages.")
    graph = Graph(config, run)
    source = config.bridge.source
    if source != "mmg" or differences(config.mocap_source):
        graph.add(*_MOCAP_CHAIN)
    if source != "mocap" or differences(config.mmg_source) or config.mmg_angles.model:
        graph.add(*_MMG_CHAIN)
    if config.imu_source.port:
        graph.add("imu_source")
    if run.part == "sources":
        graph.elsewhere = ["bridge"]
        return graph
    if run.part == "arm":
        graph.elsewhere, graph.nodes = graph.names, []
    _add_arm_and_services(graph)
    return graph


def demo_graph(config: Config, run: RunSettings) -> Graph:
    """Return the graph on a simulated person and arm, joined through the real device clients."""
    from ..mocap.calibration import calibrate
    from ..simulation.person import Person

    if config.bridge.source != "mocap":
        require_extra("lsl", "The MMG demo", "pylsl")
    graph = Graph(config, run)
    _simulate_arm(graph)
    source, side = config.bridge.source, config.angles.side
    port, stream = _free_port(), f"{config.sim_person.stream}_{os.getpid()}"
    calibration = graph.file("calibration.json")
    calibrate(Person.random(config.sim_person.seed, side).calibration_track(), side).save(
        calibration
    )
    graph.change(
        {
            "sim_person.source": "both" if source == "fallback" else source,
            "sim_person.port": port,
            # Only the fused method follows through gaps; the others would stop the arm.
            "sim_person.occlusion": config.sim_person.occlusion and config.angles.method == "fused",
            "sim_person.stream": stream,
            "angles.calibration": calibration,
            "mmg_angles.simulated": True,
        }
    )
    graph.add("sim_person")
    if source != "mmg":
        graph.add_with("mocap_source", MocapSourceSettings(port=port))
        graph.add("marker_filter", "angles")
    if source != "mocap":
        graph.add_with("mmg_source", MmgSourceSettings(stream=stream))
        graph.add("mmg_angles")
    _add_arm_and_services(graph)
    return graph


def mmg_graph(config: Config, run: RunSettings) -> Graph:
    """Return the MMG graph: on real devices if they or a model are set up, or else the demo."""
    is_set_up = config.mmg_angles.model or differences(config.mmg_source)
    return (teleop_graph if is_set_up else demo_graph)(config, run)


def replay_graph(config: Config, run: RunSettings, notify: Callable[[str], None] = print) -> Graph:
    """Return the graph on a recording; ``notify`` hears what its calibration assumes."""
    if not run.recording:
        raise InputError("Name the recording to replay.")
    if config.bridge.source == "fallback":
        raise InputError("A replay follows one source: choose mocap or mmg.")
    graph = Graph(config, replace(run, use_sim_time=not run.real_arm))
    if run.real_arm:
        if run.rate > 1:
            raise InputError(f"A replay on a real arm runs at 1x at most, not at {run.rate:g}x.")
        graph.change({"bridge.auto_engage": False})
    else:
        _simulate_arm(graph)
        # Staleness is wall time, in which a slow replay's frames are further apart.
        timeout = config.bridge.input_timeout / min(run.rate, 1)
        graph.change({"bridge.input_timeout": min(timeout, 10.0)})

    source = config.bridge.source
    if source == "mocap":
        _prepare_recording(graph, notify)
        graph.add("marker_filter", "angles")
    else:
        graph.change({"mmg_angles.simulated": not run.real_arm})
        graph.add("mmg_angles")
    _add_arm_and_services(graph)
    player = PlayerSettings(
        path=run.recording,
        recording=config.recording,
        side=config.angles.side,
        source=source,
        rate=run.rate,
        loop=run.loop,
        start=run.start,
        paused=run.paused,
        clock="wall" if run.real_arm else "recording",
        wait_for=tuple(node.name for node in graph.nodes if node.name not in BACKGROUND),
    )
    graph.add_with("player", player)
    return graph


def _simulate_arm(graph: Graph) -> None:
    graph.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    graph.environment["ROS_STATIC_PEERS"] = ""
    graph.change({"bridge.simulated": True, "bridge.auto_engage": True})
    if "speed" not in differences(graph.config.bridge):
        graph.change({"bridge.speed": 1.0})


def _prepare_recording(graph: Graph, notify: Callable[[str], None]) -> None:
    """Calibrate, and put a simulated arm at the first pose: a trial is shorter than a ramp-in."""
    from ..workflows.angles import MocapJob
    from ..workflows.start_pose import start_pose

    run = graph.run
    job = MocapJob(graph.config, run.calibration, notify)
    track = job.markers(run.recording)
    calibration = job.calibration(run.recording, track)
    calibration.save(graph.file("calibration.json"))
    # A bag's own calibration knows which arm was recorded.
    graph.change(
        {"angles.calibration": graph.file("calibration.json"), "angles.side": calibration.side}
    )
    if not (run.real_arm or graph.config.sim_arm.start or graph.config.bridge.robot.topic):
        graph.change({"sim_arm.start": start_pose(job, track, calibration, run.start)})


def _add_arm_and_services(graph: Graph) -> None:
    config, run = graph.config, graph.run
    graph.add("bridge")
    if config.bridge.simulated:
        graph.add("sim_arm")
    elif config.servo_driver.port:
        graph.add("servo_driver")

    settings_file = graph.file("settings.yaml")
    write_config(config, settings_file)
    if run.record or run.console:
        recorder = {"autostart": run.record, "settings_file": settings_file}
        graph.add_with("recorder", changed(config.recorder, recorder))
    graph.add_with("trainer", TrainerSettings(settings_file=str(settings_file)))
    if run.console:
        shown = {"settings_file": settings_file, "nodes": graph.names}
        graph.add_with("console", changed(config.console, shown))


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
