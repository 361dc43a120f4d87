# A WHILL Model CR2, with base_link on the rear axle. The body is from whill-labs/ros2_whill, modelc.urdf: 0.133 m
# behind the axle, 0.745 m to the front of the footrest, and 0.54 m wide. To that are added 0.1 m at each end, for
# feet and the seat's back, and 0.03 m a side for elbows. Measure your own chair with its rider in it.
# The limits are those of the wheelchair preset, and not the maker's.
/**/assistant:
  ros__parameters:
    footprint: "[[0.845, 0.3], [-0.235, 0.3], [-0.235, -0.3], [0.845, -0.3]]"
    max_speed: 0.8
    max_reverse: 0.3
    max_turn: 0.8
    reaction_time: 0.15

/**/off_switch:
  ros__parameters:
    max_speed: 0.8
    max_turn: 0.8
    stamped: false
    hold_mux: true  # Each command takes the chair from its own stick, and lasts 0.2 s, so zeros must keep coming.
    rival_topics: [/whill/controller/joy]

# From whill_driver/src/whill_node.cpp. The driver publishes no odometry.
/**/robot_launch:
  ros__parameters:
    cmd_vel_topic: /whill/controller/cmd_vel
