import numpy as np
import pytest

from bionic_arm_transfer.evaluation.scores import RobotRun, Run, mean_scores, score
from bionic_arm_transfer.names import JOINTS, ROLES, WRIST
from bionic_arm_transfer.samples import AngleTrack


def test_gap_errors_count_every_estimate_and_the_worst_joint_only_trusted_ones():
    times = np.arange(400) / 100
    reference = np.sin(times[:, None] + np.arange(7))
    angles, quality = reference.copy(), np.ones_like(reference)
    times[300:] += 0.25
    hidden = np.zeros((400, len(ROLES)), bool)
    hidden[100:200, WRIST] = True
    angles[100:200, 2] += np.radians(np.repeat([7, 21], 50))
    quality[150:200, 2] = 0.2
    paths = np.zeros((400, 2, 3))
    robot = RobotRun(False, JOINTS, reference, angles, angles, paths, {})
    estimate = AngleTrack(times, angles, np.zeros_like(angles), quality)

    scores = score(Run("run", reference, estimate, hidden, paths, robot))
    gaps = scores["gaps"]
    assert gaps["markers"]["Wrist"] == pytest.approx({"count": 1, "total_s": 1, "longest_s": 1})
    assert gaps["no_frames"] == pytest.approx({"count": 1, "total_s": 0.25, "longest_s": 0.25})
    assert gaps["untrusted"]["total_s"] == pytest.approx(0.5)
    assert (gaps["trusted_percent"], scores["trusted_percent"]) == (50, 87.5)
    assert gaps["rmse_deg"] == pytest.approx(np.sqrt((7**2 + 21**2) / 2 / 7))
    assert gaps["trusted_worst_joint_max_deg"] == pytest.approx(7)
    rotation = scores["stages"]["angles"]["joints"]["shoulder_rotation"]
    assert rotation["rmse_deg"] == pytest.approx(7 * np.sqrt(50 / 350))


def test_a_mean_leaves_out_figures_without_a_value():
    assert mean_scores([{"a": {"b": value}} for value in (1, np.nan, 2)]) == {"a": {"b": 1.5}}
