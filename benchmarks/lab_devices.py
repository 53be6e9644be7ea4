"""A lab's devices, simulated in this process, with handles by which to make them fail."""

import os
import threading
import time
from array import array
from collections.abc import Callable
from pathlib import Path

from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.settings.mocap_source import DEFAULT_SENDERS
from bionic_arm_transfer.simulation.lsl import SimulatedOutlet
from bionic_arm_transfer.simulation.person import Person
from bionic_arm_transfer.simulation.servos import SimulatedBus
from bionic_arm_transfer.simulation.vrpn_person import Cameras, Performance
from bionic_arm_transfer.simulation.vrpn_server import VrpnServer
from bionic_arm_transfer.simulation.witmotion import SimulatedImu

PERSON, SIDE, RATE = 0, "right", 100
_LONGEST_CATCH_UP = 0.05

# What becomes of a frame's VRPN messages on their way.
Line = Callable[[list[bytes]], list[bytes]]


class Devices:
    """A person who does the MMG exercises, seen over VRPN and LSL; an IMU; seven servos.

    Attributes:
        line: Replace it to disturb the VRPN stream.
        server_ahead: Seconds by which the VRPN server's clock is ahead.
        captured: When each frame that was sent was due, by the wall clock.
        sent: When it was written.
    """

    def __init__(self, folder: Path) -> None:
        self.person = Person.random(PERSON, SIDE)
        self.stream = f"lab_{os.getpid()}_{folder.name}"
        self.server = VrpnServer(0, DEFAULT_SENDERS.values())
        self.imu = SimulatedImu(folder / "imu")
        self.bus = SimulatedBus(folder / "servos", "dynamixel", range(1, len(JOINTS) + 1))
        self.bus.plug()
        self.line: Line = list
        self.server_ahead = 0.0
        self.captured, self.sent = array("d"), array("d")
        self._outlet = SimulatedOutlet(self.stream, PERSON)
        self._running = True
        self._thread = threading.Thread(target=self._play, daemon=True)
        self._thread.start()

    @property
    def servo_positions(self) -> list[int]:
        """Where the servos are, in counts."""
        return [servo.position for servo in self.bus.servos.values()]

    def close(self) -> None:
        """Switch everything off."""
        self._running = False
        self._thread.join()
        self.server.close()
        self._outlet.close()
        self.imu.unplug()
        self.bus.unplug()

    def _play(self) -> None:
        performance = Performance(PERSON, RATE, "all", exercises=True)
        cameras, due = Cameras(PERSON, SIDE), time.monotonic()
        while self._running:
            due = max(due + 1 / RATE, time.monotonic() - _LONGEST_CATCH_UP)
            angles = performance.step()
            seen = cameras.see(due, angles, hide=(), occlusion=False)
            captured = time.time() + due - time.monotonic()
            messages = self.server.encode(seen, captured + self.server_ahead)
            time.sleep(max(due - time.monotonic(), 0))
            if messages := self.line(messages):
                self.captured.append(captured)
                self.sent.append(time.time())
                self.server.write(messages)
            # The accelerometers keep their own time, half a frame from the cameras'.
            if (wait := due + 0.5 / RATE - time.monotonic()) > -0.5 / RATE:
                time.sleep(max(wait, 0))
                self._outlet.step(due, angles)
