"""From each frame's best angles to ones without steps, and their velocities.

When a marker returns, the best angles jump from an estimate to a measurement. The output does not:
the jump becomes an offset, which then runs out at a bounded speed.
"""

import math

import numpy as np

from ..kernel import bare_kernel
from ..names import JOINTS
from ..samples import Floats

OUTPUT, VELOCITY, OFFSET = range(3)

_UNFORESEEN = 0.5  # rad/s; so much of a jump may be the arm's own doing
_SMALL_OFFSET = 0.5  # rad; with a larger one, a joint's speed is not the arm's own
_SETTLING = 0.04  # s, the time constant of a small offset
# An offset's speed is at most this (rad/s), plus shares of its size (1/s) and of the arm's speed.
_CLOSING, _CLOSING_BY_SIZE, _CLOSING_BY_SPEED = 0.8, 3.0, 0.4


def new_blend() -> Floats:
    """Return the state, with the rows ``OUTPUT``, ``VELOCITY`` and ``OFFSET``."""
    return np.full((3, len(JOINTS)), np.nan)


@bare_kernel
def blend(state: Floats, best: Floats, dt: float, jumped: bool, smoothing: float) -> None:
    """Move the output on by ``dt`` seconds; ``smoothing`` is the velocities' time constant."""
    fastest = 0.0
    for joint in range(len(best)):
        if abs(state[VELOCITY, joint]) > fastest and abs(state[OFFSET, joint]) < _SMALL_OFFSET:
            fastest = abs(state[VELOCITY, joint])
    for joint in range(len(best)):
        velocity, offset = state[VELOCITY, joint], state[OFFSET, joint]
        expected = state[OUTPUT, joint] + velocity * dt
        if math.isnan(expected + best[joint]):
            velocity, offset = best[joint] * 0.0, 0.0
        else:
            if jumped:
                surprise = best[joint] + offset - expected
                offset -= surprise - min(max(surprise, -_UNFORESEEN * dt), _UNFORESEEN * dt)
            most = _CLOSING + _CLOSING_BY_SIZE * abs(offset) + _CLOSING_BY_SPEED * fastest
            closing = min(abs(offset) / (_SETTLING + dt), most) * dt
            offset -= math.copysign(min(closing, abs(offset)), offset)
            velocity += (best[joint] + offset - expected) / (dt + smoothing)
        state[OUTPUT, joint] = best[joint] + offset
        state[VELOCITY, joint], state[OFFSET, joint] = velocity, offset
