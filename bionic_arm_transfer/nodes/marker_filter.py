"""The node that filters markers."""

import time

import numpy as np
from sensor_msgs.msg import PointCloud2

from ..errors import InputError
from ..mocap.kalman import MarkerFilter
from ..names import ROLES
from ..samples import FILTERED_FIELDS, MARKER_FIELDS, MarkerFrame
from ..settings.marker_filter import MarkerFilterSettings
from .base import ERROR, OK, SILENCE, WARN, Health, StackNode
from .messages import MarkerPublisher, MarkerReader


class MarkerFilterNode(StackNode[MarkerFilterSettings]):
    """``mocap/markers`` to ``mocap/markers_filtered``."""

    def __init__(self) -> None:
        super().__init__("marker_filter", MarkerFilterSettings())
        nothing = MarkerFrame(0.0, np.full((len(ROLES), len(MARKER_FIELDS)), np.nan, np.float32))
        self._last = MarkerFilter(self.settings).step(nothing)  # Also loads the kernel.
        self._filter = MarkerFilter(self.settings)
        self._arrival = -np.inf
        self._fault = ""
        self._out = MarkerPublisher(self, "mocap/markers_filtered", FILTERED_FIELDS)
        self._in = MarkerReader(MARKER_FIELDS)
        self.subscribe(PointCloud2, "mocap/markers", self._on_markers, raw=True)

    def health(self) -> Health:
        """Say how many markers are measured, and which are coasted."""
        if time.monotonic() - self._arrival > SILENCE:
            return Health(WARN, "Waiting for mocap/markers.")
        if self._fault:
            return Health(ERROR, self._fault)
        measured = self._last.points[:, FILTERED_FIELDS.index("measured")] > 0
        coasted = np.isfinite(self._last.points[:, 0]) & ~measured
        values = {"measured": measured.sum(), "coasted": " ".join(np.array(ROLES)[coasted])}
        return Health(OK, "Filtering markers.", values)

    def _on_markers(self, cloud: bytes) -> None:
        self._arrival = time.monotonic()
        try:
            stamp, frame = self._in.read(cloud)
        except InputError as error:
            self._fault = str(error)
            return
        self._last = self._filter.step(frame)
        self._out.publish(stamp, self._last.points)
        self._fault = ""
        self.count(stamp)


NODE = MarkerFilterNode
