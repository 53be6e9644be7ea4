"""The node that turns blocks of accelerations into joint angles."""

import json
import math
import time

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from ..errors import InputError
from ..mmg.estimator import MmgEstimator, load_model
from ..mmg.model import MmgModel
from ..samples import AngleSample, Signals
from ..settings.mmg_angles import MmgAnglesSettings
from . import qos
from .base import ERROR, OK, SILENCE, WARN, Health, StackNode
from .engagement import Engagement
from .messages import AnglePublisher, SignalPublisher, to_signals, to_stamp

_DISPLAY_PERIOD = 0.04


class MmgAnglesNode(StackNode[MmgAnglesSettings]):
    """``mmg/acceleration`` to ``mmg/joint_angles``, ``mmg/quality`` and ``mmg/envelopes``."""

    def __init__(self) -> None:
        super().__init__("mmg_angles", MmgAnglesSettings())
        self._estimator: MmgEstimator | None = None
        self._joints: tuple[str, ...] = ()
        self._arrival = self._displayed = -math.inf
        self._fault = ""
        self._envelopes = SignalPublisher(self, "mmg/envelopes")
        self._setup = self.create_publisher(String, "mmg_angles/setup", qos.LATCHED)
        self._engagement = Engagement(self)
        self._use(load_model(self.settings))
        self.subscribe(PointCloud2, "mmg/acceleration", self._on_block)

    def health(self) -> Health:
        """Say what is missing, or which joints are being estimated."""
        if self._estimator is None:
            return Health(WARN, "Waiting for a model: record, train one, and set `model`.")
        values = {"model": self._estimator.model.identity, "joints": ", ".join(self._joints)}
        if time.monotonic() - self._arrival > SILENCE:
            return Health(WARN, "Waiting for mmg/acceleration.", values)
        if self._fault:
            return Health(ERROR, self._fault, values)
        if doubt := self._estimator.doubt:
            return Health(WARN, doubt, values)
        return Health(OK, f"Estimating {values['joints']}.", values)

    def apply(self, settings: MmgAnglesSettings) -> None:
        """Take a new model, or the same file trained anew."""
        self._engagement.refuse_while_engaged("change the model")
        self._use(load_model(settings))

    def _use(self, model: MmgModel | None) -> None:
        self._estimator = MmgEstimator(model) if model else None
        if model:
            _load_kernels(model)
            if model.targets != self._joints:
                # The bridge takes a second publisher of angles for a fault.
                for publisher in list(self.publishers):
                    if publisher.topic_name.endswith(("/mmg/joint_angles", "/mmg/quality")):
                        self.destroy_publisher(publisher)
                self._joints = model.targets
                self._out = AnglePublisher(self, "mmg", self._joints)
        self._setup.publish(String(data=json.dumps({"model": model.identity if model else None})))

    def _on_block(self, cloud: PointCloud2) -> None:
        self._arrival = time.monotonic()
        if self._estimator is None:
            return
        try:
            track = self._estimator.step(to_signals(cloud))
        except InputError as error:
            if str(error) != self._fault:
                self.get_logger().error(str(error))
            self._fault = str(error)
            return
        self._fault = ""
        for sample in map(AngleSample._make, zip(*track, strict=True)):
            stamp = to_stamp(sample.time)
            self._out.publish(stamp, sample)
            self.count(stamp)
        rows, period = self._estimator.features, self._arrival // _DISPLAY_PERIOD
        if len(track.times) and rows and period != self._displayed:
            self._displayed = period
            channels = self._estimator.model.recipe.channels
            self._envelopes.publish(Signals(rows.times[-1:], rows.mmg_envelope[-1:], channels))


def _load_kernels(model: MmgModel) -> None:
    channels = model.recipe.channels
    times = np.arange(0.0, 0.1, 1 / model.recipe.rate)
    MmgEstimator(model).step(Signals(times, np.zeros((len(times), len(channels))), channels))


NODE = MmgAnglesNode
