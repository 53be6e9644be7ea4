from itertools import pairwise

import numpy as np
import pytest

from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.mocap.estimator import load_model
from bionic_arm_transfer.mocap.pipeline import estimate_angles
from bionic_arm_transfer.names import ROLES
from bionic_arm_transfer.samples import MarkerTrack
from bionic_arm_transfer.settings.angles import AnglesSettings
from bionic_arm_transfer.settings.marker_filter import MarkerFilterSettings
from bionic_arm_transfer.simulation.person import Person, move


class Rig:
    """A simulated person, calibrated, with the shipped model."""

    def __init__(self, model, seed=3, side="right"):
        self.person, self.model = Person.random(seed, side), model
        self.calibration = calibrate(self.person.calibration_track(), side)

    def act(self, action="drink_water", **options):
        """Return the markers and the true angles of an action."""
        times, angles = self.person.perform(action)
        return self.person.markers(times, angles, **options), angles

    def through(self, *poses, seconds=1.5, **options):
        """Return the markers and the true angles of a path through poses, in degrees."""
        poses = np.radians(poses)
        legs = [move(a, b, seconds)[1][1:] for a, b in pairwise(poses)]
        angles = np.concatenate(legs)
        return self.person.markers(np.arange(len(angles)) / 100, angles, **options), angles

    def angles(self, track, calibration=None, smooth=False, **settings):
        parts = MarkerFilterSettings(), AnglesSettings(**settings), self.model, smooth
        return estimate_angles(track, calibration or self.calibration, *parts)

    @staticmethod
    def without(track, roles, frames=slice(None)):
        points = track.points.copy()
        points[frames, [ROLES.index(role) for role in roles.split()]] = np.nan
        return MarkerTrack(track.times, points)


@pytest.fixture(scope="session")
def new_rig():
    model = load_model(AnglesSettings())
    return lambda **options: Rig(model, **options)


@pytest.fixture(scope="session")
def rig(new_rig):
    return new_rig()
