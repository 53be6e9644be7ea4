"""``bionic-arm teleop`` on simulated devices, watched and operated through its public topics."""

import itertools
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from bionic_arm_transfer.graph.plans import teleop_graph
from bionic_arm_transfer.graph.processes import end_processes
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import status_values
from bionic_arm_transfer.nodes.probe import Probe
from bionic_arm_transfer.settings.base import changed
from bionic_arm_transfer.settings.config import Config, write_config
from bionic_arm_transfer.settings.run import RunSettings

from .harness import Unavailable
from .lab_devices import SIDE, Devices

# Seconds. Clocks are set apart, and stepped, by multiples of this.
CLOCK_STEP = 4.0
_START_UP = 240.0
_FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
_labs = itertools.count()


class Setup(NamedTuple):
    """What a lab is like.

    Attributes:
        source: What the arm follows.
        servos: Whether the bridge drives servos, as a real arm, or else the simulated arm.
        extras: Whether the idle source, IMU, console and recorder run too.
        own_clock: Whether the sources' wall clock can be stepped.
        timeout: The seconds of silence that stop the arm, if not the default.
    """

    source: str = "mocap"
    servos: bool = True
    extras: bool = True
    own_clock: bool = False
    timeout: float | None = None


class Lab(Probe):
    """The devices, the command, a deadman that is held, and an operator.

    Attributes:
        nodes: The names of the graph's nodes.
        states: The names of the states that the bridge has been in.
        complaints: When each "node: message" above level OK was last on /diagnostics.
    """

    def __init__(self, setup: Setup) -> None:
        os.environ.update(self._discovery())
        if setup.own_clock and not _FAKETIME:
            raise Unavailable("libfaketime is not installed")
        self.namespace = f"lab_{os.getpid()}_{next(_labs)}"
        super().__init__(self.namespace)
        self.setup, self._folder = setup, TemporaryDirectory()
        self.folder = Path(self._folder.name)
        self.devices = self._connect_devices()
        self.config = self._configure()
        self.nodes = teleop_graph(self.config, self._run()).names
        self.states: list[str] = [""]
        self.complaints: dict[str, float] = {}
        self.commands: list[subprocess.Popen[bytes]] = []
        self._others: list[subprocess.Popen[bytes]] = []
        self.create_subscription(DiagnosticStatus, "bridge/state", self._on_state, qos.LATCHED)
        self.set_clock(0.0)
        self.hold_deadman()

    @property
    def ended(self) -> bool:
        """Whether the command is not running."""
        return not self.commands or any(command.poll() is not None for command in self.commands)

    @property
    def output(self) -> str:
        """All that was printed."""
        return (self.folder / "output.log").read_text(errors="replace")

    def start(self) -> None:
        """Run the command, and wait until every node speaks."""
        end_processes(self.commands)
        self.health.clear()
        self.states.append("")
        self.commands = self._start_commands()
        self.wait_for(lambda: self.ended or set(self.nodes) <= set(self.health), _START_UP)
        if self.ended:
            raise RuntimeError(self.output)

    def follow(self, condition: Callable[[], bool] = lambda: True) -> None:
        """Engage, as often as needed, until the arm follows and ``condition`` holds."""

        def met() -> bool:
            if self.states[-1] == "disengaged" and not self.call("bridge/engage").success:
                self.pause(0.1)
            return self.states[-1] == "following" and condition()

        self.wait_for(met, _START_UP)

    def pause(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Go on watching for a while, or ``until`` something has happened."""
        with suppress(TimeoutError):
            self.wait_for(until, seconds)

    def value(self, node: str, key: str) -> float:
        """Return a number from a node's health."""
        return float(status_values(self.health[node])[key])

    def complaint(self, pattern: str, since: float) -> str:
        """Return a complaint that matches and was heard after ``since``, or nothing."""
        recent = (text for text, heard in self.complaints.items() if heard > since)
        return next((text for text in recent if re.search(pattern, text)), "")

    def set_clock(self, ahead: float) -> None:
        """Set the wall clock of the processes that have their own, in seconds from ours."""
        self.clock_ahead = ahead
        (self.folder / "clock.new").write_text(f"{ahead:+g}\n")
        (self.folder / "clock.new").replace(self.folder / "clock")

    def spawn(self, module: str, *arguments: str) -> subprocess.Popen[bytes]:
        """Run another module of this folder, until the lab closes."""
        line = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
        self._others.append(self._popen(line, {}))
        return self._others[-1]

    def hold_deadman(self) -> None:
        """Start the joystick's node, with the button held."""
        self.deadman = self.spawn("lab_peers", "deadman", self.namespace)

    def close(self) -> None:
        """End everything."""
        for command in self.commands:
            command.terminate()
            self.pause(5.0, lambda command=command: command.poll() is not None)
        end_processes([*self.commands, *self._others])
        self.devices.close()
        super().close()
        self._folder.cleanup()

    def _discovery(self) -> dict[str, str]:
        return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}

    def _connect_devices(self) -> Devices:
        return Devices(self.folder)

    def _start_commands(self) -> list[subprocess.Popen[bytes]]:
        return [self._teleop("all")]

    def _teleop(self, part: str, prefix: Sequence[str] = ()) -> subprocess.Popen[bytes]:
        line = [*prefix, sys.executable, "-m", "bionic_arm_transfer", "teleop", "--part", part]
        line += ["--config", str(self.folder / "lab.yaml"), "--namespace", self.namespace]
        line += ["--record" if self.setup.extras else "--headless"]
        own_clock = self.setup.own_clock and part != "arm"
        return self._popen(line, _faketime(self.folder) if own_clock else {})

    def _popen(self, line: list[str], variables: dict[str, str]) -> subprocess.Popen[bytes]:
        with (self.folder / "output.log").open("ab") as log:
            return subprocess.Popen(
                line,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=Path(__file__).parents[1],
                env={
                    **os.environ,
                    "OPENBLAS_NUM_THREADS": "1",
                    "ROS_HOME": str(self.folder),
                    **variables,
                },
            )

    def _run(self) -> RunSettings:
        return RunSettings(headless=not self.setup.extras, record=self.setup.extras)

    def _configure(self) -> Config:
        setup, devices, calibration = self.setup, self.devices, self.folder / "calibration.json"
        calibrate(devices.person.calibration_track(), SIDE).save(calibration)
        values = {
            "mocap_source.port": devices.server.port,
            "angles.calibration": calibration,
            "bridge.source": setup.source,
            "bridge.simulated": not setup.servos,
            "bridge.speed": 1.0,
            "bridge.deadman_button": 0,
            "servo_driver.port": devices.bus.path,
            **{f"servo_driver.servos.{joint}.id": at for at, joint in enumerate(JOINTS, 1)},
            "console.port": 0,
        }
        if setup.extras:
            values |= {"mmg_source.stream": devices.stream, "mmg_angles.simulated": True}
            values |= {"imu_source.port": devices.imu.path}
        if setup.timeout:
            timeouts = ("bridge.input_timeout", "bridge.arm_timeout", "servo_driver.watchdog")
            values |= {**dict.fromkeys(timeouts, setup.timeout), "bridge.following_error": 1.0}
        config = changed(Config(), values)
        write_config(config, self.folder / "lab.yaml")
        return config

    def _on_state(self, state: DiagnosticStatus) -> None:
        if state.name != self.states[-1]:
            self.states.append(state.name)

    def _on_health(self, report: DiagnosticArray) -> None:
        super()._on_health(report)
        for status in report.status:
            name = status.name.removeprefix(f"/{self.namespace}/")
            if name != status.name and status.level != DiagnosticStatus.OK:
                self.complaints[f"{name}: {status.message}"] = time.monotonic()


def _faketime(folder: Path) -> dict[str, str]:
    """Return the variables that give a process a wall clock of its own. The machine's stays."""
    # libfaketime 0.9.10 breaks the absolute sleep on the monotonic clock that Python uses.
    sleep = "import select, time\ntime.sleep = lambda seconds: select.select([], [], [], seconds)\n"
    (folder / "sitecustomize.py").write_text(sleep)
    return {
        "LD_PRELOAD": str(_FAKETIME),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")])),
        "FAKETIME_TIMESTAMP_FILE": str(folder / "clock"),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        "NO_FAKE_STAT": "1",
    }
