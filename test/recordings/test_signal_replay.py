import numpy as np

from bionic_arm_transfer.recordings.signal_replay import SignalReplay
from bionic_arm_transfer.samples import Signals

SIGNALS = Signals(7 + np.arange(100) / 200, np.arange(100.0)[:, None], ("a",))


def play(replay, seconds):
    steps = [(now, replay.step(now)) for now in 50 + np.arange(0, seconds, 0.013)]
    assert all(0 <= now - block.times[-1] < 0.013 for now, block in steps if block)
    return np.concatenate([np.column_stack(block[:2]) for _, block in steps if block]).T


def test_each_sample_comes_once_and_on_time():
    replay = SignalReplay(SIGNALS, loop=False)
    times, values = play(replay, 3)
    np.testing.assert_allclose(times, SIGNALS.times + 43)
    np.testing.assert_array_equal(values, np.arange(100))
    assert replay.finished


def test_laps_are_parted_by_silence():
    replay = SignalReplay(SIGNALS, loop=True)
    times, values = play(replay, 2.5)
    np.testing.assert_array_equal(values, np.arange(200) % 100)
    assert times[100] - times[99] >= 1
    assert not replay.finished
