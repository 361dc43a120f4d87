<?xml version="1.0"?>
<!-- A seven-joint arm with a reach of about a metre. With every joint at zero it stands upright. -->
<robot name="test_arm">
  <link name="base_link"/>
  <link name="shoulder_pan_link"/>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/> <child link="shoulder_pan_link"/> <origin xyz="0 0 0.15"/> <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="2.5" effort="50"/>
  </joint>
  <link name="shoulder_lift_link"/>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder_pan_link"/> <child link="shoulder_lift_link"/> <origin xyz="0 0 0.1"/> <axis xyz="0 1 0"/>
    <limit lower="-2.0" upper="2.0" velocity="2.5" effort="50"/>
  </joint>
  <link name="upper_arm_roll_link"/>
  <joint name="upper_arm_roll" type="revolute">
    <parent link="shoulder_lift_link"/> <child link="upper_arm_roll_link"/> <origin xyz="0 0 0.2"/> <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="2.5" effort="50"/>
  </joint>
  <link name="elbow_link"/>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm_roll_link"/> <child link="elbow_link"/> <origin xyz="0 0 0.22"/> <axis xyz="0 1 0"/>
    <limit lower="-2.7" upper="2.7" velocity="2.5" effort="50"/>
  </joint>
  <link name="forearm_roll_link"/>
  <joint name="forearm_roll" type="revolute">
    <parent link="elbow_link"/> <child link="forearm_roll_link"/> <origin xyz="0 0 0.2"/> <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" velocity="2.5" effort="50"/>
  </joint>
  <link name="wrist_pitch_link"/>
  <joint name="wrist_pitch" type="revolute">
    <parent link="forearm_roll_link"/> <child link="wrist_pitch_link"/> <origin xyz="0 0 0.2"/> <axis xyz="0 1 0"/>
    <limit lower="-2.2" upper="2.2" velocity="2.5" effort="50"/>
  </joint>
  <link name="wrist_roll_link"/>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_pitch_link"/> <child link="wrist_roll_link"/> <origin xyz="0 0 0.06"/> <axis xyz="0 0 1"/>
    <limit lower="-3.0" upper="3.0" velocity="2.5" effort="50"/>
  </joint>
  <link name="tool0"/>
  <joint name="flange" type="fixed">
    <parent link="wrist_roll_link"/> <child link="tool0"/> <origin xyz="0 0 0.1"/>
  </joint>
</robot>
