# The topics of ros2_control's mecanum_drive_controller. Give your size, as the holonomic preset shows.
/**/assistant:
  ros__parameters:
    holonomic: true

/**/off_switch:
  ros__parameters:
    stamped: true

/**/robot_launch:
  ros__parameters:
    cmd_vel_topic: mecanum_drive_controller/reference
    odom_topic: mecanum_drive_controller/odometry
