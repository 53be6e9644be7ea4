"""The streams that the console draws, sampled at its own pace."""

from contextlib import suppress

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState, PointCloud2

from ..console.streams import Streams
from ..errors import InputError
from ..samples import MARKER_FIELDS
from .bridge_output import COMMAND_TOPIC
from .messages import to_marker_frame, to_signals

# Best effort, so that no publisher ever waits for the console.
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# Other nodes may publish their joints on the arm's topic too, such as a gripper's driver.
_FEW = QoSProfile(depth=4, reliability=ReliabilityPolicy.BEST_EFFORT)


class StreamSampler(Node):
    """A hidden node that no loop serves: frames that are never drawn never wake Python."""

    def __init__(self, measured_topic: str) -> None:
        super().__init__("_console_streams", enable_rosout=False, start_parameter_services=False)
        topics = {
            "markers": (PointCloud2, "mocap/markers", _NEWEST),
            "estimated": (PointCloud2, "mocap/markers_estimated", _NEWEST),
            "envelopes": (PointCloud2, "mmg/envelopes", _NEWEST),
            "mocap": (JointState, "mocap/joint_angles", _NEWEST),
            "mmg": (JointState, "mmg/joint_angles", _NEWEST),
            "commanded": (JointState, COMMAND_TOPIC, _NEWEST),
            "measured": (JointState, measured_topic, _FEW),
        }
        self._sampled = {
            stream: self.create_subscription(kind, topic, lambda message: None, profile)
            for stream, (kind, topic, profile) in topics.items()
        }

    def sample(self, streams: Streams, now: float) -> None:
        """Pass on what has come since the last call."""
        for stream, subscription in self._sampled.items():
            names, values = [], []
            for _ in range(subscription.qos_profile.depth):
                taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken and isinstance(state := taken[0], JointState):
                    if len(state.name) == len(state.position):
                        names += state.name
                        values += state.position
                elif taken:
                    # The node that needs a malformed cloud reports it.
                    with suppress(InputError):
                        _put_cloud(streams, stream, taken[0], now)
            if names:
                streams.put_values(stream, names, values, now)


def _put_cloud(streams: Streams, stream: str, cloud: PointCloud2, now: float) -> None:
    if stream == "envelopes":
        block = to_signals(cloud)
        streams.put_values(stream, block.channels, block.values[-1].tolist(), now)
    else:
        streams.put_markers(stream, to_marker_frame(cloud, MARKER_FIELDS).points, now)
