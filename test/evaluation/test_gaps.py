import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.evaluation.gaps import hidden_markers, hide, roles_named, stretches
from bionic_arm_transfer.names import ELBOW, STERNUM
from bionic_arm_transfer.samples import MarkerTrack


def test_markers_are_hidden_for_half_of_every_second():
    track = MarkerTrack(17.3 + np.arange(280) / 100, np.ones((280, 9, 3), np.float32))
    track.points[:, STERNUM] = np.nan
    gapped, frames = hide(track, ["Elbow"])
    assert stretches(frames).tolist() == [[50, 100], [150, 200], [250, 280]]
    hidden = hidden_markers(gapped)
    assert (hidden[:, ELBOW] == frames).all() and hidden.sum() == frames.sum()
    assert not hidden_markers(track).any()
    assert stretches(hide(track, ["Elbow"], seconds=2)[1]).tolist() == [[50, 250]]


def test_roles_are_named_loosely():
    assert roles_named(["ELBOW", "palm", "Palm2"]) == ["Elbow", "Palm1", "Palm2", "Palm3"]
    with pytest.raises(InputError, match="Did you mean 'wrist'"):
        roles_named(["rist"])
