import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bionic_arm_transfer.frames import FrameAssembler, assemble


def send(assembler, slots, time):
    for slot in slots:
        assembler.add(slot, time, (time,), time)
    return [sorted(frame.poses) for frame in assembler.take(time)]


def test_a_frame_closes_once_the_last_frames_markers_are_in_or_after_two_milliseconds():
    assembler = FrameAssembler(3)
    assert send(assembler, [0, 1], 1.0) == []
    assert send(assembler, [2], 1.0) == [[0, 1, 2]]
    assert send(assembler, [0, 2], 1.01) == []
    assert assembler.deadline == pytest.approx(1.012)
    assert send(assembler, [], 1.0121) == [[0, 2]]
    assert assembler.deadline == math.inf
    assert send(assembler, [0, 2], 1.02) == [[0, 2]]
    assert send(assembler, [0, 2, 1], 1.03) == [[0, 1, 2]]


def test_a_report_that_misses_its_frame_makes_no_second_one():
    assembler = FrameAssembler(3)
    send(assembler, [0, 1], 1.0)
    assert send(assembler, [], 1.003) == [[0, 1]]
    assembler.add(2, 1.0, (1.0,), 1.004)
    assert assembler.take(1.009) == []
    assert send(assembler, [0, 1, 2], 1.01) == [[0, 1, 2]]


def test_senders_that_are_always_late_are_waited_for():
    assembler, frames = FrameAssembler(2), []
    for tick in range(3000):
        frames += send(assembler, {0: [0], 4: [1]}.get(tick % 10, []), tick / 1000)
    assert frames == [[0]] + [[0, 1]] * 299


@given(st.integers(0, 999), st.sampled_from([30, 100, 240, 500]), st.sampled_from([0, 0.1, 0.2]))
def test_recorded_frames_come_out_whole_whatever_is_hidden(seed, rate, spread):
    random = np.random.default_rng(seed)
    present = random.random((200, 7)) > 0.2
    present[:40] = True
    stamps = (np.arange(200)[:, None] + random.uniform(0, spread, (200, 7))) / rate
    reports = sorted((stamps[n, slot], slot, n) for n, slot in np.argwhere(present).tolist())
    frames = list(assemble(((slot, stamp, (n,)) for stamp, slot, n in reports), 7))
    expected = [dict.fromkeys(np.flatnonzero(row).tolist(), (n,)) for n, row in enumerate(present)]
    assert [frame.poses for frame in frames][-180:] == expected[-180:]
