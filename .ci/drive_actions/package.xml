<?xml version="1.0"?>
<package format="3">
  <name>drive_actions</name>
  <version>0.0.0</version>
  <description>An action that drives ahead, for the tests.</description>
  <maintainer email="maintainers@users.noreply.obedienceros.example">Obedienceros maintainers</maintainer>
  <license>Apache-2.0</license>
  <depend>action_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
