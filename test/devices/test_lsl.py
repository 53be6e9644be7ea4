import itertools
import threading
import time
import uuid

import numpy as np
import pylsl
import pytest

from bionic_arm_transfer.channels import GRAVITY
from bionic_arm_transfer.devices.lsl import LslReader, SampleClock, confine, list_streams
from bionic_arm_transfer.settings.mmg_source import MmgSourceSettings

LABELS = ["Emg_1", "Acc_1 :X", "Acc_1 :Y", "Acc_1 :Z"]


class Sender:
    """Sends 2,000 rows a second; while alive, every channel counts up once in 14 rows."""

    def __init__(self, name=None, labels=LABELS, kind="EMG", alive=True):
        confine()
        self.name, self.alive = name or uuid.uuid4().hex, alive
        stream = pylsl.StreamInfo(self.name, kind, 4, 2000, "float32", uuid.uuid4().hex)
        if labels:
            stream.set_channel_labels(labels)
        self.stopped = threading.Event()
        self.thread = threading.Thread(target=self.run, args=(pylsl.StreamOutlet(stream),))
        self.thread.start()

    def run(self, outlet):
        start = pylsl.local_clock()
        for block in itertools.count(1):
            due = start + block / 100
            if self.stopped.wait(due - pylsl.local_clock()):
                return
            counts = self.alive * (np.arange(20 * block, 20 * block + 20) // 14)
            outlet.push_chunk(np.tile(counts[:, None], 4), due)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.thread.join()


def read_until(reader, condition):
    blocks, deadline = [], time.monotonic() + 60
    while not condition(blocks):
        assert time.monotonic() < deadline, reader.problem
        if block := reader.read():
            blocks.append(block)
    return blocks


def reader_of(name, **settings):
    return LslReader(MmgSourceSettings(stream=name, **settings), time.time)


def test_held_values_come_once_each_at_the_time_they_were_measured():
    with Sender(alive=False) as sender:
        reader = reader_of(sender.name, host="localhost", delay=0.5)
        assert not read_until(reader, lambda _: "is constant" in reader.problem)
        sender.alive = True
        read_until(reader, len)
        ages = []
        blocks = read_until(
            reader,
            lambda got: (
                ages.extend(time.time() - one.times[-1] for one in got[-1:]) or len(got) > 30
            ),
        )
    assert blocks[0].channels == ("acc_1_x", "acc_1_y", "acc_1_z")
    assert reader.inlet.true_rate == pytest.approx(2000 / 14)
    values = np.concatenate([block.values for block in blocks])
    np.testing.assert_allclose(np.diff(values, axis=0), GRAVITY)
    steps = np.diff(np.concatenate([block.times for block in blocks]))
    assert steps.min() > 0
    assert np.median(steps) == pytest.approx(0.007, rel=0.02)
    assert 0.495 < min(ages) < 0.6


def test_a_restarted_sender_is_found_again():
    with Sender() as sender:
        reader = reader_of(sender.name)
        read_until(reader, len)
    read_until(reader, lambda _: f"Waiting for the LSL stream '{sender.name}'" in reader.problem)
    with Sender(sender.name):
        read_until(reader, len)
        assert reader.problem == ""


def test_what_stands_in_the_way_is_named():
    with Sender(labels=None) as emg, Sender() as sender:
        for reader, words in [
            (reader_of("absent"), f"'{sender.name}'"),
            (reader_of(emg.name), "EMG only"),
            (reader_of(sender.name, sensors=("acc_2",)), "no channel 'acc_2'"),
        ]:
            read_until(reader, lambda _, reader=reader, words=words: words in reader.problem)
        with Sender(sender.name):
            reader = reader_of(sender.name)
            read_until(reader, lambda _: "2 streams have that name" in reader.problem)


def test_streams_are_listed_with_their_true_rates():
    with Sender(labels=None, kind="MMG") as good, Sender(labels=None) as emg:
        reports, deadline = {}, time.monotonic() + 60
        while not {good.name, emg.name} <= reports.keys() and time.monotonic() < deadline:
            reports = {report.name: report for report in list_streams()}
    assert reports[good.name].channels == ("mmg_1", "mmg_2", "mmg_3", "mmg_4")
    assert (reports[good.name].rate, reports[good.name].true_rate) == (2000, 2000 / 14)
    assert "EMG only" in reports[emg.name].problem


@pytest.mark.parametrize("drift", [-0.002, 0.002])
def test_times_stay_even_under_jitter_and_drift_but_keep_a_gap(drift):
    truth = 0.01 * (1 + drift) * np.arange(1, 3001)
    truth[2000:] += 0.5
    stamps = truth + np.random.default_rng(0).exponential(0.003, len(truth))
    clock = SampleClock(1000)
    times = np.array([clock.times(10, stamp) for stamp in stamps])
    steps = np.diff(times.ravel())
    assert steps.argmax() == 19_999
    assert 0.0005 <= steps.min() <= np.sort(steps)[-2] < 0.0015
    assert np.median(np.abs(times[:, -1] - truth)) < 0.002
