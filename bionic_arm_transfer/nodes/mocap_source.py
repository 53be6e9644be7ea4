"""Publishes a capture system's markers, one message a frame."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from ..bodies import BodyTracker
from ..errors import InputError
from ..files import stored
from ..frames import PoseFrame
from ..poses import PoseConverter
from ..samples import MARKER_FIELDS
from ..settings.mocap_source import MocapSourceSettings, is_needed
from .base import ERROR, OK, WARN, Health, StackNode
from .messages import MarkerPublisher, to_stamp
from .mocap_source_topics import TopicInput
from .mocap_source_vrpn import VrpnInput

# A fault is logged once it has lasted this many seconds: the other end may still be starting.
_PATIENCE = 2.0


class PoseInput(Protocol):
    """Hands frames, timed by the ROS clock, to the function that it was made with."""

    def __init__(
        self, node: StackNode[MocapSourceSettings], deliver: Callable[[PoseFrame], None]
    ) -> None: ...

    def health(self) -> Health:
        """Say why no frames come or, at level OK, where they come from."""

    def close(self) -> None:
        """Stop delivering."""


class MocapSource(StackNode[MocapSourceSettings]):
    """Reads VRPN or pose topics, and publishes ``mocap/markers``."""

    def __init__(self) -> None:
        super().__init__("mocap_source", MocapSourceSettings())
        settings = self.settings
        bodies = settings.bodies if settings.bodies.names else None
        self._converter = PoseConverter(settings.unit, settings.up, bodies)
        self._markers = MarkerPublisher(self, "mocap/markers", MARKER_FIELDS)
        self._fit_is_saved = bool(settings.bodies.fit)
        self._faulty_since = math.inf
        self._logged = False
        if bodies:
            self.offer("mocap_source/refit", self._refit)
            self.loop.every(0.5, self._save_fit)
        kind: type[PoseInput] = VrpnInput if settings.input == "vrpn" else TopicInput
        self._input = kind(self, self._publish)

    def health(self) -> Health:
        """Say where frames come from and which markers are hidden, or what is wrong."""
        level, message, values = self._input.health()
        converter = self._converter
        if level == OK and converter.fault:
            level, message = ERROR, converter.fault
        elif level == OK:
            hidden = {converter.slots[slot]: why for slot, why in converter.screen.hidden.items()}
            names = self.settings.names
            needed = [f"{key} ({why})" for key, why in hidden.items() if is_needed(key, names[key])]
            values = {**values, "hidden": ", ".join(hidden)}
            if needed:
                level, message = WARN, f"Hidden: {', '.join(needed)}."
            elif converter.bodies and converter.bodies.fault:
                level, message = WARN, converter.bodies.fault
        self._log_once(level, message)
        return Health(level, message, values)

    def close(self) -> None:
        """Stop reading."""
        self._input.close()

    def _publish(self, frame: PoseFrame) -> None:
        points = self._converter.step(frame)
        if points is not None:
            stamp = to_stamp(frame.time - self.settings.delay)
            self._markers.publish(stamp, points)
            self.count(stamp)

    def _log_once(self, level: int, message: str) -> None:
        now = time.monotonic()
        if level == OK:
            self._faulty_since, self._logged = math.inf, False
        elif level == ERROR and not self._logged:
            self._faulty_since = min(self._faulty_since, now)
            if now - self._faulty_since > _PATIENCE:
                self._logged = True
                self.get_logger().error(message)

    def _refit(self) -> str:
        self._converter.bodies = BodyTracker(replace(self.settings.bodies, fit=""))
        self._fit_is_saved = False
        return "Fitting the rigid bodies anew; the markers are hidden until that is done."

    def _save_fit(self) -> None:
        bodies = self._converter.bodies
        if bodies and bodies.fit and not self._fit_is_saved:
            self._fit_is_saved = True
            path = stored(self.get_namespace().strip("/"), "bodies.json")
            try:
                bodies.fit.save(path)
            except InputError as error:
                self.get_logger().warning(str(error))
            else:
                self.get_logger().info(f"The rigid bodies are fitted; the fit is saved in {path}.")


NODE = MocapSource
