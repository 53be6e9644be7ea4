"""The bridge: joint angles in, safe commands for the arm out."""

import time
from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import JointState, Joy
from std_msgs.msg import Float64MultiArray

from ..control.bridge import TICK, Bridge
from ..control.sources import SOURCES
from ..settings.bridge import BridgeSettings, simulated_topic
from . import qos
from .base import ERROR, OK, WARN, Health, StackNode
from .bridge_output import COMMAND_TOPIC, BridgeOutput
from .description import robot_of
from .messages import to_seconds, to_status

_GRAPH_PERIOD = 0.05
_LONGEST_FAREWELL = 0.9


class BridgeNode(StackNode[BridgeSettings]):
    """Connects a ``Bridge`` to its topics and services."""

    def __init__(self) -> None:
        super().__init__("bridge", BridgeSettings())
        settings = self.settings
        robot = robot_of(self, settings.robot)
        self._output = BridgeOutput(self, robot.joints, settings)
        replay = bool(self.get_parameter("use_sim_time").value)
        self._bridge = Bridge(robot, settings, self._output, replay)
        for note in self._bridge.follower.notes:
            self.get_logger().warning(note)

        self._angle_topics = {}
        for name in SOURCES:
            angles = self.subscribe(
                JointState, f"{name}/joint_angles", partial(self._on_angles, name)
            )
            self._angle_topics[name] = angles.topic_name
        self.subscribe(JointState, settings.arm_topic("joint_states"), self._on_measured)
        if settings.deadman_button >= 0:
            self.subscribe(Joy, "joy", self._on_joy)
        self.subscribe(Float64MultiArray, "gripper/command", self._on_gripper)
        gripper = settings.arm_topic(f"{settings.gripper_controller}/commands")
        self._gripper = self.create_publisher(Float64MultiArray, gripper, qos.PUBLISH)
        self._states = self.create_publisher(DiagnosticStatus, "bridge/state", qos.LATCHED)
        self._announced: tuple[object, ...] = ()
        self._announce()

        # Requests that wait together are served in this order, so that the safer one wins.
        self.offer("bridge/reset", self._reset)
        self.offer("bridge/engage", self._engage)
        self.offer("bridge/disengage", self._disengage)
        self.offer("bridge/stop", self._stop)
        self.loop.every(TICK, self._tick)
        self.loop.every(_GRAPH_PERIOD, self._watch_graph)

    def health(self) -> Health:
        """Say the state and its reason, and what the arm is waiting for or held back by."""
        bridge, now = self._bridge, time.monotonic()
        state, message = bridge.state(now)
        level = ERROR if bridge.fault else OK
        if bridge.following:
            if obstacle := bridge.follower.obstacle:
                level, message = WARN, f"{message} Held back to avoid a collision of {obstacle}."
        elif state == "stopped":
            level = WARN
        elif (refusal := bridge.refusal(now)) != message:
            level = max(level, WARN if refusal else OK)
            message = f"{message} {refusal or 'Ready: call bridge/engage.'}"
        if not self._output.controller.get_subscription_count():
            level = max(level, WARN)
            message += f" No controller listens on {self._output.controller.topic_name}."
        return Health(level, message, {"state": state, **self._details(now)})

    def apply(self, settings: BridgeSettings) -> None:
        """Take a new source, unless engaged, and a new speed."""
        self._bridge.choose(settings.source, time.monotonic())
        self._bridge.follower.set_speed(settings.speed)

    def close(self) -> None:
        """Bring the arm to rest, which a forward position controller cannot do by itself."""
        start = time.monotonic()
        self._bridge.disengage(start, "The bridge was shut down.")
        while self._bridge.engaged(now := time.monotonic()) and now < start + _LONGEST_FAREWELL:
            self._tick()
            time.sleep(TICK)
        self._tick()

    def _on_angles(self, source: str, message: JointState) -> None:
        now, output = time.monotonic(), self._output
        output.stamp, output.answered = message.header.stamp, False
        self._bridge.on_angles(
            source, to_seconds(output.stamp), message.name, message.position, message.velocity, now
        )
        if output.answered:
            self._send_positions(now)
            self.count(output.stamp)

    def _on_measured(self, message: JointState) -> None:
        stamp = to_seconds(message.header.stamp)
        self._bridge.on_measured(stamp, message.name, message.position, time.monotonic())

    def _on_joy(self, message: Joy) -> None:
        self._bridge.on_deadman(message.buttons, time.monotonic())

    def _on_gripper(self, message: Float64MultiArray) -> None:
        if self._bridge.passes_gripper(message.data, time.monotonic()):
            self._gripper.publish(message)

    def _send_positions(self, now: float) -> None:
        if not self._output.interpolates and (positions := self._bridge.commanded(now)) is not None:
            self._output.send_positions(positions)

    def _tick(self) -> None:
        now = time.monotonic()
        self._send_positions(now)
        self._bridge.tick(now)
        self._announce()

    def _watch_graph(self) -> None:
        self._bridge.on_conflict(self._conflict(), time.monotonic())

    def _conflict(self) -> str:
        ours = [self._output.controller.topic_name, COMMAND_TOPIC]
        if not self.settings.simulated:
            if self.count_publishers(simulated_topic("joint_states")):
                return "A simulation runs in this namespace; its input must not move a real arm."
            ours.append(self._angle_topics[self._bridge.selector.active.name])
        for topic in ours:
            if self.count_publishers(topic) > 1:
                return f"There is a second publisher on {topic} (a killed one counts for 20 s)."
        return ""

    def _engage(self) -> str:
        self._watch_graph()
        self._bridge.engage(time.monotonic())
        return self._answer()

    def _disengage(self) -> str:
        self._bridge.disengage(time.monotonic())
        return self._answer()

    def _stop(self) -> str:
        self._bridge.stop(time.monotonic())
        return self._answer()

    def _reset(self) -> str:
        self._bridge.reset()
        return self._answer()

    def _answer(self) -> str:
        self._announce()
        state, reason = self._bridge.state(time.monotonic())
        return f"{state.capitalize()}. {reason}"

    def _details(self, now: float) -> dict[str, object]:
        return {
            "engaged": self._bridge.engaged(now),
            "source": self.settings.source,
            "active_source": self._bridge.selector.active.name,
            "speed": self.settings.speed,
            "simulated": self.settings.simulated,
        }

    def _announce(self) -> None:
        now = time.monotonic()
        (state, reason), details = self._bridge.state(now), self._details(now)
        if (news := (state, reason, details)) == self._announced:
            return
        if self._bridge.fault and self._announced[1] != reason:
            self.get_logger().warning(f"The arm was stopped. {reason}")
        self._announced = news
        level = ERROR if self._bridge.fault else WARN if state == "stopped" else OK
        self._states.publish(to_status(state, level, reason, details))
        self.report_health()


NODE = BridgeNode
