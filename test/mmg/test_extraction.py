import numpy as np
import pytest

from bionic_arm_transfer.mmg.extraction import envelope_entropy, extract_mmg, octave_modes

SECONDS = np.arange(2048) / 1024


def test_entropy_is_highest_for_a_steady_signal():
    tone = np.sin(2 * np.pi * 64 * SECONDS)
    assert envelope_entropy(tone) == pytest.approx(11)
    assert envelope_entropy(tone * (SECONDS < 0.5)) == pytest.approx(9, abs=0.25)


def test_every_method_finds_vibration_among_gravity_motion_and_hiss():
    vibration = np.sin(2 * np.pi * 35 * SECONDS)
    signal = 9.8 + np.sin(2 * np.pi * SECONDS) + vibration + 0.3 * np.sin(2 * np.pi * 300 * SECONDS)
    found = extract_mmg(signal, octave_modes(signal, 1024.0)[:-1], 1024.0)
    assert list(found) == ["ICEEMDAN", "EEMD", "EMD", "band-pass"]
    for mmg in found.values():
        assert (mmg - vibration)[100:-100].std() < 0.1
