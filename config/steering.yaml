# The topics of ros2_control's ackermann_steering_controller (steering_controllers_library). The bicycle and tricycle
# controllers differ only in their names. Give your size and min_turn_radius, as the car preset shows.
/**/off_switch:
  ros__parameters:
    stamped: true  # On Humble, set the controller's use_stamped_vel to true.

/**/robot_launch:
  ros__parameters:
    cmd_vel_topic: ackermann_steering_controller/reference
    odom_topic: ackermann_steering_controller/odometry
