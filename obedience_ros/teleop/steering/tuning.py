"""Every tuned constant of steering. Speeds and turns are shares of the limits, and sizes are in body widths."""

# Reading the orders
AVERAGES = (0.15, 0.4, 1.0)
"""Seconds over which orders and motion are averaged. The weights' names depend on these."""
SUSTAIN = 1.5
"""Seconds after which a turn counts as sustained."""
HELD, HELD_WITHIN = 1.3, 0.05
"""An order is held once it has stayed within this much of one value for so many seconds."""
FADE = 3.0
"""Seconds in which steadying then fades out."""
SLOW, STRAIGHT = 0.35, 0.3
"""A steadied order below both this speed and this turn is deliberate."""
SPEED_LAG, TURN_LAG = 0.1, 0.06
"""Time constants in seconds of two filters in series. Two, so that the acceleration is continuous as well."""

# Learning
TURN_UNIT, SPEED_UNIT = 5.0, 20.0
"""An option that is x from the order loses unit·x²/2."""
ROUND = 0.2
"""Seconds between rounds, whatever the rate of messages."""
LONG_HINDSIGHT, SHORT_HINDSIGHT, ROUGH = 1.05, 0.55, 0.33
"""A round is labelled with the mean order of the half second that ends this much later. A smooth hand's errors,
such as a slow link's, take long to show. Those of a hand that shakes by `ROUGH` pass at once."""
FADED = 1.4
"""By then the robot has begun a turn and the operator has eased off it, so the label's turn is scaled back up."""
STALE = 1.5
"""An order that has not changed for this many seconds is no new evidence."""
ROUND_WEIGHT = 0.5
"""Rounds this close together share their noise."""
MEMORY = 3000
"""Rounds after which the weights have forgotten: ten minutes of driving."""

# The detector
CHECK = 5
"""Rounds in one check."""
CHECK_SLACK = 0.3
"""The log-probability by which the model may trail on a round, since a tie is no sign of a missing feature."""
BURN_IN, CHECKS_KEPT, TOLERANCE, RECOVERY = 8, 30, 0.7, 0.5
"""The arguments of `Detector`."""
VETO_CHECKS, SLIP_VETO_CHECKS = 11, 2
"""The checks that a veto fails. Counter-steering into an obstacle, or between two, is more often a slip."""

# Earning help
SWING = 0.05
"""An order swings when it crosses its shortest average by this much."""
SHAKY_ABOVE, STEADY_BELOW, HAND_MEMORY = 1.5, 1.0, 20.0
"""Steadying starts and ends at these rates of swinging, in Hz, over so many seconds of driving."""
OVERSHOOTS_ABOVE, SETTLED_BELOW, FORESIGHT_MEMORY, MAX_SURPRISE = 0.7, 0.3, 60, 4.0
"""It also starts and ends at these values of `Overshoot.foresight`: a mean over so many rounds, each of which counts
for at most so much. A skilled driver in dense clutter stays under the first."""
UNAIDED_COURSE, AIDED_COURSE = 0.15, 0.35
"""An order is a near miss if the guard would not let it stand for this many seconds. The test looks farther for an
uneven hand, and while the operator is helped, since help keeps them farther from everything."""
ROOMY = 0.3
"""An order whose path is less crowded than this is no near miss, so the guard need not be asked."""
MOVING, MISS_GAP = 0.15, 1.5
"""Near misses count only above this measured speed, and at most one in so many seconds."""
MISS, UNEVEN_MISS, SHAKY_MISS, LEAK = 0.18, 0.35, 0.6, 0.0008
"""Need is a CUSUM: it falls in each round, and rises for each near miss. It rises more for an uneven hand or a switch,
and most for one that has earned steadying."""
SMOOTH_LEAK = 0.0024
"""It falls faster for a smooth hand that has no help, so that brushing the odd door frame never adds up."""
UNEVEN = 0.11
"""A hand is uneven if its turn departs from its shortest average by this much, as a root mean square."""
STEER_ABOVE, OBEY_BELOW = 0.5, 0.38
"""The need at which steering for room starts and ends."""

# Steering for room
TURN_FADES = 0.95
"""Seconds in which an option's turn dies away: people turn to face somewhere, and seldom to go round."""
PATH_WIDTHS, PATH_SECONDS = 1.6, 0.85
"""A path is this many body widths long, and this many seconds more. Slowing down therefore hides no obstacle."""
COMFORT = 0.45
"""The gap beyond which more room is worth nothing. Were it large, the robot would hug glass."""
TOUCH, HIT = 0.8, 1.0
"""The crowding of the steadied order's path at which there is a collision to avoid, and at which it is certain."""
RENEWAL = 0.1
"""Seconds between corrections, whatever the rate of messages."""
BLEND = 0.15
"""Options whose rewards differ by about this much are blended, so that the lattice is not felt."""
OPEN_CROWDING, OPEN_WEIGHT = 0.65, 1.5
"""Beside open space, only crowding above this counts, with this weight."""
AHEAD = 0.3
"""Only an order whose sideways speed is under this share of its forward speed is steered for room."""
GRAZE_SLOPE, GRAZE_LENGTH = 0.58, 0.6
ENCLOSED_DEPTH, OPEN_DEPTH = 0.3, 0.2
"""An obstacle is grazed if, over its first so many widths, it comes into the path at no more than this slope (30°),
give or take this depth."""
ENCLOSED_AHEAD, ENCLOSED_ASIDE = 2.5, 0.9
"""A path is enclosed if there is an obstacle this near on each side, within so far ahead."""
UNSEEN_COST, AGREEMENT = 20.0, 2.0
"""The mean and spread of what a full swerve into open space may cost. The operator's own turn that way backs a
swerve of so many times its size."""
WAITING = 0.35
"""The share of the speed that is shed while a correction stands vetoed."""
GIVE_BACK = 0.3
"""Seconds in which a correction dies away."""

# Room to turn
STANDOFF = 0.08
"""Metres beyond the margin at which early braking aims to end."""
GENTLE_BRAKING, FINAL_APPROACH = 0.6, 0.1
"""The share of `max_accel` at which it brakes, and the speed at which the standoff is then crossed."""

# Vetoes
OPPOSED, CANCELS, OPPOSED_FOR = 0.2, 0.5, 0.45
"""A steadied turn of this size vetoes a correction that has cancelled this share of it for so many seconds."""
YIELD = 0.5
"""Seconds for which a veto outlasts that turn."""
