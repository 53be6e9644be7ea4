<?xml version="1.0"?>
<!-- The shipped arm on ros2_control's mock hardware. For real motors, replace the plugin. -->
<robot name="bionic_arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="bionic_arm.urdf"/>

  <xacro:macro name="position_joint" params="name">
    <joint name="${name}">
      <command_interface name="position"/>
      <state_interface name="position">
        <param name="initial_value">0.0</param>
      </state_interface>
      <state_interface name="velocity"/>
    </joint>
  </xacro:macro>

  <ros2_control name="bionic_arm" type="system">
    <hardware>
      <plugin>mock_components/GenericSystem</plugin>
      <param name="calculate_dynamics">true</param>
    </hardware>
    <xacro:position_joint name="shoulder_flexion"/>
    <xacro:position_joint name="shoulder_abduction"/>
    <xacro:position_joint name="shoulder_rotation"/>
    <xacro:position_joint name="elbow_flexion"/>
    <xacro:position_joint name="forearm_pronation"/>
    <xacro:position_joint name="wrist_flexion"/>
    <xacro:position_joint name="wrist_deviation"/>
  </ros2_control>
</robot>
