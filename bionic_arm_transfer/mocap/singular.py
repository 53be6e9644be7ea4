"""Following an angle that a nearby singular pose leaves undetermined."""

import math

from ..kernel import kernel
from ..samples import Floats
from .vectors import wrap

MEMORY = 4
_CONE = math.sin(math.radians(15.0))
_TOLERANCE = math.sin(math.radians(4.0))


@kernel
def steer(previous: float, x: float, y: float, dt: float, approach: Floats) -> float:
    """Return the direction of (x, y), or its opposite, damped near the origin."""
    exact, distance = math.atan2(y, x), math.hypot(x, y)
    if math.isnan(previous):
        return exact if distance > _TOLERANCE else 0.0
    behind = wrap(exact - previous, math.pi)
    if not distance < _CONE:
        return previous + behind
    allowed = _TOLERANCE * min(1.0, 2 * (1 - distance / _CONE))
    slack = math.asin(min(1.0, allowed / distance))
    left = behind * math.exp(-dt * 20 * (distance / _CONE) ** 2)
    return previous + behind - min(max(left, -slack), slack)
