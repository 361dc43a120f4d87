# The TurtleBot 4's own pad. Its bring-up gives A to the menu, whose first entry is Dock, and B to the base's own
# e-stop, so these are buttons that it leaves free (turtlebot/turtlebot4_robot, turtlebot4_bringup/config).
/**/assistant:
  ros__parameters:
    insist_button: 12  # Press the right stick

/**/off_switch:
  ros__parameters:
    stop_button: 2  # Y
    resume_button: 9  # Options
