"""Drives Dynamixel or Feetech servos along the bridge's trajectories."""

import math
import time

from rclpy.qos import QoSProfile, ReliabilityPolicy
from trajectory_msgs.msg import JointTrajectory

from ..errors import InputError
from ..settings.servo_driver import ServoDriverSettings
from ..workflows.servo_driver import ServoDriver
from .base import ERROR, OK, WARN, Health, StackNode
from .description import robot_of
from .messages import JointPublisher, to_seconds, to_stamp
from .trajectories import accept_trajectory

# Seconds.
_LONGEST_TAIL = 0.8
_REJECTION_SHOWN = 2.0
# Each trajectory replaces the last, and a slow bus must not let them queue up.
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class ServoDriverNode(StackNode[ServoDriverSettings]):
    """Takes ``<controller>/joint_trajectory``, and publishes each good read on ``joint_states``."""

    def __init__(self) -> None:
        super().__init__("servo_driver", ServoDriverSettings())
        settings = self.settings
        robot = robot_of(self, settings.robot)
        self._driver = ServoDriver(settings, robot)
        self._rejection = self._logged_fault = ""
        self._rejected_at = -math.inf
        self._states = JointPublisher(self, "joint_states", robot.joints, moving=False)
        topic = f"{settings.controller}/joint_trajectory"
        self.create_subscription(JointTrajectory, topic, self._on_trajectory, _NEWEST)
        self.loop.every(1 / settings.rate, self._cycle)

    def health(self) -> Health:
        """Say what is wrong with the bus, or else with a recent command or the servos' travel."""
        driver = self._driver
        values = {"failed_reads": driver.missed}
        if driver.fault:
            return Health(ERROR, driver.fault, values)
        if time.monotonic() - self._rejected_at < _REJECTION_SHOWN:
            return Health(WARN, f"Rejected a command: {self._rejection}.", values)
        doing = f"Servos {'moving' if driver.moving(time.monotonic()) else 'holding'}."
        if driver.cramped:
            advice = f"{', '.join(driver.cramped)} cannot travel as far as the robot's limits."
            return Health(WARN, f"{doing} {advice} Narrow those in robot.limits.", values)
        return Health(OK, doing, values)

    def close(self) -> None:
        """Finish braking, because Ctrl-C ends the bridge too, and leave the torque on."""
        deadline = time.monotonic() + _LONGEST_TAIL
        while (now := time.monotonic()) < deadline and self._driver.moving(now):
            time.sleep(1 / self.settings.rate)
            self._driver.step(time.monotonic())
        self._driver.close()

    def _cycle(self) -> None:
        stamp = to_stamp(self.now())
        measured = self._driver.step(time.monotonic())
        if measured is not None:
            self._states.publish(stamp, measured)
            self.count(stamp)
        if self._driver.fault != self._logged_fault:
            self._logged_fault = self._driver.fault
            if self._logged_fault:
                self.get_logger().error(self._logged_fault)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        try:
            for first in message.points[:1]:
                due = to_seconds(first.time_from_start)
                self._driver.admit(message.joint_names, first.positions, due)
            accept_trajectory(self._driver.controller, message, time.monotonic(), self.now())
        except InputError as rejection:
            self._rejection, self._rejected_at = str(rejection), time.monotonic()


NODE = ServoDriverNode
