"""Markers to joint angles, frame by frame, without ROS."""

import numpy as np

from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.mocap.estimator import AngleEstimator, load_model
from bionic_arm_transfer.mocap.kalman import MarkerFilter
from bionic_arm_transfer.samples import MarkerFrame
from bionic_arm_transfer.settings.config import Config
from bionic_arm_transfer.simulation.person import Person

# Your own frames go here: (9, 3) metres with Z up, in the order of names.ROLES, NaN where hidden.
person = Person.random(seed=1)
times, true_angles = person.perform("drink_water")
markers = person.markers(times, true_angles)

config = Config()
calibration = calibrate(person.calibration_track(), side="right")
marker_filter = MarkerFilter(config.marker_filter)
estimator = AngleEstimator(calibration, config.angles, load_model(config.angles))

errors = []
for time, points, truth in zip(markers.times, markers.points, true_angles, strict=True):
    sample = estimator.step(marker_filter.step(MarkerFrame(time, points)))
    if sample.trusted:
        errors.append(sample.angles - truth)

print(
    f"{len(errors)} trusted frames, {np.degrees(np.sqrt(np.mean(np.square(errors)))):.2f} deg RMS"
)
