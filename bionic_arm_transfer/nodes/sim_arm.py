"""The simulated arm, on the topics under ``sim/`` only."""

import time

import numpy as np
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from ..control.retarget import Retargeter
from ..errors import InputError
from ..settings.bridge import simulated_topic
from ..settings.robot import RetargetingSettings
from ..settings.sim_arm import SimArmSettings
from ..simulation.arm import SimulatedArm
from .base import OK, WARN, Health, StackNode
from .description import robot_of
from .messages import JointPublisher, to_stamp
from .trajectories import accept_trajectory


class SimArmNode(StackNode[SimArmSettings]):
    """Takes commands as either ros2_control controller does, and publishes ``sim/joint_states``."""

    def __init__(self) -> None:
        super().__init__("sim_arm", SimArmSettings())
        settings = self.settings
        robot = robot_of(self, settings.robot)
        start = settings.start or Retargeter(robot, RetargetingSettings()).home
        self._arm = SimulatedArm(robot, np.array(start), settings.lag)
        self._accepted = self._rejected = 0
        self._rejection = ""
        self._replay = bool(self.get_parameter("use_sim_time").value)
        self._states = JointPublisher(self, simulated_topic("joint_states"), robot.joints)
        controller = simulated_topic(settings.controller)
        self.subscribe(JointTrajectory, f"{controller}/joint_trajectory", self._on_trajectory)
        self.subscribe(Float64MultiArray, f"{controller}/commands", self._on_positions)
        self.loop.every(1 / settings.rate, self._publish)

    def health(self) -> Health:
        """Say whether commands arrive, and why the last one was rejected."""
        values = {"accepted": self._accepted, "rejected": self._rejected}
        if self._rejection:
            return Health(WARN, f"Rejected the last command: {self._rejection}.", values)
        moving = np.abs(self._arm.velocities).max() > 1e-3
        return Health(OK, f"Simulated arm {'moving' if moving else 'at rest'}.", values)

    def _step(self) -> float:
        now = self.now() if self._replay else time.monotonic()
        self._arm.step(now)
        return now

    def _publish(self) -> None:
        self._step()
        stamp = to_stamp(self.now())
        self._states.publish(stamp, self._arm.positions, self._arm.velocities)
        self.count(stamp)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        try:
            accept_trajectory(self._arm.controller, message, self._step(), self.now())
        except InputError as rejection:
            self._note(str(rejection))
        else:
            self._note("")

    def _on_positions(self, message: Float64MultiArray) -> None:
        positions = np.array(message.data)
        if positions.shape != self._arm.positions.shape or not np.isfinite(positions).all():
            self._note("it does not hold one number for each joint")
            return
        self._step()
        self._arm.controller.hold(positions)
        self._note("")

    def _note(self, rejection: str) -> None:
        self._rejection = rejection
        self._rejected += bool(rejection)
        self._accepted += not rejection


NODE = SimArmNode
