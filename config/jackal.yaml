# Clearpath Jackal. The body is the fenders' outline in jackal/jackal, jackal_description. The speeds are from
# clearpathrobotics/clearpath_common, clearpath_control/config/j100/control.yaml. That file allows 20 m/s², which is
# more than tyres can deliver, so the braking here is a cautious estimate: measure yours.
/**/assistant:
  ros__parameters:
    footprint: "[[0.255, 0.215], [-0.255, 0.215], [-0.255, -0.215], [0.255, -0.215]]"
    max_speed: 2.0
    max_turn: 4.0
    max_accel: 2.0
    max_turn_accel: 4.0

/**/off_switch:
  ros__parameters:
    max_speed: 2.0
    max_turn: 4.0
    stamped: true  # As on Jazzy and later. On Humble, set it to false.
    hold_mux: true
    e_stops: [e_stop, platform/emergency_stop]  # Its own button latches a stop, so releasing it starts nothing.

# Its twist_mux ranks the pad and the RViz marker above cmd_vel. The switch holds the top input, which masks them all.
/**/robot_launch:
  ros__parameters:
    cmd_vel_topic: rc_teleop/cmd_vel
    scan_topic: sensors/lidar2d_0/scan
    odom_topic: platform/odom
