import numpy as np
import pytest

from bionic_arm_transfer.mmg.envelopes import Envelopes

AGES = np.arange(1, 2001)
SECONDS = AGES / 200


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_the_cutoff_and_the_stated_delay_hold_at_every_order(order):
    envelopes = Envelopes(2, [2.0], order, 200.0)
    smooth = envelopes.step(np.column_stack([np.sin(4 * np.pi * SECONDS), SECONDS]), AGES)[:, 0]
    assert smooth[1000:, 0].max() == pytest.approx(np.sqrt(0.5), abs=0.01)
    assert SECONDS[-1] - smooth[-1, 1] == pytest.approx(envelopes.delays[0])


def test_a_filter_starts_at_its_input_and_forgets_across_a_loss():
    levels = np.array([[5.0], [5.0], [np.nan], [1.0], [1.0]])
    smooth = Envelopes(1, [0.3], 2, 60.0).step(levels, np.array([1, 2, 0, 1, 2]))
    assert smooth[:, 0] == pytest.approx(levels, nan_ok=True)
