"""The node behind the operator's page. It uses only the public topics, services and parameters."""

import json
import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from std_msgs.msg import String

from ..console.desk import CONFIGURED_NODES, SERVICES, Desk
from ..console.stack import Report, Reports
from ..console.streams import Streams
from ..control.urdf import description_text
from ..errors import InputError, require_extra
from ..names import JOINTS, ROLES
from ..settings.config import Config, load_config
from ..settings.console import ConsoleSettings
from . import qos
from .base import OK, WARN, Health, StackNode
from .console_requests import RosRequests
from .console_streams import StreamSampler
from .messages import status_values

# Seconds between looks for a page's action, between 3D frames, and between views of the rest.
_ACTION_PERIOD, _DRAWING_PERIOD, _VIEW_PERIOD = 0.01, 0.04, 0.08


class ConsoleNode(StackNode[ConsoleSettings]):
    """Connects the desk and the stage to the graph, and prints the page's address."""

    def __init__(self) -> None:
        require_extra("console", "The console", "viser")
        from ..console.server import ConsoleServer
        from ..console.stage import Stage

        super().__init__("console", ConsoleSettings())
        settings = self.settings
        config = load_config(Path(settings.settings_file)) if settings.settings_file else Config()
        self._reports, self._streams = Reports(settings.nodes), Streams()
        requests = RosRequests(self, SERVICES, CONFIGURED_NODES)
        self._desk = Desk(config, settings.countdown, self._reports, requests)
        self._sampler = StreamSampler(config.bridge.arm_topic("joint_states"))
        self._server = ConsoleServer(settings.host, settings.port)
        self._stage = Stage(self._server, config)

        robot = config.bridge.robot
        self._no_robot = f"Waiting for the robot's description on {robot.topic}."
        if robot.topic:
            self.create_subscription(String, robot.topic, self._on_description, qos.LATCHED)
        else:
            self._stage.set_robot(description_text(robot))
        # Drawing loads a kernel, for which the first press of Stop must not wait.
        self._stage.draw(self._streams, time.monotonic())
        self.subscribe(DiagnosticArray, "/diagnostics", self._on_health)
        self.create_subscription(DiagnosticStatus, "bridge/state", self._on_state, qos.LATCHED)
        self.create_subscription(DiagnosticStatus, "trainer/status", self._on_job, qos.LATCHED)
        self.create_subscription(String, "angles/setup", self._on_setup, qos.LATCHED)
        self.loop.every(_ACTION_PERIOD, self._act)
        self._drawing = self.loop.every(_DRAWING_PERIOD, self._draw)
        self.loop.every(_VIEW_PERIOD, self._show)
        # Not through the logger: /rosout would carry the secret to the whole network.
        print(f"\n    Open the console:  {self._server.address}\n", flush=True)

    def health(self) -> Health:
        """Say how many pages are open."""
        pages = self._server.pages
        if not self._stage.joints:
            return Health(WARN, self._no_robot, {"pages": pages})
        message = "The page is open." if pages else "No page is open; its address is printed above."
        return Health(OK, message, {"pages": pages})

    def close(self) -> None:
        """Stop serving."""
        self._server.close()
        self._sampler.destroy_node()

    def _act(self) -> None:
        if action := self._server.next_action():
            self._desk.act(action, time.monotonic())

    def _draw(self) -> None:
        if pages := self._server.pages:
            # Viser encodes a frame anew for each page, so more pages get fewer frames.
            self._drawing.period = _DRAWING_PERIOD * max(pages / 2, 1)
            now = time.monotonic()
            self._sampler.sample(self._streams, now)
            self._stage.draw(self._streams, now)

    def _show(self) -> None:
        now = time.monotonic()
        self._desk.step(now)
        if self._server.pages:
            pictures = {
                "markers": dict(zip(ROLES, self._stage.person.sights, strict=True)),
                "joints": {"person": JOINTS, "robot": self._stage.joints},
                "rows": self._streams.plot_rows(now),
            }
            self._server.show({**self._desk.view(now), **pictures})

    def _on_health(self, report: DiagnosticArray) -> None:
        for status in report.status:
            namespace, slash, name = status.name.rpartition("/")
            if slash and namespace == self.get_namespace().rstrip("/") and name.isidentifier():
                self._reports.nodes[name] = _to_report(status)

    def _on_state(self, status: DiagnosticStatus) -> None:
        self._reports.state = _to_report(status)

    def _on_job(self, status: DiagnosticStatus) -> None:
        self._reports.training = _to_report(status)

    def _on_setup(self, setup: String) -> None:
        self._stage.person.heading = json.loads(setup.data)["calibration"]["heading"]

    def _on_description(self, description: String) -> None:
        try:
            if not self._stage.joints:
                self._stage.set_robot(description.data)
        except InputError as error:
            self._no_robot = str(error)


def _to_report(status: DiagnosticStatus) -> Report:
    values = status_values(status)
    return Report(status.name, ord(status.level), status.message, values, time.monotonic())


NODE = ConsoleNode
