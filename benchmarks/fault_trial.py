"""Putting a fault to a moving arm, and judging by what its controller is sent."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from trajectory_msgs.msg import JointTrajectory

from bionic_arm_transfer.control.bridge import TICK
from bionic_arm_transfer.control.trajectory import TrajectoryController
from bionic_arm_transfer.control.urdf import load_robot
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import to_seconds
from bionic_arm_transfer.nodes.trajectories import accept_trajectory

from .bridge_rig import Sent, audit
from .fault_table import Fault
from .lab import CLOCK_STEP, Lab

_MOVING = 0.6  # rad/s of the fastest joint, at which the fault comes.
_SLOWING = 0.5  # rad/s that it must lose by the first point of a trajectory that brakes at once.
_PATIENCE = 30.0  # Seconds to wait for a cause, or a recovery.
_WATCHED = 0.5  # Seconds for which a recovered graph must leave the arm alone.
_LIMITS = ("range", "velocity", "acceleration", "jerk")
_NEVER_RESTARTED = ("trainer", "recorder", "console")
_SLOWEST_RATE = 20


class Outcome(NamedTuple):
    """What came of a fault. Times are in seconds.

    Attributes:
        fault: Its name.
        braking: From the fault until the commands start to brake; None if the arm ran on.
        noticed: Seconds until the bridge said that it had stopped the arm; infinite if it did not.
        recovery: From the fault's end, or the command's restart, until all streams are back.
        shares: The largest share of each limit that was commanded.
        cause: What /diagnostics said.
        wrongs: What should not have happened.
    """

    fault: str
    braking: float | None
    noticed: float
    recovery: float
    shares: dict[str, float]
    cause: str
    wrongs: list[str]


class Controller:
    """Keeps the trajectories for the arm, as ``bridge_rig.audit`` takes them."""

    def __init__(self, lab: Lab) -> None:
        self.settings = lab.config.bridge
        self.robot = load_robot(self.settings.robot)
        self.sent: list[Sent] = []
        self._loop = lab.loop
        # Read once: a pause between two clocks' readings would look like a late trajectory.
        self._epoch = time.time() - time.monotonic()
        self._model = TrajectoryController(self.robot.joints, np.zeros(len(self.robot.joints)))
        topic = self.settings.arm_topic(f"{self.settings.controller}/joint_trajectory")
        lab.create_subscription(JointTrajectory, topic, self._on_trajectory, qos.SUBSCRIBE)
        self.stopped = math.inf
        lab.create_subscription(DiagnosticStatus, "bridge/state", self._on_state, qos.LATCHED)

    def speed(self) -> float:
        """Return the fastest joint's commanded speed, in rad/s."""
        return np.abs(self._model.state(time.monotonic())[1]).max()

    def braking(self) -> float:
        """Return when the last run of trajectories that brake at once began, or else the tail."""
        begun = self.sent[-1].time + self.sent[-1].lead
        for each in reversed(self.sent):
            before, after = np.abs(each.start[1]).max(), np.abs(each.waypoints[1]).max()
            if each.time < self.stopped - TICK or after > max(before - _SLOWING, 0):
                break
            begun = each.time
        return begun

    def _sent(self) -> float:
        """Return when a message was sent, for this process is slow. That clock may be stepped."""
        now = time.monotonic()
        return now - math.remainder(now + self._epoch - self._loop.sent, CLOCK_STEP)

    def _on_state(self, state: DiagnosticStatus) -> None:
        self.stopped = math.inf if state.name == "following" else min(self.stopped, self._sent())

    def _on_trajectory(self, message: JointTrajectory) -> None:
        sent = self._sent()
        lead, rest = message.points
        waypoints = np.array([lead.positions, lead.velocities, rest.positions])
        due, duration = (to_seconds(point.time_from_start) for point in message.points)
        self.sent.append(Sent(sent, self._model.state(sent), waypoints, duration, False, due))
        accept_trajectory(self._model, message, sent, 0.0)


def run_faults(
    faults: Iterable[Fault], timeout: float | None = None, kind: type[Lab] = Lab
) -> Iterator[Outcome]:
    """Try faults in turn, with the ``Setup``'s ``timeout``. Like neighbours share a lab."""
    for setup, group in groupby(faults, lambda fault: fault.setup):
        with closing(kind(setup._replace(timeout=timeout))) as lab:
            controller = Controller(lab)
            lab.start()
            for fault in group:
                yield try_fault(fault, lab, controller)


def try_fault(fault: Fault, lab: Lab, controller: Controller) -> Outcome:
    """Engage, wait for the arm to move, and let the fault come and go."""
    lab.follow()
    lab.pause(0.2)
    lab.follow(lambda: controller.speed() > _MOVING)
    del controller.sent[:-1], lab.states[:-1]
    printed, start = len(lab.output), time.monotonic()
    with fault.present(lab):
        lab.pause(fault.seconds)
        lab.pause(_PATIENCE, lambda: not fault.cause or lab.complaint(fault.cause, start))
        lab.pause(_PATIENCE, lambda: fault.arm != "ends" or lab.ended)
        commands, positions = len(controller.sent), lab.devices.servo_positions
    cause = lab.complaint(fault.cause, start) if fault.cause else ""
    ended, mended = lab.ended, time.monotonic()
    if ended:
        lab.start()
    lab.pause(_PATIENCE, lambda: not _missing(lab, mended))
    missing, recovery = _missing(lab, mended), time.monotonic() - mended
    lab.pause(_WATCHED)

    stopped = lab.states != ["following"]
    moved = len(controller.sent) > commands or lab.devices.servo_positions != positions
    wrongs = {
        f"the arm stopped: {lab.complaint('^bridge', start)}": stopped and fault.arm == "runs",
        "the arm ran on": not stopped and fault.arm != "runs",
        "the arm moved again by itself": moved and fault.arm != "runs",
        "the command ended" if ended else "the command ran on": ended != (fault.arm == "ends"),
        "no cause on /diagnostics": fault.cause and not cause,
        f"no recovery of {', '.join(missing)}": missing,
        "a traceback": "Traceback" in lab.output[printed:],
    }
    shares = {
        limit: round(float(share), 3)
        for limit, share in audit(controller).items()
        if limit in _LIMITS
    }
    braking = controller.braking() - start if stopped else None
    noticed = controller.stopped - start
    found = [wrong for wrong, happened in wrongs.items() if happened]
    return Outcome(fault.name, braking, noticed, recovery, shares, cause, found)


def _missing(lab: Lab, since: float) -> list[str]:
    """Return the nodes whose streams are not back, and the bridge if it cannot be engaged."""
    streams = [node for node in lab.nodes if node not in (*_NEVER_RESTARTED, "bridge")]
    back = {node: lab.value(node, "rate_hz") > _SLOWEST_RATE for node in streams}
    back["bridge"] = lab.states[-1] == "following" or "Ready" in lab.health["bridge"].message
    return [node for node in back if not (back[node] and lab.heard[node] > since)]
