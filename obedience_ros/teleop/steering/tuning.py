"""The tuned constants of steering.

Speeds and turns are shares of the robot's limits, and lengths are in body widths, unless a unit is given.
"""

# Reading the orders
AVERAGES = (0.15, 0.4, 1.0, 1.5)
"""Seconds over which the orders and the measured turn are averaged. The names of stored weights depend on these."""
HELD, HELD_WITHIN = 1.3, 0.05
"""A turn is held once it has stayed within this much of one value for so many seconds. By then, an order that has
not changed at all is no new evidence."""
SLOW = 0.33
"""An order whose speed and turn are both under this, on average over a second, is deliberate."""
SHAKY_HERTZ, HAND_MEMORY = 1.5, 20.0
"""An order that swings faster than this, on average over so many seconds of driving, has a tremor."""
ROUND = 0.2
"""Seconds between rounds of learning, whatever the rate of messages. The correction is renewed twice as often."""
MEMORY = 2000
"""Rounds after which old evidence has faded to 1/e: about seven minutes of driving."""

# Steadying
LONG_HINDSIGHT, SHORT_HINDSIGHT, ROUGH = 1.2, 0.55, 0.25
"""A round is labelled with the mean order of the half second that ends so many seconds later. A smooth hand's errors,
such as a slow link's, take long to show. Those of a hand that shakes by `ROUGH` pass at once."""
EASED = 1.7
"""By then the robot has begun a turn and the operator has eased off it, so the label's turn is multiplied by this."""
LABEL_VARIANCE, WEIGHT_VARIANCE = 0.25, 0.5
"""Of a label about its prediction, and of each weight's prior."""
FADE = 3.0
"""Seconds in which steadying fades out, once a turn is held or steadying is vetoed."""
LAG = 0.05
"""The time constant, in seconds, of the filters that keep a helped command smooth."""

# The paths
FIRST_LEG, LENGTH, LOOKAHEAD = 0.7, 1.4, 1.3
"""A path makes its first turn over `FIRST_LEG`. It is `LENGTH` long, plus `LOOKAHEAD` seconds at the ordered speed."""
FIRST_ANGLE, SECOND_ANGLE = 1.1, 1.4
"""The most that a path turns, in radians, on its first leg and after it."""
COMFORT = 0.085
"""The gap beyond which more room is worth nothing. If it were large, the robot would hug glass and kerbs."""
TOUCH_COST, DISCOUNT = 12.0, 0.75
"""A touch on the first stretch of a path divides its prior by exp(`TOUCH_COST`). On each later stretch, the cost is
`DISCOUNT` times that on the one before."""

# The posterior
NOISES = tuple(0.16 * 1.7**level for level in range(4))
"""The standard deviations that an operator's turn may have about the one that they want: the paper's β. The first is
that of a skilled operator, since nobody drives exactly along these paths."""
BIAS = 0.1
"""How much wider that spread is on one side, for an operator who keeps erring to that side."""
NOISE_PRIOR, BIAS_PRIOR = 2, 2.5
"""The log-odds against each next noise, and against a bias."""
CERTAINTY = 8.0
"""The most log-odds that evidence may pile up against a hypothesis, so that a change in the operator still shows."""
ROUND_WEIGHT = 0.8
"""The weight of one round's evidence, since rounds this close together share their noise."""
OTHER_PURPOSE = 0.006
"""The prior odds that the operator wants none of the clear paths."""
LEARNING_COMFORT, LEARNING_COST, LEARNING_DISCOUNT = 0.02, 7.0, 0.1
"""`COMFORT`, `TOUCH_COST` and `DISCOUNT` for judging an order. Only a touch that is near and real counts against the
operator."""
ACTIVITY = 2.5
"""The noise in an order is at most `HELD_WITHIN` plus this many times the recent spread of the stick's turn."""
STEADIED_NOISE = 0.65
"""The share of an operator's noise that is left in a turn once it has been steadied."""
PERSISTENCE = 0.72
"""The share of an error in the turn that is still there when the correction is next renewed."""
TRIM = 0.35
"""The largest correction. For the same reason, only turns this near the likeliest are averaged: help trims the way
that the operator has chosen, and halfway between passing left and passing right is the obstacle."""

# The detector
CHECK, EXPLAINED = 5, 0.1
"""The rounds in one check; and the least chance of a clear path, given the order, with which a round is explained."""
BURN_IN, CHECKS_KEPT, TOLERANCE, RECOVERY = 8, 30, 0.6, 0.4
"""The arguments of `Detector`."""
STOP_CHECKS, COUNTER_CHECKS = 10, 3
"""The checks that a veto fails: by a stop or `insist`, and by counter-steering, which is more often a slip."""

# Vetoes
OPPOSED, VETO_AFTER = 0.2, 0.49
"""A turn of this size vetoes a correction that has cancelled half of it for so many seconds."""

# Room to turn
STANDOFF = 0.12
"""Metres beyond the margin at which early braking aims to end."""
GENTLE_BRAKING, FINAL_APPROACH = 0.4, 0.1
"""The share of `max_accel` at which it brakes, and the speed at which the standoff is then crossed."""
