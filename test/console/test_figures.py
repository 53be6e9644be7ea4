from contextlib import suppress

import numpy as np
import pytest

pytest.importorskip("viser", reason="the extra [console] is not installed")

from bionic_arm_transfer.arm import segment_rotations
from bionic_arm_transfer.console.person_figure import PersonFigure
from bionic_arm_transfer.console.robot_figure import RobotFigure
from bionic_arm_transfer.console.solids import BALL, BOX, rods
from bionic_arm_transfer.console.streams import Streams
from bionic_arm_transfer.control.urdf import description_text
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.mocap.calibration import calibrate
from bionic_arm_transfer.names import ELBOW, HIP, SHOULDER, WRIST
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.settings.robot import RobotSettings
from bionic_arm_transfer.simulation.person import Person

POSE = np.radians([50, 20, -30, 70, 40, 25, -10])
SHIPPED = description_text(RobotSettings())
NOTHING = np.full((9, 3), np.nan)


def test_a_rod_runs_from_end_to_end():
    ends = np.random.default_rng(0).normal(size=(20, 2, 3))
    ends[0, 1] = ends[0, 0] - [0, 0, 1]
    drawn = rods(ends, 0.1, (0, 0, 0))
    tips = drawn.positions + drawn.rotations[:, :, 2] * drawn.sizes[:, 2:] / 2
    np.testing.assert_allclose(tips, ends[:, 1], atol=1e-9)


def test_the_shipped_arms_palm_is_drawn_where_its_hand_is():
    figure = RobotFigure(BridgeSettings(), SHIPPED)
    drawn, hand = figure.measured(POSE), segment_rotations(POSE)[2]
    assert len(drawn.kinds) == SHIPPED.count("<visual>")
    (palm,) = np.flatnonzero(drawn.kinds == BOX)
    np.testing.assert_allclose(drawn.rotations[palm], hand, atol=1e-9)
    from_wrist = (drawn.positions[palm] - figure.robot.points(POSE)[2]) @ hand
    assert from_wrist[2] < -0.01 and np.abs(from_wrist[:2]).max() < 1e-9


@pytest.mark.parametrize(
    "shape", ['<mesh filename="a.stl"/>', '<box size="1 2"/>', "<sphere/>", ""]
)
def test_a_robot_with_meshes_or_broken_shapes_is_drawn_as_capsules(shape):
    start = SHIPPED.index("<geometry>") + len("<geometry>")
    description = SHIPPED[:start] + shape + SHIPPED[SHIPPED.index("</geometry>") :]
    figure = RobotFigure(BridgeSettings(), description)
    for drawn in (figure.measured(POSE), figure.commanded(POSE)):
        assert BOX not in drawn.kinds
        for point in figure.robot.points(POSE):
            assert np.linalg.norm(drawn.positions[drawn.kinds == BALL] - point, axis=1).min() < 1e-9


def test_damaged_shapes_give_a_figure_or_a_refusal(fuzz):
    start, end = SHIPPED.index("<material"), SHIPPED.index("<joint")
    for damaged in fuzz.mutations(SHIPPED[start:end], 60):
        with suppress(InputError):
            figure = RobotFigure(BridgeSettings(), SHIPPED[:start] + damaged + SHIPPED[end:])
            assert len(figure.measured(POSE).kinds) > 7


def test_without_joint_angles_only_the_base_is_drawn():
    figure, unknown = RobotFigure(BridgeSettings(), SHIPPED), np.full(7, np.nan)
    assert 0 < np.isfinite(figure.measured(unknown).positions[:, 0]).sum() < 10
    assert np.isnan(figure.commanded(unknown).positions).all()


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_person_stands_at_the_given_place_and_faces_as_the_robot(side):
    track = Person.random(3, side).calibration_track()
    figure = PersonFigure(side)
    figure.heading = calibrate(track, side).heading
    figure.see(track.points[0].astype(float), NOTHING)
    points = figure.solids(np.array([1.0, 2.0, 3.0]), np.pi / 2, None)[0].positions
    np.testing.assert_allclose(points[SHOULDER], [1, 2, 3])
    reach = points[WRIST] - points[SHOULDER]
    assert reach[1] / np.linalg.norm(reach) > 0.95


def test_markers_are_told_apart():
    frame = Person.random(3).calibration_track().points[0].astype(float)
    frame[HIP] = np.nan
    figure = PersonFigure("right")
    figure.see(frame, NOTHING)
    measured, estimated = frame.copy(), frame + 0.01
    measured[[ELBOW, WRIST]] = estimated[WRIST] = np.nan
    figure.see(measured, estimated)
    assert figure.sights[:4] == ["absent", "seen", "reconstructed", "hidden"]
    drawn = figure.solids(np.zeros(3), 0.0, None)[0]
    assert len({tuple(colour) for colour in drawn.colours[SHOULDER : WRIST + 1]}) == 3
    assert np.isnan(drawn.positions[HIP]).all() and np.isfinite(drawn.positions[WRIST]).all()


def test_old_samples_and_values_that_are_no_numbers_are_not_shown():
    streams = Streams()
    streams.put_values("mocap", ["a", "b"], [0.5, np.nan], 1.0)
    streams.put_markers("markers", np.ones((9, 3)), 1.0)
    streams.plot_rows(1.1)
    assert [row["mocap"] for row in streams.plot_rows(2.0)] == [{"a": 0.5}, {}]
    assert np.isfinite(streams.markers("markers", 1.1)).all()
    assert np.isnan(streams.markers("markers", 2.0)).all()
