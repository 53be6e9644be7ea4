"""Following a whole recording inside one kernel, with the planner that runs live."""

import math

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..kernel import kernel
from ..samples import AngleTrack, Floats, Progress
from .collision_gaps import Scene
from .follower import Follower, follow_angles
from .kinematics import JOINT_COUNT
from .plan import LEAD, joint_state
from .retarget_mapping import Mapping

_CHUNK = 20_000


def follow_track(
    follower: Follower, track: AngleTrack, timeout: float, progress: Progress
) -> tuple[Floats, int]:
    """Return the commanded positions at each of a track's times, and how often input was lost.

    The arm stands at the first trusted pose that is free of collisions until that frame. After
    ``timeout`` seconds without a trusted frame it comes to rest; it then ramps in when they
    return, as if an operator engaged it at once.

    Raises:
        InputError: No frame is trusted, or every trusted pose is in collision.
    """
    times, angles, velocities = (np.ascontiguousarray(item, dtype=float) for item in track[:3])
    if not (np.diff(times) > 0).all():
        raise InputError("its times do not increase.")
    usable = track.trusted & np.isfinite(angles.sum(axis=1) + velocities.sum(axis=1))
    first, pose = _first_free_pose(follower, angles, usable)
    follower.place(pose, ramping=False)
    positions = np.tile(pose, (len(times), 1))
    followed, losses = times[first], 0
    for start in range(first, len(times), _CHUNK):
        part = slice(start, start + _CHUNK)
        frames = (times[part], angles[part], velocities[part], usable[part])
        followed, lost = _follow_frames(
            *follower.kernel_arguments, *frames, followed, timeout, positions[part]
        )
        losses += lost
        progress(min(part.stop / len(times), 1.0))
    return positions, losses


def _first_free_pose(
    follower: Follower, angles: Floats, usable: NDArray[np.bool_]
) -> tuple[int, Floats]:
    if not usable.any():
        raise InputError("no frame has trusted angles for all seven joints.")
    collisions, retargeter = follower.collisions, follower.retargeter
    for index in np.flatnonzero(usable).tolist():
        retargeter.reset()
        pose, _ = retargeter.solve(angles[index], np.zeros(JOINT_COUNT))
        if collisions.clearance(pose) > -collisions.scene.margin:
            return index, pose
    pair = " and ".join(collisions.nearest(pose))
    raise InputError(f"every pose would be a collision ({pair}); check the collision settings.")


@kernel
def _follow_frames(
    motions: np.ndarray,
    plans: np.ndarray,
    mapping: Mapping,
    scene: Scene,
    waypoints: Floats,
    times: Floats,
    angles: Floats,
    velocities: Floats,
    usable: NDArray[np.bool_],
    followed: float,
    timeout: float,
    positions: Floats,
) -> tuple[float, int]:
    """Fill ``positions``; return the time of the last frame followed, and the count of losses."""
    motion = motions[0]
    losses = 0
    for index in range(len(times)):
        now, plan = times[index], plans[motion.newest]
        for joint in range(JOINT_COUNT):
            positions[index, joint] = joint_state(plan, joint, now - plan.start)[0]
        since = now - followed
        if since > timeout:
            losses += followed > -math.inf
            followed, since, motion.ramping = -math.inf, math.inf, True
            if now < plan.start + LEAD + plan.tail:
                continue
            for joint in range(JOINT_COUNT):
                motion.target[joint] = positions[index, joint]
        if usable[index]:
            sample = (angles[index], velocities[index])
            follow_angles(motions, plans, mapping, scene, waypoints, *sample, since, 0.0, now)
            followed = now
    return followed, losses
