# An action type for the tests in which a stop cancels goals. No wheel provides one.
cmake_minimum_required(VERSION 3.20)
project(drive_actions)
find_package(ament_cmake REQUIRED)
find_package(action_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
# The wheels name the Python headers of the machine that built them.
foreach(package builtin_interfaces service_msgs unique_identifier_msgs action_msgs)
  set_target_properties(${package}::${package}__rosidl_generator_py PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()
rosidl_generate_interfaces(drive_actions action/Drive.action)
ament_package()
