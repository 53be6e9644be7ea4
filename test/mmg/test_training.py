from dataclasses import replace

import numpy as np
import pytest
from mmg_support import QUICK, RECIPE, muscle, part
from sklearn.metrics import r2_score

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.mmg.examples import make_examples
from bionic_arm_transfer.mmg.training import train, update
from bionic_arm_transfer.samples import TRUSTED

ELBOW = ("elbow_flexion",)


@pytest.fixture(scope="module")
def examples():
    return make_examples(RECIPE, *muscle(2))


def test_vibration_alone_explains_the_angle(examples):
    model = train(replace(RECIPE, inputs="vibration"), ELBOW, examples, QUICK)
    test = make_examples(RECIPE, *muscle(3, 10.0))
    assert r2_score(test.labels, model.predict(test.features)) > 0.8


def test_joints_that_are_still_or_unexplained_are_left_out(examples):
    noise = np.random.default_rng(0).standard_normal(examples.labels.shape)
    labels = np.hstack([0.01 * examples.labels, examples.labels, 0.3 * noise])
    joints = ("shoulder_flexion", "elbow_flexion", "wrist_flexion")
    model = train(RECIPE, joints, examples._replace(labels=labels), QUICK)
    assert model.targets == ELBOW
    assert r2_score(examples.labels, model.predict(examples.features)) > 0.95
    assert [note.split(",")[0] for note in model.scores["notes"]] == [
        "shoulder_flexion hardly moved",
        "wrist_flexion could not be learned",
    ]


@pytest.mark.parametrize(
    ("factor", "words"), [(57.3, "give angles in radians"), (0.0, "is constant")]
)
def test_labels_that_cannot_be_right_are_refused(examples, factor, words):
    with pytest.raises(InputError, match=words):
        train(
            RECIPE,
            ELBOW,
            examples._replace(labels=factor * examples.labels),
            replace(QUICK, targets=ELBOW),
        )


def test_too_short_a_recording_is_refused():
    with pytest.raises(InputError, match="at least 8 s"):
        train(RECIPE, ELBOW, make_examples(RECIPE, *muscle(0, 5.0)), QUICK)


def test_labels_are_not_invented_across_a_hole_or_beyond_their_ends():
    signals, labels = muscle(0, 10.0)
    known = (np.abs(labels.times - 5) < 4) & (np.abs(labels.times - 5) > 1)
    distance = np.abs(make_examples(RECIPE, signals, part(labels, known)).features.times - 5)
    assert 1 <= distance.min() < 1.1
    assert 3.9 < distance.max() <= 4


def test_a_quick_update_recovers_from_moved_sensors(model):
    short, test = (make_examples(RECIPE, *muscle(seed, 12.0, offset=4.0)) for seed in (4, 5))
    updated = update(model, short, QUICK)
    assert r2_score(test.labels, model.predict(test.features)) < 0.5
    assert r2_score(test.labels, updated.predict(test.features)) > 0.95
    assert len(updated.system.ridge) == len(model.system.ridge) + QUICK.new_nodes
    assert (updated.familiarity.quality(test.features) >= TRUSTED).mean() > 0.95
