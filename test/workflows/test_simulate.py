import numpy as np
import pytest

from benchmarks.bridge_rig import Rig
from benchmarks.bridge_speed import waving
from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.names import JOINTS
from bionic_arm_transfer.recordings.trc import write_trc
from bionic_arm_transfer.settings.base import changed
from bionic_arm_transfer.settings.bridge import BridgeSettings
from bionic_arm_transfer.simulation.person import ACTIONS, Person
from bionic_arm_transfer.workflows.simulate import Simulation


def assert_within_limits(times, positions, limits=(5, 40, 2000)):
    """Divided differences are means of the derivatives, however uneven the times."""
    for order, limit in enumerate(limits, start=1):
        positions = order * np.diff(positions, axis=0) / (times[order:] - times[:-order])[:, None]
        assert np.abs(positions).max() <= limit


def test_it_gives_what_the_live_bridge_sends():
    track = waving(200)
    rig = Rig(BridgeSettings(simulated=True, auto_engage=True, speed=1.0))
    for angles, velocities in zip(track.angles, track.velocities, strict=True):
        rig.wait(0.01)
        rig.measure()
        rig.feed(angles, velocities)
    live = np.array([positions for _, positions in rig.reports])
    assert Simulation(BridgeSettings()).run(track).positions == pytest.approx(live, abs=1e-5)


def test_wild_angles_at_uneven_times_stay_within_limits():
    rng, track = np.random.default_rng(1), waving(21_000)
    track = track._replace(
        times=np.cumsum(rng.choice([0.002, 0.01, 0.03], 21_000)),
        angles=track.angles
        + np.repeat(rng.normal(size=(420, 7)), 50, axis=0) * np.sign(track.angles),
    )
    commands = Simulation(BridgeSettings()).run(track)
    assert_within_limits(commands.times, commands.positions)
    assert commands.limit_hits["velocity"] and commands.limit_hits["position"]
    assert (commands.positions <= commands.robot.upper).all()
    assert (commands.positions >= commands.robot.lower).all()


def test_after_lost_input_it_stops_and_then_ramps_in():
    track = waving(400)
    track.quality[:20] = track.quality[100:150] = track.quality[60:65] = 0.4
    track.angles[120:140] = np.nan
    commands = Simulation(BridgeSettings()).run(track)
    assert commands.losses == 1
    assert commands.positions[:21] == pytest.approx(np.tile(track.angles[20], (21, 1)))
    assert not np.ptp(commands.positions[125:151], axis=0).any()
    assert 0.2 < np.abs(np.diff(commands.positions[150:200], axis=0)).max() / 0.01 <= 0.5
    assert_within_limits(commands.times, commands.positions)


def test_a_simulation_forgets_the_former_recording():
    simulation, track = Simulation(BridgeSettings(), speed=0.1), waving(100)
    first, second = simulation.run(track), simulation.run(track)
    assert (first.positions == second.positions).all() and first.limit_hits == second.limit_hits
    assert_within_limits(first.times, first.positions, [0.5])


def test_what_cannot_be_followed_is_refused():
    track = waving(10)
    with pytest.raises(InputError, match="no frame has trusted angles"):
        Simulation(BridgeSettings()).run(track._replace(quality=track.quality * 0))
    with pytest.raises(InputError, match=r"every pose would be a collision \(.* and table\)"):
        Simulation(changed(BridgeSettings(), {"collision.table": [5.0]})).run(track)


def test_the_command_writes_a_row_for_each_frame(command, tmp_path):
    person = Person.random(1)
    times, angles = person.perform(next(iter(ACTIONS)), seed=1)
    write_trc(tmp_path / "trial.trc", person.markers(times, angles, seed=1, occlusion=0))
    write_trc(tmp_path / "pose.trc", person.calibration_track())
    words = ["simulate", tmp_path / "trial.trc", "--calibration", tmp_path / "pose.trc"]
    command(*words, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split("\n")[0].strip() == ",".join(["time", *JOINTS])
    rows = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)
    assert np.degrees(np.sqrt(np.mean((rows[:, 1:] - angles) ** 2))) < 3
    assert_within_limits(rows[:, 0], rows[:, 1:])

    assert "tool0" in command(*words, "-o", tmp_path / "no.csv", "--tip", "paw", status=2).stderr
    assert not (tmp_path / "no.csv").exists()
