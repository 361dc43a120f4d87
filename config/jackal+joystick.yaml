# The Jackal's own pad, a DualShock 4, on which the joystick preset's buttons to insist and stop are cross and circle.
/**/robot_launch:
  ros__parameters:
    cmd_vel_teleop_topic: joy_teleop/cmd_vel
    joy_topic: joy_teleop/joy

/**/off_switch:
  ros__parameters:
    resume_button: 9  # Options
