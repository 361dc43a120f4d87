# An example of a base that moves sideways, on mecanum or omni wheels, with base_link at its middle. It is no maker's
# robot, so measure yours. Such wheels slip easily, so the braking here is gentle.
/**/assistant:
  ros__parameters:
    footprint: "[[0.3, 0.24], [-0.3, 0.24], [-0.3, -0.24], [0.3, -0.24]]"
    holonomic: true
    max_speed: 0.8
    max_turn: 1.5
    max_accel: 1.0
    max_turn_accel: 3.0

/**/off_switch:
  ros__parameters:
    max_speed: 0.8
    max_turn: 1.5
