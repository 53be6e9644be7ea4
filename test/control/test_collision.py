import numpy as np
import pytest
from arms import SHAPES, arm
from scipy.spatial.distance import cdist

from benchmarks.robots import MAKERS_ARMS, link_frames, real_trials
from bionic_arm_transfer.control.collision import CollisionModel
from bionic_arm_transfer.control.collision_gaps import box_distance, segment_distance
from bionic_arm_transfer.control.retarget import Retargeter
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.settings.robot import CollisionSettings, RetargetingSettings, RobotSettings
from bionic_arm_transfer.simulation.person import ACTIONS, Person

OURS = load_robot(RobotSettings())
BOX = {"center": [0.4, 0.1, 0.5], "size": [0.3, 0.2, 0.1], "yaw": 0.5}


def test_segment_distance_equals_a_dense_search():
    random = np.random.default_rng(0)
    for case in range(200):
        a, b, c, d = random.normal(size=(4, 3))
        d = [d, c, c + random.normal() * (b - a)][case % 3]  # Skew, a point, parallel.
        dense = cdist(np.linspace(a, b, 150), np.linspace(c, d, 150)).min()
        assert dense - 0.03 < segment_distance(*map(tuple, (a, b, c, d))) <= dense + 1e-9


def test_box_distance_equals_a_dense_search_inside_and_out():
    random = np.random.default_rng(1)
    for _ in range(300):
        start, end, halves = *random.normal(size=(2, 3)), random.uniform(0, 1.5, 3)
        points = np.linspace(start, end, 4000)
        outside = np.linalg.norm(points - np.clip(points, -halves, halves), axis=1)
        depth = np.maximum((halves - np.abs(points)).min(axis=1), 0)
        dense = (outside - depth).min()
        assert dense - 1e-3 < box_distance(*map(tuple, (start, end, halves))) < dense + 1e-5


def test_gaps_are_the_distances_less_radii_and_margin():
    # The hanging arm is at x 0.28 and y -0.24, and its tip is 0.285 above the floor.
    wall = {"center": [0.28, -0.64, 0.5], "size": [0.2, 2, 2], "yaw": np.pi / 2}
    settings = CollisionSettings(
        radii={"forearm": 0.05, "tool": 0.02}, tool_length=0.1, table=0.15, boxes={"wall": wall}
    )
    model = CollisionModel(OURS, settings)
    gaps = dict(zip(model.pairs, model.gaps(np.zeros(7)), strict=True))
    assert gaps["forearm", "box 'wall'"] == pytest.approx(0.3 - 0.05 - 0.01)
    assert model.clearance(np.zeros(7)) == pytest.approx(0.035 - 0.02 - 0.01)
    assert model.nearest(np.zeros(7)) == ("tool", "table")


def test_the_arm_can_hit_itself_and_its_stand():
    model = CollisionModel(OURS, CollisionSettings())
    folded, behind = np.radians([[0, 0, 0, 168, 0, 0, 80], [-39, -30, 0, 0, 0, 0, 0]])
    assert model.gaps(folded)[model.pairs.index(("hand", "upper_arm"))] < 0
    assert model.clearance(behind) < 0 and model.nearest(behind) == ("forearm", "base")


def test_a_standing_arm_gets_a_table_at_its_base(tmp_path):
    settings, _ = arm("cobot", tmp_path)
    robot = load_robot(settings)
    q = np.array([0, 1.6, 0, -1.2, 0, 0, 0])
    assert link_frames(settings, q[None])[0, 7, 2, 3] < 0
    model = CollisionModel(robot, CollisionSettings())
    assert model.clearance(q) < 0 and model.nearest(q) == ("hand", "table") and model.notes
    assert CollisionModel(robot, CollisionSettings(table=-1)).clearance(q) > 0


@pytest.mark.parametrize("name", ["ours", *SHAPES])
def test_no_gap_changes_faster_than_its_levers_allow(name, tmp_path):
    robot = load_robot(arm(name, tmp_path)[0])
    model = CollisionModel(robot, CollisionSettings(tool_length=0.2, table=0, boxes={"a": BOX}))
    random = np.random.default_rng(2)
    for q in random.uniform(-3, 3, (700, 7)):
        step = random.normal(0, 0.1, 7) * (random.random(7) < 0.3)
        change = np.abs(model.gaps(q + step) - model.gaps(q))
        assert (change <= model.scene.levers @ np.abs(step) + 2e-6).all()


@pytest.mark.parametrize("name", ["ours", *SHAPES, *MAKERS_ARMS])
def test_no_arm_starts_in_collision(name, tmp_path, request):
    if name in MAKERS_ARMS:
        request.getfixturevalue("data")
    robot = load_robot(arm(name, tmp_path)[0])
    home = Retargeter(robot, RetargetingSettings()).home
    model = CollisionModel(robot, CollisionSettings())
    assert model.clearance(home) > 0 and model.clearance(np.clip(0, robot.lower, robot.upper)) > 0
    assert CollisionModel(robot, CollisionSettings(tool_length=0.15)).clearance(home) > 0


def test_the_defaults_leave_simulated_people_room():
    model = CollisionModel(OURS, CollisionSettings())
    for seed, action in enumerate(ACTIONS):
        assert min(map(model.clearance, Person.random(seed).perform(action, seed)[1][::5])) > 0.05


def test_the_defaults_let_real_people_comb_their_hair(data):
    model = CollisionModel(OURS, CollisionSettings())
    for trial in real_trials("comb_[12].trc"):
        assert min(map(model.clearance, trial.angles[::3])) > 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"radii": {"fore_arm": 0.1}}, "Did you mean 'forearm'"),
        ({"radii": {"hand": 50}}, "outside"),
        ({"boxes": {"a": {"center": [0, 0, 1]}}}, "size"),
        ({"table": [0, 1]}, "one height"),
    ],
)
def test_wrong_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        CollisionSettings(**settings)
