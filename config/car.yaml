# An example of a car-like base: a small outdoor rover with base_link at the middle of its rear axle. It is no maker's
# robot, so measure yours. min_turn_radius is the wheelbase over the tangent of the steering lock: here 0.4 m and 30°.
/**/assistant:
  ros__parameters:
    footprint: "[[0.52, 0.22], [-0.12, 0.22], [-0.12, -0.22], [0.52, -0.22]]"
    min_turn_radius: 0.7
    max_speed: 1.0
    max_turn: 1.4
    max_accel: 1.2
    max_turn_accel: 3.0

/**/off_switch:
  ros__parameters:
    max_speed: 1.0
    max_turn: 1.4
