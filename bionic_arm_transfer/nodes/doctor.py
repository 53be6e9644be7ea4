"""The part of the set-up check that needs ROS: the arm's controller, and pose topics."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.exceptions import InvalidServiceNameException
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import DurabilityPolicy, LivelinessPolicy, QoSProfile
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from ..control.urdf import load_robot
from ..errors import InputError
from ..settings.bridge import BridgeSettings
from ..settings.config import Config
from ..workflows.doctor import Finding
from ..workflows.doctor_poses import LISTEN_SECONDS, Heard, check_poses
from . import qos
from .mocap_source_topics import published_pose_topics, subscribe_to_pose, to_pose
from .probe import Probe

# Seconds that DDS gets to find a peer.
_DISCOVERY = 3.0
_SUBJECT = "Controller"
_FOR_EVER = 10**18
# By bridge.output: the end of the controller's topic, and its type.
_OUTPUTS = {
    "trajectory": ("/joint_trajectory", "trajectory_msgs/msg/JointTrajectory"),
    "position": ("/commands", "std_msgs/msg/Float64MultiArray"),
}
# The newer and the older name of one parameter of joint_trajectory_controller.
_FROM_LAST_COMMAND = ("interpolate_from_desired_state", "open_loop_control")
# Nodes of ours that listen to commands and move nothing.
_ONLOOKERS = ("recorder", "console")


class SetUpProbe(Probe):
    """Only listens and reads parameters: it publishes no command."""

    def describe_ros(self) -> Finding:
        """Say which ROS this is, and in which domain it looks for peers."""
        release = os.environ.get("ROS_DISTRO", "ROS 2")
        middleware, domain = get_rmw_implementation_identifier(), self.context.get_domain_id()
        return Finding("ok", "ROS", f"Found {release} with {middleware}, in domain {domain}.")

    def check_pose_topics(self, config: Config) -> Iterator[Finding]:
        """Listen to every pose topic, and judge the configured ones."""
        names = config.mocap_source.names
        names = {role: self._resolve(name) if name else "" for role, name in names.items()}
        self._await(lambda: set(names.values()) <= {"", *published_pose_topics(self)})
        heard: dict[str, Heard] = {topic: [] for topic in published_pose_topics(self)}
        for topic, poses in heard.items():
            subscribe_to_pose(self, topic, _collector(poses))
        if heard and self._await(lambda: any(heard.values())):
            self._await(lambda: False, LISTEN_SECONDS)
            yield from check_poses(heard, names, config)
        elif heard:
            advice = "Activate the driver, and start streaming in the capture software."
            yield Finding("fault", "Markers", f"Silent pose topics: {', '.join(heard)}. {advice}")
        else:
            advice = "Start the driver, with the same ROS_DOMAIN_ID and on the same subnet."
            yield Finding("fault", "Markers", f"Nobody publishes a PoseStamped topic. {advice}")

    def check_arm(self, settings: BridgeSettings) -> Iterator[Finding]:
        """Check that a controller would take the bridge's commands, and that the arm reports."""
        joints = self._joints(settings)
        states = self.collect(JointState, "joint_states")
        topic = self._resolve(settings.controller + _OUTPUTS[settings.output][0])
        # DDS finds a subscription before it finds out whose it is.
        self._await(lambda: (found := self._listeners(topic)) and all(map(_is_named, found)))
        if not (listeners := self._listeners(topic)):
            yield self._report_absence(topic)
        for listener in listeners:
            yield from self._check_listener(listener, topic, settings.output, joints)
        rivals = [info.node_name for info in self.get_publishers_info_by_topic(topic)]
        if rivals := [name for name in rivals if name != "bridge"]:
            text = f"{', '.join(rivals)} also publishes on {topic}. Stop it before you engage."
            yield Finding("fault", _SUBJECT, text)
        yield self._check_states(states, joints, settings.arm_timeout)

    def _joints(self, settings: BridgeSettings) -> Sequence[str]:
        if not (topic := settings.robot.topic):
            return load_robot(settings.robot).joints
        descriptions = self.collect(String, self._resolve(topic), qos.LATCHED)
        if not self._await(lambda: descriptions):
            raise InputError(f"No robot description on {topic}. Start robot_state_publisher.")
        return load_robot(settings.robot, descriptions[0].data).joints

    def _listeners(self, topic: str) -> list[Any]:
        listeners = self.get_subscriptions_info_by_topic(topic)
        return [info for info in listeners if info.node_name not in _ONLOOKERS]

    def _report_absence(self, topic: str) -> Finding:
        others = {
            name.removesuffix(end): output
            for name, kinds in self.get_topic_names_and_types()
            for output, (end, kind) in _OUTPUTS.items()
            if name.endswith(end) and kind in kinds and self._listeners(name)
            if "/sim/" not in name and "gripper" not in name
        }
        text = f"Nothing listens on {topic}."
        if not others:
            advice = "Start the controller, with the same ROS_DOMAIN_ID and on the same subnet."
            return Finding("fault", _SUBJECT, f"{text} {advice}")
        text += f" Set bridge.controller and bridge.output; there is: {', '.join(others)}."
        (name, output), *more = others.items()
        changes = {} if more else {"bridge.controller": name, "bridge.output": output}
        return Finding("fault", _SUBJECT, text, changes)

    def _check_listener(
        self, listener: Any, topic: str, output: str, joints: Sequence[str]
    ) -> Iterator[Finding]:
        node = f"{listener.node_namespace.rstrip('/')}/{listener.node_name}"
        if listener.topic_type != (kind := _OUTPUTS[output][1]):
            text = f"{node} takes {listener.topic_type} on {topic}, and the bridge sends {kind}."
            yield Finding("fault", _SUBJECT, f"{text} Check bridge.controller and bridge.output.")
            return
        if demands := _unmet_demands(listener.qos_profile):
            text = f"The QoS of {node} does not match: it asks for {' and '.join(demands)}."
            yield Finding("fault", _SUBJECT, f"{text} Give it the default QoS.")
            return
        yield Finding("ok", _SUBJECT, f"{node} listens on {topic}, with matching QoS.")
        theirs = self._parameter(node, "joints")
        # A forward controller's commands carry no names.
        arrange = list if output == "position" else sorted
        if not isinstance(theirs, list):
            yield Finding("note", _SUBJECT, f"{node} does not say which joints it has.")
        elif arrange(theirs) != arrange(joints):
            order = ", in this order" if output == "position" else ""
            yield Finding(
                "fault",
                _SUBJECT,
                f"{node} has the joints {', '.join(map(str, theirs))}, and the bridge sends "
                f"{', '.join(joints)}{order}. Change its 'joints', or bridge.robot.",
            )
        else:
            yield Finding("ok", _SUBJECT, "Its joints are the robot's.")
            choices = {name: self._parameter(node, name) for name in _FROM_LAST_COMMAND}
            known = [name for name, value in choices.items() if value is not None]
            if known and not any(choices.values()):
                text = "It starts each command from the measured position, so the arm will stutter."
                yield Finding("fault", _SUBJECT, f"{text} Set its '{known[0]}' to true.")

    def _check_states(self, states: list[Any], joints: Sequence[str], timeout: float) -> Finding:
        subject, topic = "Arm", self._resolve("joint_states")
        if not self._await(lambda: states, _DISCOVERY / 2):
            return Finding("fault", subject, f"Nothing on {topic}. Start joint_state_broadcaster.")
        states.clear()
        self._await(lambda: False, seconds := 5 * timeout)
        rate = sum(set(joints) <= set(state.name) for state in states) / seconds
        reported = {name for state in states for name in state.name}
        if reported and (absent := [joint for joint in joints if joint not in reported]):
            text = f"{topic} lacks {', '.join(absent)}; it has {', '.join(sorted(reported))}."
            return Finding("fault", subject, f"{text} Give this arm's URDF as bridge.robot.")
        text = f"{topic} has all the joints at {rate:.0f} Hz."
        if rate * timeout < 1.5:
            return Finding("fault", subject, f"{text} The bridge needs {2 / timeout:.0f} Hz.")
        return Finding("ok", subject, text)

    def _parameter(self, node: str, name: str) -> Any:
        # One at a time: a C++ node answers nothing if any of the names is unknown to it.
        service, request = f"{node}/get_parameters", GetParameters.Request(names=[name])
        with suppress(TimeoutError, InvalidServiceNameException):
            for value in self._request(GetParameters, service, request, _DISCOVERY / 2).values:
                return parameter_value_to_python(value)
        return None

    def _resolve(self, topic: str) -> str:
        return topic if topic.startswith("/") else f"{self.get_namespace().rstrip('/')}/{topic}"

    def _await(self, condition: Callable[[], Any], seconds: float = _DISCOVERY) -> Any:
        """Receive until the condition holds or the time is up, and return its last value."""
        with suppress(TimeoutError):
            self.wait_for(condition, seconds)
        return condition()


def _is_named(endpoint: Any) -> bool:
    return endpoint.node_name != "_NODE_NAME_UNKNOWN_"


def _unmet_demands(profile: QoSProfile) -> list[str]:
    """Return what a subscriber asks for that a reliable, volatile publisher does not offer."""
    # rclpy's qos_check_compatible takes the "infinite" of a discovered profile for a deadline.
    deadline, lease = (
        0 < span.nanoseconds < _FOR_EVER
        for span in (profile.deadline, profile.liveliness_lease_duration)
    )
    demands = {
        "transient local durability": profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
        "a deadline": deadline,
        "liveliness": lease or profile.liveliness == LivelinessPolicy.MANUAL_BY_TOPIC,
    }
    return [demand for demand, made in demands.items() if made]


def _collector(poses: Heard) -> Callable[[Any], None]:
    return lambda message: poses.append((time.monotonic(), to_pose(message)))
