<?xml version="1.0"?>
<package format="3">
  <name>bionic_arm_transfer</name>
  <version>0.1.0</version>
  <description>Make a 7-joint robot arm follow a person's arm.</description>
  <maintainer email="maintainers@example.org">The bionic_arm_transfer maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
