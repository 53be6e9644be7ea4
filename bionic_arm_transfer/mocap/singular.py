"""Following an angle that a nearby singular pose leaves undetermined.

Seen along the axis of that angle, the next segment's direction is a point (x, y), and the exact
angle is its bearing from the origin, or the opposite bearing with the next joint's sign reversed.
Within 15 degrees of the origin the angle instead turns evenly towards the bearing at which the
point will leave that cone. If the path all but crosses the origin, that is the opposite bearing
and the angle hardly turns: a sideways raise goes on past 90 degrees, and an elbow past straight.
"""

import math

from ..kernel import bare_kernel
from ..samples import Floats
from ..vectors import wrap

MEMORY = 4  # The point's last place and its velocity.

_CONE = math.sin(math.radians(15.0))
_TOLERANCE = math.sin(math.radians(4.7))  # The most that the segment's direction may be off.
_CROSSING = math.sin(math.radians(4.0))  # A path that passes nearer is taken as going through.
_SMOOTHING = 0.035  # s, of the point's velocity
_SLOW = 0.17  # rad/s; a slower point has no path worth extrapolating


@bare_kernel
def _planned_turn(
    angle: float, behind: float, x: float, y: float, vx: float, vy: float, dt: float
) -> float:
    """Return this frame's share of the turn to the bearing at which the point leaves the cone."""
    speed = math.hypot(vx, vy) + 1e-9
    miss, past = (x * vy - y * vx) / speed, (x * vx + y * vy) / speed
    to_go = math.sqrt(_CONE**2 - miss**2) - past
    turn = behind + math.atan2(miss * to_go, x * x + y * y + past * to_go)
    # An angle that has begun to go round keeps to that, or noise would have it dither.
    aligned = abs(vx * math.cos(angle) + vy * math.sin(angle)) / speed
    if abs(miss) < _CROSSING * aligned:
        turn = wrap(turn, math.pi)
    return turn * speed * dt / (to_go + speed * dt)


@bare_kernel
def _settling_turn(behind: float, distance: float, dt: float) -> float:
    """Return a turn to the exact angle: brisk at the rim or the tolerance, nil at the centre."""
    error = distance * abs(math.sin(behind))
    rate = 200.0 * (distance / _CONE) ** 8 + 18.0 * (error / _TOLERANCE) ** 4
    return behind * min(1.0, rate * dt)


@bare_kernel
def steer(previous: float, x: float, y: float, dt: float, memory: Floats) -> float:
    """Return the angle that follows ``previous`` (NaN at first) for the point (x, y)."""
    last_x, last_y, vx, vy = memory[0], memory[1], memory[2], memory[3]
    vx += (x - last_x - vx * dt) / (dt + _SMOOTHING)
    vy += (y - last_y - vy * dt) / (dt + _SMOOTHING)
    if math.isnan(previous + vx + vy):
        vx = vy = 0.0
    memory[0], memory[1], memory[2], memory[3] = x, y, vx, vy

    exact, distance = math.atan2(y, x), math.sqrt(x * x + y * y)
    if math.isnan(previous):
        return 0.0 if distance < _CROSSING else wrap(exact, math.pi) if distance < _CONE else exact
    behind = wrap(exact - previous, math.pi)
    if not distance < _CONE:
        return previous + behind

    moving = 1.0 - _SLOW**2 / (_SLOW**2 + vx * vx + vy * vy)
    turn = moving * _planned_turn(previous, behind, x, y, vx, vy, dt)
    turn += (1.0 - moving) * _settling_turn(behind, distance, dt)
    if distance > _TOLERANCE:
        slack = math.asin(_TOLERANCE / distance)
        turn = min(max(turn, behind - slack), behind + slack)
    return previous + turn
