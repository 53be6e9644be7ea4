"""Records a graph from outside, with the settings that its nodes really run on."""

import time
from array import array
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python

from ..errors import InputError
from ..settings.base import flatten, nest
from ..settings.config import VERSION, Config
from .probe import Probe
from .recorder_topics import SAVE_PERIOD, Recording

_PATIENCE = 3.0


class RecordingProbe(Probe):
    """What ``bionic-arm record`` runs. It leaves the graph's own recorder node alone."""

    def record(self, path: Path, seconds: float, interrupted: Callable[[], bool]) -> Recording:
        """Record for some seconds or until interrupted, and return the closed recording.

        Raises:
            InputError: The disk is full, or fails; the bag holds what came before.
        """
        end = time.monotonic() + seconds
        unasked = {section.name for section in fields(Config)}
        values: dict[str, Any] = {"version": VERSION}
        with closing(Recording(self, path)) as recording:
            self.loop.every(SAVE_PERIOD, recording.save)
            try:
                while time.monotonic() < end and not interrupted():
                    self.loop.spin_once()
                    if news := unasked & self.health.keys():
                        unasked -= news
                        for node in sorted(news):
                            with suppress(TimeoutError):
                                values |= self._parameters_of(node)
                        recording.store_settings(yaml.safe_dump(nest(values), sort_keys=False))
                recording.save()
            except InputError as error:
                raise InputError(f"{error} Kept: {recording.summary()}.") from None
        return recording

    def _parameters_of(self, node: str) -> dict[str, Any]:
        """Return a node's settings by their dotted names in the settings file."""
        own = tuple(name.partition(".")[0] for name in flatten(getattr(Config(), node)))
        listing = ListParameters.Request()
        found = self._request(ListParameters, f"{node}/list_parameters", listing, _PATIENCE)
        names = [name for name in found.result.names if name.partition(".")[0] in own]
        asking = GetParameters.Request(names=names)
        answer = self._request(GetParameters, f"{node}/get_parameters", asking, _PATIENCE)
        plain = (parameter_value_to_python(value) for value in answer.values)
        return {
            f"{node}.{name}": list(value) if isinstance(value, array) else value
            for name, value in zip(names, plain, strict=False)
        }
