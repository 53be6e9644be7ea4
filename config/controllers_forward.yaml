# ros2_control settings for `bridge.output: position`. This controller neither interpolates nor
# brakes: if the bridge dies, the arm stops abruptly. Prefer controllers_trajectory.yaml.
/**/controller_manager:
  ros__parameters:
    update_rate: 500  # Hz; keep it well above the rate of the bridge's commands.
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    arm_controller:
      type: forward_command_controller/ForwardCommandController

/**/arm_controller:
  ros__parameters:
    # Commands carry no names, so the order must be the chain's, from the base outwards.
    joints:
      - shoulder_flexion
      - shoulder_abduction
      - shoulder_rotation
      - elbow_flexion
      - forearm_pronation
      - wrist_flexion
      - wrist_deviation
    interface_name: position
