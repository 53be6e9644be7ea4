# An example of another maker's arm: a Franka Panda on a table, driven through ros2_control.
# Add the mocap_source section of teleop.yaml. See docs/robots.md.
version: 1

bridge:
  controller: panda_arm_controller
  robot:
    topic: robot_description  # Or `urdf: panda.urdf`, which `simulate` needs.
    base: panda_link0
    tip: panda_link8
    limits:                   # URDF has no place for accelerations: take them from the data sheet.
      panda_joint2: {acceleration: 7.5}
  retargeting:
    mounting: table
    joints:                   # By the person's joints.
      wrist_deviation: {gain: 0.5}
  collision:
    radii: {base: 0.09, upper_arm: 0.08, forearm: 0.07, hand: 0.06, tool: 0.05}
    tool_length: 0.1          # The gripper.
    table: 0.0
    boxes:                    # In the base frame.
      operator: {center: [-0.9, 0.0, 0.5], size: [0.8, 2.0, 2.0]}
