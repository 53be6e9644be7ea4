"""The processes of the two graphs that the live chain is compared with.

``python -m benchmarks.chain_peers STAGE ARGUMENT --ros-args ...`` runs one of them.
"""

import socket
import sys
import time
from array import array
from typing import Any

import numpy as np
import rclpy
from sensor_msgs.msg import JointState, PointCloud2, PointField

from bionic_arm_transfer.devices.vrpn_protocol import COOKIE
from bionic_arm_transfer.names import JOINTS, ROLES
from bionic_arm_transfer.nodes import qos
from bionic_arm_transfer.nodes.messages import to_stamp
from bionic_arm_transfer.nodes.transport import over_udp
from bionic_arm_transfer.samples import FILTERED_FIELDS, MARKER_FIELDS, AngleSample, MarkerFrame


def _cloud(names: tuple[str, ...]) -> PointCloud2:
    fields = [PointField(name=name, datatype=PointField.FLOAT32, count=1) for name in names]
    return PointCloud2(fields=fields, data=array("B", bytes(4 * len(names) * len(ROLES))))


def relay(stage: int, port: int) -> None:
    """Pass a stamp along the chain's hops in messages of its types, and compute nothing."""
    state = JointState(name=JOINTS, position=[0.0] * len(JOINTS), velocity=[0.0] * len(JOINTS))
    hops = [
        ("mocap/markers", _cloud(MARKER_FIELDS)),
        ("mocap/markers_filtered", _cloud(FILTERED_FIELDS)),
        ("mocap/joint_angles", state),
        ("bridge/command", state),
    ]
    node = rclpy.create_node(f"relay_{stage}")
    topic, message = hops[stage]
    publisher = node.create_publisher(type(message), topic, qos.PUBLISH)

    def send(stamp: Any) -> None:
        message.header.stamp = stamp
        publisher.publish(message)

    if stage == 0:
        with socket.create_connection(("127.0.0.1", port)) as stream:
            stream.sendall(COOKIE)
            while stream.recv(65536):
                send(to_stamp(time.time()))
    else:
        topic, taken = hops[stage - 1]
        node.create_subscription(type(taken), topic, lambda m: send(m.header.stamp), qos.SUBSCRIBE)
        rclpy.spin(node)


class StockFilter:
    """One filterpy filter for each of the paper's seven markers."""

    def __init__(self) -> None:
        from filterpy.common import kinematic_kf

        self._filters = [kinematic_kf(3, 1, dt=0.01, dim_z=3, order_by_dim=False) for _ in range(7)]
        for kalman in self._filters:
            kalman.H, kalman.R = np.eye(3, 6), 1e-3 * np.eye(3)

    def step(self, frame: MarkerFrame) -> MarkerFrame:
        """Filter one frame."""
        points = np.full((len(ROLES), len(FILTERED_FIELDS)), np.nan, np.float32)
        for row, kalman in enumerate(self._filters):
            kalman.predict()
            kalman.update(frame.points[row])
            points[row] = (*kalman.x[:, 0], 1)
        return MarkerFrame(frame.time, points)


class StockForest:
    """A scikit-learn forest from seven markers to seven angles."""

    status = "Following by a scikit-learn forest."

    def __init__(self, examples: str) -> None:
        from sklearn.ensemble import RandomForestRegressor

        stored = np.load(examples)
        features = stored["points"][:, :7].reshape(-1, 21)
        self._forest = RandomForestRegressor(int(stored["trees"]), max_depth=20, max_features=0.5)
        self._forest.fit(features, stored["angles"])

    def step(self, frame: MarkerFrame) -> AngleSample:
        """Estimate one frame."""
        angles = self._forest.predict(frame.points[:7, :3].reshape(1, -1))[0]
        return AngleSample(frame.time, angles, np.zeros(7), np.ones(7))


def stock(stage: str, examples: str) -> None:
    """Run one of our own nodes with a stock library in place of its stage."""
    from bionic_arm_transfer.nodes.angles import AnglesNode
    from bionic_arm_transfer.nodes.marker_filter import MarkerFilterNode

    node: Any
    if stage == "marker_filter":
        node = MarkerFilterNode()
        node._filter = StockFilter()
    else:
        node = AnglesNode()
        node._estimator = StockForest(examples)
    while True:
        node.loop.spin_once()


if __name__ == "__main__":
    with over_udp():
        rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
        stage, argument = sys.argv[1:3]
        if stage.isdigit():
            relay(int(stage), int(argument))
        else:
            stock(stage, argument)
