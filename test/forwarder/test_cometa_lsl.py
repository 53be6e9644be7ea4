"""The forwarder against a stand-in with the API that Cometa documents for wavex."""

import importlib.util
import itertools
import sys
import threading
import time
import uuid
from enum import IntEnum
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from bionic_arm_transfer.channels import GRAVITY
from bionic_arm_transfer.devices.lsl import LslReader, confine
from bionic_arm_transfer.settings.mmg_source import MmgSourceSettings

SOURCE = Path(__file__).parents[2] / "forwarder" / "cometa_lsl.py"
Period = IntEnum("Period", {"ms_100": 0, "ms_50": 1, "ms_25": 2, "ms_10": 3})


class Receiver:
    """Sensor s reads 1000 (3 s + axis) plus a count that goes up once in 14 rows."""

    def __init__(self):
        self.calls, self.accelerometers = [], True
        self.stopped = threading.Event()

    def LoadConfiguration(self, path):
        self.calls.append(Path(path).name)

    def OnDataAvailable(self, callback):
        self.callback = callback

    def StartCapturing(self, period=Period.ms_100):
        self.calls.append(period)
        threading.Thread(target=self.capture, args=((200, 100, 50, 20)[period],)).start()

    def StopCapturing(self):
        self.calls.append("stop")
        self.stopped.set()

    def close(self):
        self.calls.append("close")

    def capture(self, rows):
        memory = np.empty((36, 3, rows) if self.accelerometers else (0, 0, 0), np.float32)
        start = time.monotonic()
        for first in itertools.count(0, rows):
            if self.stopped.wait(start + (first + rows) / 2000 - time.monotonic()):
                return
            if self.accelerometers:
                memory[:] = (
                    1000 * np.arange(108).reshape(36, 3, 1) + (first + np.arange(rows)) // 14
                )
            self.callback(SimpleNamespace(ScanNumber=rows, AccelerometerSamples=memory))
            memory[:] = np.nan


@pytest.fixture
def forwarder():
    confine()
    spec = importlib.util.spec_from_file_location("cometa_lsl", SOURCE)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def receiver(monkeypatch):
    device = Receiver()
    enums = SimpleNamespace(DataAvailableEventPeriod=Period)
    monkeypatch.setitem(
        sys.modules, "wavex", SimpleNamespace(DaqSystem=lambda: device, enums=enums)
    )
    yield device
    device.stopped.set()


@pytest.fixture
def configuration(tmp_path):
    (tmp_path / "sensors.cfg").touch()
    return str(tmp_path / "sensors.cfg")


def test_the_chosen_sensors_reach_a_reader_in_short_blocks(forwarder, receiver, configuration):
    name = uuid.uuid4().hex
    words = [configuration, "--name", name, "--sensors", "3", "1"]
    running = threading.Thread(target=forwarder.main, args=(words,), daemon=True)
    running.start()
    reader = LslReader(MmgSourceSettings(stream=name), time.time)
    blocks, deadline = [], time.monotonic() + 60
    while len(blocks) < 20:
        assert time.monotonic() < deadline, reader.problem
        blocks += filter(None, [reader.read()])
    assert reader.inlet.true_rate == pytest.approx(2000 / 14)
    assert blocks[0].channels == tuple(f"acc_{n}_{axis}" for n in (1, 3) for axis in "xyz")
    values = np.round(np.concatenate([block.values for block in blocks]) / GRAVITY)
    assert (values - values[:, :1] == [0, 1000, 2000, 6000, 7000, 8000]).all()
    assert (np.diff(values[:, 0]) == 1).all()

    forwarder.SILENCE_SECONDS = 0.1
    receiver.stopped.set()
    running.join(60)
    assert receiver.calls == ["sensors.cfg", Period.ms_10, "stop", "close"]


@pytest.mark.parametrize(("rows", "rate"), [(19, 2000), (41, 4000), (5, 500)])
def test_the_rate_of_the_sample_axis_is_timed(forwarder, rows, rate):
    blocks = (forwarder.Block(np.zeros((rows, 3)), at / 100) for at in itertools.count())
    assert forwarder._time_axis(blocks) == rate


def test_a_set_up_with_emg_only_is_named(forwarder, receiver, configuration, capsys):
    receiver.accelerometers, forwarder.SILENCE_SECONDS = False, 0.1
    assert forwarder.main([configuration]) == 2
    assert "not only EMG" in capsys.readouterr().err
    assert receiver.calls[-2:] == ["stop", "close"]


def test_a_busy_receiver_is_named(forwarder, receiver, configuration, capsys):
    def refuse():
        raise RuntimeError("WaveX_Create failed")

    sys.modules["wavex"].DaqSystem = refuse
    assert forwarder.main([configuration]) == 2
    assert "close EMG and Motion Tools" in capsys.readouterr().err


def test_a_missing_sdk_is_named(forwarder, configuration, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "wavex", None)
    assert forwarder.main([configuration]) == 2
    assert "only on Windows" in capsys.readouterr().err
