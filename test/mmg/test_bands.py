import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from bionic_arm_transfer.mmg.bands import band_pass, design_band_pass, fixed_bands, mmg_band


@pytest.mark.parametrize("rate", [50.0, 142.857, 400.64, 2000.0])
def test_every_band_is_scipys_butterworth(rate):
    noise = np.random.default_rng(0).standard_normal(400)
    for band in fixed_bands(rate):
        sections = design_band_pass(*band, rate)
        expected = sosfilt(butter(2, band, "bandpass", fs=rate, output="sos"), noise)
        assert [band_pass(sections, value) for value in noise] == pytest.approx(expected, abs=1e-9)


def test_bands_end_below_half_the_true_rate():
    assert mmg_band(1000.0) == (10, 100)
    assert mmg_band(142.857)[1] == fixed_bands(142.857)[-1][1] == pytest.approx(64.3, abs=0.1)
