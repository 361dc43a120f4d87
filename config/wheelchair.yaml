# Cautious indoor limits for any powered wheelchair. It has no size: give your chair's outlines, measured with its rider
# in it, in your own file. The braking is left at its low default, for obedience calibrate to raise.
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
