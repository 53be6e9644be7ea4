import numpy as np
import pytest

from bionic_arm_transfer.mmg.iceemdan import (
    NOISE,
    centre_frequency,
    decompose_window,
    iceemdan,
    window_noise,
)
from bionic_arm_transfer.mmg.sifting import LANES, SAMPLE, first_modes

SECONDS = np.arange(2000) / 1000
TONES = [np.sin(2 * np.pi * frequency * SECONDS) for frequency in (120, 30, 6)]


def test_it_follows_the_published_equations():
    signal, samples = sum(TONES)[:300], np.zeros(300, SAMPLE)
    noise = np.random.default_rng(0).standard_normal((300, LANES), np.float32)
    residue, expected = signal, []
    for stage in range(3):
        noise_mode = first_modes(noise, samples, 4)
        noise = noise - noise_mode
        strength = NOISE * residue.std() / (noise_mode.std(axis=0) if stage == 0 else 1)
        noisy = residue[:, None] + strength * noise_mode
        local_mean = (noisy - first_modes(noisy, samples, 4)).mean(axis=1)
        expected.append(residue - local_mean)
        residue = local_mean
    assert iceemdan(signal, 3, LANES, 4) == pytest.approx(np.array([*expected, residue]), abs=1e-3)


def test_modes_sum_to_the_input_and_known_tones_separate():
    signal = 9.8 + sum(TONES)
    parts = iceemdan(signal)
    assert parts.sum(axis=0) == pytest.approx(signal, abs=1e-12)
    for tone, frequency in zip(TONES, (120, 30, 6), strict=True):
        best = max(parts[:-1], key=lambda mode: mode @ tone)
        assert np.corrcoef(best[100:-100], tone[100:-100])[0, 1] > 0.98
        assert centre_frequency(best, 1000.0) == pytest.approx(frequency, rel=0.1)


def test_a_burst_does_not_mix_into_the_mode_of_a_steady_tone():
    signal = TONES[1] + 0.3 * np.sin(2 * np.pi * 250 * SECONDS) * (np.abs(SECONDS - 1) < 0.2)
    assert np.abs(iceemdan(signal)[0] @ TONES[1]) < 0.02 * TONES[1] @ TONES[1]


def test_the_number_of_threads_does_not_matter():
    signal = sum(TONES)
    assert np.array_equal(iceemdan(signal, 3, 40, threads=1), iceemdan(signal, 3, 40, threads=3))


def test_a_window_gives_what_the_whole_signal_method_gives():
    signal, parts = sum(TONES)[:128], np.empty((5, 128))
    parts[0] = signal
    decompose_window(parts, window_noise(128, 4, 5), 8, np.zeros(128, SAMPLE), 5)
    assert parts == pytest.approx(iceemdan(signal, 4, 8, 5), abs=1e-12)


def test_a_constant_is_all_residue():
    assert iceemdan(np.full(20, 3.0), 2).tolist() == [[0.0] * 20, [0.0] * 20, [3.0] * 20]
