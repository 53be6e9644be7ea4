import numpy as np
import pytest

from bionic_arm_transfer.errors import InputError
from bionic_arm_transfer.recordings.playback import Playback

TIMES = 7 + np.arange(100) / 100


def play(playback, count):
    played, seconds = [], 0.0
    while len(played) < count and not playback.finished:
        step = playback.wait() + 1e-9
        seconds += step
        played += playback.advance(step)
    return played, seconds


@pytest.mark.parametrize("rate", [0.5, 1, 5])
def test_the_rate_changes_how_long_it_takes_and_not_what_is_played(rate):
    played, seconds = play(Playback(TIMES, rate, start=0.2, loop=False), 1000)
    assert played == list(range(20, 100))
    assert seconds == pytest.approx(0.79 / rate, abs=1e-6)


def test_a_loop_goes_back_to_the_start():
    playback = Playback(TIMES, 1, start=0.9, loop=True)
    assert play(playback, 21)[0] == [*range(90, 100), *range(90, 100), 90]
    assert (playback.laps, playback.time) == (2, TIMES[90])


def test_after_a_stall_nothing_is_skipped_and_nothing_floods():
    playback = Playback(TIMES, 1, start=0, loop=False)
    assert playback.advance(10.0) == range(5)
    assert playback.advance(0.011) == range(5, 6)


def test_a_recording_whose_time_goes_backwards_is_played_straight_on():
    playback = Playback(np.r_[TIMES, TIMES], 1, start=0, loop=False)
    assert play(playback, 1000)[0] == list(range(200))
    assert playback.time == pytest.approx(TIMES[-1])


def test_a_start_beyond_the_end_is_refused():
    with pytest.raises(InputError, match=r"beyond the recording's 0.99 s"):
        Playback(TIMES, 1, start=2, loop=False)
