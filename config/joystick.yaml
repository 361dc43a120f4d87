# For joy and teleop_twist_joy, whose launch file repeats a held stick at 20 Hz. Buttons are numbered as joy does
# for an Xbox pad: check yours with `ros2 topic echo joy`.
/**/assistant:
  ros__parameters:
    order_timeout: 0.3
    insist_button: 0  # A
    # order_heartbeat: pad/alive  # Only for a driver that sends orders on change: a topic that beats while it lives.

/**/off_switch:
  ros__parameters:
    stop_button: 1  # B
    resume_button: 7  # Start, held for a second
