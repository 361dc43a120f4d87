# A chair with LUCI, in its shared remote mode (lucimobility/luci-ros2-grpc). The manual's recipe converts its joystick
# messages both ways. LUCI fits many chairs, so give your own outlines. The limits are those of the wheelchair preset.
/**/assistant:
  ros__parameters:
    max_speed: 0.8
    max_reverse: 0.3
    max_turn: 0.8
    reaction_time: 0.15

/**/off_switch:
  ros__parameters:
    max_speed: 0.8
    max_turn: 0.8
    stamped: false
    hold_mux: true  # Below 10 Hz the chair keeps engaging its brakes, so zeros must keep coming.
