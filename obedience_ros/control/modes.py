"""What was done with an order, and why. Programs should match on these, since the wording of a reason may change."""

from enum import Enum


class Mode(str, Enum):
    """What was done with an order. `BRAKING` and `NO_SCAN` are the assistant's alone, and `NO_GOALS` the reacher's."""

    IDLE = "idle"
    BURN_IN = "burn_in"
    OBEYING = "obeying"
    ASSISTING = "assisting"
    IN_DOUBT = "in_doubt"
    BRAKING = "braking"
    INSISTING = "insisting"
    NO_SCAN = "no_scan"
    NO_GOALS = "no_goals"
    BAD_ORDER = "bad_order"


class Cause(str, Enum):
    """Why a command differs from its order. Where nothing was changed, a step's `cause` is None."""

    OBSTACLE = "obstacle"
    DROP = "drop"
    PERSON = "person"
    SENSOR_LOST = "sensor_lost"
    STEADYING = "steadying"
    GOAL = "goal"
    """The reacher is helping towards a goal."""
    LIMIT = "limit"
    """The order is beyond a top speed, or is a motion that the base cannot make."""
    BAD_ORDER = "bad_order"
    BLOCKED = "blocked"
    """The off switch is engaged, or the order has lapsed or has yet to return to neutral."""
