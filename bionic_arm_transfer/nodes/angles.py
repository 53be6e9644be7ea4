"""The node that turns filtered markers into joint angles, and calibrates."""

import json
import time
from collections import deque
from datetime import datetime
from pathlib import Path

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from ..errors import InputError
from ..files import stored
from ..mocap.calibration import Calibration, calibrate
from ..mocap.estimator import AngleEstimator, load_model
from ..names import JOINTS, ROLES
from ..samples import FILTERED_FIELDS, MARKER_FIELDS, MarkerFrame, MarkerTrack
from ..settings.angles import AnglesSettings
from . import qos
from .base import ERROR, OK, SILENCE, WARN, Health, StackNode
from .engagement import Engagement
from .messages import AnglePublisher, MarkerPublisher, MarkerReader

_POSE_SECONDS = 1.0  # How much of the held pose a calibration uses.
_FASTEST_RATE = 1000
_DISPLAY_PERIOD = 0.04


class AnglesNode(StackNode[AnglesSettings]):
    """``mocap/markers_filtered`` to ``mocap/joint_angles`` and ``mocap/quality``."""

    def __init__(self) -> None:
        super().__init__("angles", AnglesSettings())
        default = stored(self.get_namespace().strip("/"), "calibration.json")
        self._path = Path(self.settings.calibration or default)
        self._model = load_model(self.settings)
        self._calibration: Calibration | None = None
        self._estimator: AngleEstimator | None = None
        self._recent_frames: deque[MarkerFrame] = deque(maxlen=int(_POSE_SECONDS * _FASTEST_RATE))
        self._arrival = self._displayed = -np.inf
        self._trusted = False
        self._fault = ""

        # The paper's unsigned angles would drive a robot wrongly, so no bridge gets them.
        source = "mocap" if self.settings.convention == "signed" else "paper"
        self._out = AnglePublisher(self, source, JOINTS)
        self._estimated = MarkerPublisher(self, "mocap/markers_estimated", MARKER_FIELDS)
        self._setup = self.create_publisher(String, "angles/setup", qos.LATCHED)
        self._engagement = Engagement(self)
        if (
            self._path.exists()
            and (saved := Calibration.load(self._path)).side == self.settings.side
        ):
            self._use(saved)
            self._calibrated = datetime.fromtimestamp(self._path.stat().st_mtime)
        self.offer("angles/calibrate", self._calibrate)
        self._in = MarkerReader(FILTERED_FIELDS)
        self.subscribe(PointCloud2, "mocap/markers_filtered", self._on_markers, raw=True)

    def health(self) -> Health:
        """Say what is missing, or how the arm is being followed."""
        values = {
            "method": self.settings.method,
            "model": self._model.identity if self._model else "",
            "calibrated": f"{self._calibrated:%Y-%m-%d %H:%M}" if self._calibration else "",
        }
        if time.monotonic() - self._arrival > SILENCE:
            return Health(WARN, "Waiting for mocap/markers_filtered.", values)
        if self._fault:
            return Health(ERROR, self._fault, values)
        if self._estimator is None:
            pose = f"{self.settings.side} arm forward, wrist straight, thumb up"
            return Health(WARN, f"Waiting for calibration: hold the {pose}, and calibrate.", values)
        if self.settings.convention == "paper":
            return Health(WARN, "The paper's angles go to paper/joint_angles and drive no arm.")
        return Health(OK if self._trusted else WARN, self._estimator.status, values)

    def apply(self, settings: AnglesSettings) -> None:
        """Take a new model, or the same file trained anew."""
        self._engagement.refuse_while_engaged("change the model")
        self._model = load_model(settings)
        if self._calibration:
            self._use(self._calibration)

    def _calibrate(self) -> str:
        self._engagement.refuse_while_engaged("calibrate")
        if time.monotonic() - self._arrival > SILENCE or not self._recent_frames:
            raise InputError("Cannot calibrate: no markers are arriving.")
        end = self._recent_frames[-1].time
        frames = [frame for frame in self._recent_frames if 0 <= end - frame.time <= _POSE_SECONDS]
        if end - frames[0].time < _POSE_SECONDS / 4:
            raise InputError("Cannot calibrate yet: hold the pose for a second.")
        track = MarkerTrack(*map(np.array, zip(*frames, strict=True)))
        calibration = calibrate(track, self.settings.side)
        calibration.save(self._path)
        self._use(calibration)
        self._calibrated = datetime.now()
        lengths = f"upper arm {calibration.upper_arm:.3f} m, forearm {calibration.forearm:.3f} m"
        return " ".join(
            [f"Calibrated: {lengths}. Saved to {self._path}.", *calibration.assumptions]
        )

    def _use(self, calibration: Calibration) -> None:
        nothing = np.full((len(ROLES), len(FILTERED_FIELDS)), np.nan, np.float32)
        AngleEstimator(calibration, self.settings, self._model).step(MarkerFrame(0.0, nothing))
        self._estimator = AngleEstimator(calibration, self.settings, self._model)
        self._calibration = calibration
        identity = self._model.identity if self._model else None
        setup = {"calibration": json.loads(calibration.to_json()), "model": identity}
        self._setup.publish(String(data=json.dumps(setup)))

    def _on_markers(self, cloud: bytes) -> None:
        self._arrival = time.monotonic()
        try:
            stamp, frame = self._in.read(cloud)
        except InputError as error:
            self._fault = str(error)
            return
        if self._estimator is not None:
            sample = self._estimator.step(frame)
            self._out.publish(stamp, sample)
            self._trusted = sample.trusted
            self.count(stamp)
            if self._arrival - self._displayed >= _DISPLAY_PERIOD and self._estimated.has_readers:
                self._displayed = self._arrival
                self._estimated.publish(stamp, self._estimator.points)
        self._recent_frames.append(frame)
        self._fault = ""


NODE = AnglesNode
