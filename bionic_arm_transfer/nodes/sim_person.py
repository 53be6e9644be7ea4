"""Serves a simulated person as the real devices would: over VRPN, and over LSL."""

import time

from ..names import JOINTS
from ..settings.mocap_source import DEFAULT_SENDERS
from ..settings.sim_person import SimPersonSettings
from ..simulation.vrpn_person import Cameras, Performance
from ..simulation.vrpn_server import VrpnServer
from .base import OK, Health, StackNode
from .messages import JointPublisher, to_stamp

# Seconds of missed frames that are made up; after a longer stall the person carries on from there.
_LONGEST_CATCH_UP = 0.1


class SimPerson(StackNode[SimPersonSettings]):
    """Plays the person, and publishes the true angles on ``sim/person_angles``."""

    def __init__(self) -> None:
        super().__init__("sim_person", SimPersonSettings())
        settings = self.settings
        self._performance = Performance(
            settings.seed, settings.rate, settings.action, exercises=settings.source != "mocap"
        )
        self._cameras = Cameras(settings.seed, settings.side)
        self._angles = self._performance.step()
        self._truth = JointPublisher(self, "sim/person_angles", JOINTS, moving=False)
        self._server = self._outlet = None
        if settings.source != "mocap":
            from ..simulation.lsl import SimulatedOutlet

            self._outlet = SimulatedOutlet(settings.stream, settings.seed)
        if settings.source != "mmg":
            self._server = VrpnServer(settings.port, DEFAULT_SENDERS.values())
        self._performing = self._server is None
        self._timer = self.loop.every(1 / settings.rate, self._play)
        self._start = self._due = self._timer.due

    def health(self) -> Health:
        """Say what the person is doing."""
        if not self._performing:
            return Health(OK, f"Waiting for a VRPN client on port {self.settings.port}.")
        values = {"action": self.settings.action, "hidden": ", ".join(self.settings.hide)}
        return Health(OK, f"Simulating: {self.settings.action}.", values)

    def apply(self, settings: SimPersonSettings) -> None:
        """Change to another action, smoothly."""
        if settings.action != self.settings.action:
            self._performance.change(settings.action)

    def close(self) -> None:
        """Stop serving."""
        for served in (self._server, self._outlet):
            if served:
                served.close()

    def _play(self) -> None:
        now = time.monotonic()
        self._due = max(self._due, now - _LONGEST_CATCH_UP)
        while self._due <= now:
            self._send(self._due - self._start, self.now() - (time.monotonic() - self._due))
            self._due += self._timer.period
        self._timer.due = self._due

    def _send(self, elapsed: float, captured: float) -> None:
        settings = self.settings
        if self._performing:
            self._angles = self._performance.step()
        if self._server:
            self._performing |= self._server.clients > 0
            occlusion = settings.occlusion and settings.action != "calibration"
            seen = self._cameras.see(elapsed, self._angles, settings.hide, occlusion)
            self._server.send(seen, captured)
        if self._outlet:
            self._outlet.step(elapsed, self._angles)
        stamp = to_stamp(captured)
        self._truth.publish(stamp, self._angles)
        self.count(stamp)


NODE = SimPerson
