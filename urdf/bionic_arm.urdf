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
      <geometry><cylinder radius="0.3" length="0.02"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.06"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.375" rpy="0 0 0"/>
      <geometry><cylinder radius="0.033" length="0.75"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.75" rpy="0 0 0"/>
      <geometry><sphere radius="0.035"/></geometry>
      <material name="joint"/>
    </visual>
    <visual>
      <origin xyz="0.14 -0.12 0.875" rpy="0 0.9751 -0.7086"/>
      <geometry><cylinder radius="0.028" length="0.4455"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="shoulder_flexion" type="revolute">
    <parent link="base_link"/>
    <child link="shoulder_pitch_link"/>
    <origin xyz="0.28 -0.24 1"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.3562" upper="4.1888" velocity="5" effort="30"/>
  </joint>
  <link name="shoulder_pitch_link">
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.027" length="0.072"/></geometry>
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
      <geometry><sphere radius="0.036"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.045" rpy="0 0 0"/>
      <geometry><cylinder radius="0.027" length="0.07"/></geometry>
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
      <origin xyz="0 0 -0.155" rpy="0 0 0"/>
      <geometry><cylinder radius="0.035" length="0.16"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.26" rpy="0 0 0"/>
      <geometry><cylinder radius="0.024" length="0.06"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="elbow_flexion" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="elbow_link"/>
    <origin xyz="0 0 -0.29"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.3491" upper="2.9671" velocity="5" effort="30"/>
  </joint>
  <link name="elbow_link">
    <visual>
      <origin xyz="0 0 0" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.029" length="0.06"/></geometry>
      <material name="joint"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.04" rpy="0 0 0"/>
      <geometry><cylinder radius="0.022" length="0.07"/></geometry>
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
      <origin xyz="0 0 -0.13" rpy="0 0 0"/>
      <geometry><cylinder radius="0.03" length="0.13"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.235" rpy="0 0 0"/>
      <geometry><cylinder radius="0.024" length="0.08"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.3" rpy="0 0 0"/>
      <geometry><cylinder radius="0.016" length="0.05"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="wrist_flexion" type="revolute">
    <parent link="forearm_link"/>
    <child link="wrist_link"/>
    <origin xyz="0 0 -0.33"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.3562" upper="2.3562" velocity="5" effort="8"/>
  </joint>
  <link name="wrist_link">
    <visual>
      <origin xyz="0 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.017" length="0.05"/></geometry>
      <material name="joint"/>
    </visual>
  </link>

  <joint name="wrist_deviation" type="revolute">
    <parent link="wrist_link"/>
    <child link="hand_link"/>
    <origin xyz="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.3562" upper="2.3562" velocity="5" effort="8"/>
  </joint>
  <link name="hand_link">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry><sphere radius="0.02"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0 -0.043" rpy="0 0 0"/>
      <geometry><box size="0.052 0.02 0.054"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.02 0 -0.091" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0058" length="0.042"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.0067 0 -0.095" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0058" length="0.05"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.0067 0 -0.093" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0058" length="0.046"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="-0.02 0 -0.088" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0058" length="0.036"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.028 0.012 -0.052" rpy="0.3 -0.3 0"/>
      <geometry><cylinder radius="0.0065" length="0.04"/></geometry>
      <material name="frame"/>
    </visual>
  </link>

  <joint name="tool0_joint" type="fixed">
    <parent link="hand_link"/>
    <child link="tool0"/>
    <origin xyz="0 0 -0.095"/>
  </joint>
  <link name="tool0"/>
</robot>
