# ros2_control settings for the bridge's default output. For another arm, change the joints.
/**/controller_manager:
  ros__parameters:
    update_rate: 500  # Hz; keep it well above the rate of the bridge's commands.
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    arm_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/arm_controller:
  ros__parameters:
    joints:
      - shoulder_flexion
      - shoulder_abduction
      - shoulder_rotation
      - elbow_flexion
      - forearm_pronation
      - wrist_flexion
      - wrist_deviation
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    interpolation_method: splines
    # Start each trajectory from the last command. From the measured state, a lagging joint would
    # be pulled back by every message. Humble knows the first name, Kilted the second, Jazzy both.
    open_loop_control: true
    interpolate_from_desired_state: true
    allow_partial_joints_goal: false
    allow_nonzero_velocity_at_trajectory_end: false
