"""The kernel that takes a frame through all stages, from filtered markers to angles."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernel import bare_kernel, kernel
from ..learning.forest import Forest, predict_into
from ..names import ELBOW, PALM3, SHOULDER, WRIST
from ..samples import TRUSTED, Floats, Floats32
from ..vectors import axes_of, between, compose, unit
from .blending import OFFSET, OUTPUT, VELOCITY, blend
from .body import NOT_WORN, Body, palm_axes
from .correction import GapModel, caution, describe, hand_is_open, is_measured, predict_error
from .gaps import AGE, POSE, SOFTNESS, Belief, fill, observe
from .geometry import ELBOW_FLEXION, FLEXION, PRONATION, solve, solve_afresh, stranded
from .paper import paper_angles
from .pose import ANGLES
from .sight import Sight, is_lost, localise, look, show
from .trunk import Trunk, follow_trunk, forget_trunk

FUSED, GEOMETRIC, FOREST = range(3)
FOREST_INPUTS = 3 * (PALM3 - SHOULDER)
# Rows of `Memory.joints`: the angles of the markers, measured or filled in; the learnt correction
# and the risk, both smoothed and both as just predicted; and the best angles.
SOLVED, _CORRECTION, _RISK, _NEW_CORRECTION, _NEW_RISK, _BEST = range(6)
JOINT_ROWS = _BEST + 1
HIDDEN, MISFITS = range(2)  # Entries of `Memory.markers`.
TIME, LOST_FOR = range(2)  # Entries of `Memory.clock`.

# Qualities of angles from coasted markers, and from the paper's forest with all markers seen.
_COASTED, _FOREST_QUALITY = 0.25, 0.6
_TRUSTED_OFFSET = math.radians(8.0)
_LONGEST_GUESS = 3.0  # s; what no marker constrains is never trusted for longer
_FORGETTING = 0.5  # s without the arm, after which nothing is carried over
_CORRECTION_SMOOTHING, _RISK_FADING = 0.015, 0.1  # s
_WRONG_BRANCH = math.radians(60.0)


class Options(NamedTuple):
    """The settings, as kernels can take them."""

    method: int
    paper_convention: bool
    elbow_zero: float
    velocity_smoothing: float


class Memory(NamedTuple):
    """What is carried from one frame to the next."""

    sight: Sight
    trunk: Trunk
    belief: Belief
    approach: Floats
    blend: Floats
    joints: Floats  # (JOINT_ROWS, joints)
    markers: NDArray[np.int64]  # Bits by role.
    clock: Floats
    features: Floats  # Of the latest frame in a gap.
    forest_inputs: Floats


@bare_kernel
def _forget(memory: Memory) -> None:
    forget_trunk(memory.trunk)
    memory.belief.poses[POSE, 0] = np.nan
    for joint in range(ANGLES):
        memory.joints[SOLVED, joint] = memory.blend[OUTPUT, joint] = np.nan
    for index in range(FOREST_INPUTS):
        memory.forest_inputs[index] = np.nan


@bare_kernel
def _solve(memory: Memory, body: Body, dt: float, returned: bool) -> bool:
    """Solve the markers for their angles, and return whether those had to leave their branch."""
    points, angles, before = memory.sight.local, memory.joints[SOLVED], memory.joints[_BEST]
    upper_arm, forearm = unit(between(points, SHOULDER, ELBOW)), unit(between(points, ELBOW, WRIST))
    hand = compose(palm_axes(points), axes_of(body.hand))
    for joint in range(ANGLES):
        before[joint] = angles[joint]
    solve(upper_arm, forearm, hand, dt, memory.approach, angles)
    afresh = math.isnan(before[FLEXION]) or stranded(angles)
    for joint in range(ANGLES):
        afresh |= returned and abs(angles[joint] - before[joint]) > _WRONG_BRANCH
    if afresh:
        solve_afresh(upper_arm, forearm, hand, memory.approach, angles)
    return afresh


@kernel
def _correct(memory: Memory, model: GapModel, hidden: int, dt: float, quality: Floats) -> None:
    """Add the learnt correction to the angles of a gap, and turn its risk into a quality."""
    joints = memory.joints
    describe(memory.belief, hidden, memory.features)
    predict_error(model, hidden, memory.features, joints[_NEW_CORRECTION], joints[_NEW_RISK])
    unconstrained = hidden & (1 << SHOULDER | 1 << ELBOW) or hand_is_open(hidden)
    age, softness = memory.belief.totals[AGE], memory.belief.totals[SOFTNESS]
    expired = unconstrained and age > _LONGEST_GUESS
    trusted_risk = model.trusted_risks[hidden] / caution(hidden, age, softness)
    pull, fade = dt / (dt + _CORRECTION_SMOOTHING), math.exp(-dt / _RISK_FADING)
    for joint in range(ANGLES):
        if is_measured(hidden, joint):
            joints[_CORRECTION, joint] = joints[_RISK, joint] = 0.0
            continue
        joints[_CORRECTION, joint] += pull * (
            joints[_NEW_CORRECTION, joint] - joints[_CORRECTION, joint]
        )
        joints[_RISK, joint] = max(joints[_NEW_RISK, joint], fade * joints[_RISK, joint])
        joints[_BEST, joint] += joints[_CORRECTION, joint]
        odds = (1 / TRUSTED - 1) * joints[_RISK, joint] / trusted_risk
        quality[joint] = min(1 / (1 + odds), _COASTED if expired else 1.0)


@bare_kernel
def _take_forest_inputs(points: Floats, inputs: Floats) -> bool:
    """Take the markers from the shoulder, keep older values for any NaN, and say if all exist."""
    complete = True
    for marker in range(ELBOW, PALM3 + 1):
        for axis, value in enumerate(between(points, SHOULDER, marker)):
            at = 3 * (marker - ELBOW) + axis
            inputs[at] = inputs[at] if math.isnan(value) else value
            complete &= not math.isnan(inputs[at])
    return complete


@kernel
def _estimate(
    options: Options,
    body: Body,
    model: GapModel,
    forest: Forest,
    memory: Memory,
    dt: float,
    returned: bool,
    quality: Floats,
) -> bool:
    """Find the best angles by the chosen method, and return whether they may have jumped."""
    sight, joints, hidden = memory.sight, memory.joints, memory.markers[HIDDEN]
    fused = options.method == FUSED
    localise(sight, body, memory.trunk, hidden if fused else 0)
    if fused and hidden:
        fill(memory.belief, model.habits, body, sight.local, dt, not returned)
        show(sight, body, memory.trunk, hidden)
    jumped = _solve(memory, body, dt, returned) or returned
    for joint in range(ANGLES):
        joints[_BEST, joint] = joints[SOLVED, joint]
        quality[joint] = 1.0 if is_measured(hidden, joint) else _COASTED
        if not hidden:
            joints[_CORRECTION, joint] = joints[_RISK, joint] = 0.0
    if not hidden:
        observe(memory.belief, sight.local, joints[SOLVED], dt, not jumped)
    elif fused:
        _correct(memory, model, hidden, dt, quality)

    complete = _take_forest_inputs(sight.local, memory.forest_inputs)
    if options.method == FOREST:
        if complete:
            predict_into(forest, memory.forest_inputs, joints[_BEST])
        for joint in range(ANGLES):
            quality[joint] = _COASTED if hidden else _FOREST_QUALITY
    elif options.paper_convention:
        paper_angles(sight.room, joints[_BEST])
    joints[_BEST, ELBOW_FLEXION] -= options.elbow_zero
    return returned if options.method == FOREST or options.paper_convention else jumped


@kernel
def track_frame(
    options: Options,
    body: Body,
    model: GapModel,
    forest: Forest,
    memory: Memory,
    time: float,
    frame: Floats32,
    out: Floats,
) -> None:
    """Write one frame's angles, velocities and qualities to the rows of ``out``."""
    clock, markers, best, quality = memory.clock, memory.markers, memory.joints[_BEST], out[2]
    dt, clock[TIME] = time - clock[TIME], time
    if not (dt >= 0 and clock[LOST_FOR] + dt <= _FORGETTING):
        _forget(memory)
    dt = dt if dt > 0 else 0.0
    hidden, markers[MISFITS] = look(memory.sight, body, frame, dt)
    returned = markers[HIDDEN] & ~hidden != 0
    markers[HIDDEN] = hidden

    slack, jumped = 0.0, False
    lost = is_lost(hidden)
    if lost:
        clock[LOST_FOR] += dt
    else:
        dt, clock[LOST_FOR] = min(dt + clock[LOST_FOR], _FORGETTING), 0.0
        slack = follow_trunk(memory.trunk, memory.sight.local, dt)
        jumped = _estimate(options, body, model, forest, memory, dt, returned, quality)
    for joint in range(ANGLES):
        no_markers = joint >= PRONATION and body.marker[PALM3] == NOT_WORN
        if lost or no_markers or math.isnan(best[ELBOW_FLEXION]):
            best[joint] = np.nan

    blend(memory.blend, best, dt, jumped, options.velocity_smoothing)
    for joint in range(ANGLES):
        out[0, joint], out[1, joint] = memory.blend[OUTPUT, joint], memory.blend[VELOCITY, joint]
        off = abs(memory.blend[OFFSET, joint]) + (slack if joint < ELBOW_FLEXION else 0.0)
        odds = (1 / TRUSTED - 1) * (off / _TRUSTED_OFFSET) ** 4
        quality[joint] = 0.0 if math.isnan(best[joint]) else min(quality[joint], 1 / (1 + odds))


@kernel
def track_frames(
    options: Options,
    body: Body,
    model: GapModel,
    forest: Forest,
    memory: Memory,
    times: Floats,
    frames: Floats32,
    out: Floats,
    log: Floats,
) -> None:
    """Do ``track_frame`` for many frames. A ``log`` with rows gets what training needs of each."""
    for frame in range(len(times)):
        track_frame(options, body, model, forest, memory, times[frame], frames[frame], out[frame])
        if frame < len(log):
            log[frame, 0], at = memory.markers[HIDDEN], 1
            solved, pose = memory.joints[SOLVED], memory.belief.poses[POSE]
            for values in (solved, pose, memory.forest_inputs, memory.features):
                for value in values:
                    log[frame, at] = value
                    at += 1
