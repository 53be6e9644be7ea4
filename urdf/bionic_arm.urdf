<?xml version="1.0"?>
<!-- A right arm of a person's size on a stand. X is forward, Y left and Z up. At zero the arm
     hangs with the thumb forward, and each joint's angle is the person's angle of that name. -->
<robot name="bionic_arm">
  <material name="shell"><color rgba="0.88 0.89 0.91 1"/></material>
  <material name="joint"><color rgba="0.10 0.45 0.75 1"/></material>
  <material name="frame"><color rgba="0.24 0.26 0.30 1"/></material>

  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.01" rpy="0 0 0"/>
      <geometry><cylinder radius="0.24" length="0.02"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.07" length="0.06"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.5" rpy="0 0 0"/>
      <geometry><cylinder radius="0.035" length="1.0"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 1" rpy="0 0 0"/>
      <geometry><sphere radius="0.044"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.08 -0.12 1" rpy="0 1.5708 -0.9828"/>
      <geometry><cylinder radius="0.03" length="0.2884"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="shoulder_flexion" type="revolute">
    <parent link="base_link"/>
    <child link="shoulder_pitch_link"/>
    <origin xyz="0.16 -0.24 1"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.3562" upper="4.1888" velocity="5" effort="30"/>
  </joint>
  <link name="shoulder_pitch_link">
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.036" length="0.1"/></geometry>
      <material name="joint"/>
    </visual>
  </link>

  <joint name="shoulder_abduction" type="revolute">
    <parent link="shoulder_pitch_link"/>
    <child link="shoulder_roll_link"/>
    <origin xyz="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-1.5708" upper="3.1416" velocity="5" effort="30"/>
  </joint>
  <link name="shoulder_roll_link">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><sphere radius="0.048"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.036" length="0.08"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="shoulder_rotation" type="revolute">
    <parent link="shoulder_roll_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" velocity="5" effort="30"/>
  </joint>
  <link name="upper_arm_link">
    <visual>
      <origin xyz="0 0 -0.165" rpy="0 0 0"/>
      <geometry><cylinder radius="0.042" length="0.16"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.27" rpy="0 0 0"/>
      <geometry><cylinder radius="0.028" length="0.06"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="elbow_flexion" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="elbow_link"/>
    <origin xyz="0 0 -0.3"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.3491" upper="2.9671" velocity="5" effort="30"/>
  </joint>
  <link name="elbow_link">
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.036" length="0.08"/></geometry>
      <material name="joint"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.04" rpy="0 0 0"/>
      <geometry><cylinder radius="0.026" length="0.06"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="forearm_pronation" type="revolute">
    <parent link="elbow_link"/>
    <child link="forearm_link"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.1416" upper="3.1416" velocity="5" effort="8"/>
  </joint>
  <link name="forearm_link">
    <visual>
      <origin xyz="0 0 -0.115" rpy="0 0 0"/>
      <geometry><cylinder radius="0.035" length="0.11"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.2" rpy="0 0 0"/>
      <geometry><cylinder radius="0.028" length="0.06"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.24" rpy="0 0 0"/>
      <geometry><cylinder radius="0.018" length="0.03"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="wrist_flexion" type="revolute">
    <parent link="forearm_link"/>
    <child link="wrist_link"/>
    <origin xyz="0 0 -0.26"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.9199" upper="1.9199" velocity="5" effort="8"/>
  </joint>
  <link name="wrist_link">
    <visual>
      <origin xyz="0 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.02" length="0.06"/></geometry>
      <material name="joint"/>
    </visual>
  </link>

  <joint name="wrist_deviation" type="revolute">
    <parent link="wrist_link"/>
    <child link="hand_link"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-1.4835" upper="1.4835" velocity="5" effort="8"/>
  </joint>
  <link name="hand_link">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><sphere radius="0.024"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.055" rpy="0 0 0"/>
      <geometry><box size="0.07 0.024 0.07"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.027 0 -0.121" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.062"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.009 0 -0.125" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.07"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.009 0 -0.122" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.064"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.027 0 -0.115" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0075" length="0.05"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.047 0.004 -0.062" rpy="0 -0.55 0"/>
      <geometry><cylinder radius="0.009" length="0.06"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="tool0_joint" type="fixed">
    <parent link="hand_link"/>
    <child link="tool0"/>
    <origin xyz="0 0 -0.14"/>
  </joint>
  <link name="tool0"/>
</robot>
