"""Print the person's elbow angle. Run it beside `bionic-arm demo`."""

import rclpy
from sensor_msgs.msg import JointState


def show(state: JointState) -> None:
    """Print one frame's angle."""
    print(f"elbow: {state.position[state.name.index('elbow_flexion')]:.3f} rad", flush=True)


rclpy.init()
node = rclpy.create_node("elbow_listener")
node.create_subscription(JointState, "mocap/joint_angles", show, 10)
rclpy.spin(node)
