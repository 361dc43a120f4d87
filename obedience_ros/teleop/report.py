"""What the assistant did with an order and why, and what it has learnt."""

import math
from dataclasses import dataclass
from enum import Enum

from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.correction import Correction
from obedience_ros.teleop.steering.features import names
from obedience_ros.teleop.steering.operator_model import OperatorModel


class Mode(str, Enum):
    IDLE = "idle"
    BURN_IN = "burn_in"
    OBEYING = "obeying"
    ASSISTING = "assisting"
    IN_DOUBT = "in_doubt"
    BRAKING = "braking"
    INSISTING = "insisting"
    NO_SCAN = "no_scan"
    BAD_ORDER = "bad_order"


@dataclass(frozen=True)
class Step:
    command: tuple[float, float]
    """Speed in m/s and turn in rad/s."""
    sideways: float
    mode: Mode
    obeyed: bool
    """Whether the command is within 5% of the limits of the order."""
    reason: str
    vetoed: bool = False
    """Whether the operator has just vetoed a correction."""


@dataclass(frozen=True)
class Summary:
    burn_in: float
    """The share of the burn-in that is done."""
    in_doubt: bool
    """Whether the detector has tripped."""
    need: float
    """From 0 to 1: how clearly orders on a collision course show that this operator needs help."""
    steering: bool
    """Whether the assistant may steer for this operator now."""
    obedience: float
    """The share of recent driving in which the order was obeyed."""
    rounds: int
    """The number of orders that were learnt from."""
    weights: dict[str, float]
    steering_mode: str
    """The `steering` setting in force."""
    speed_limit: float
    turn_limit: float
    """This operator's top speed in m/s, and top turn rate in rad/s."""


_REASONS = {
    Mode.IDLE: "no order",
    Mode.BURN_IN: "obeying while I learn how you drive",
    Mode.OBEYING: "obeying",
    Mode.IN_DOUBT: "obeying, because my model does not explain your orders",
    Mode.INSISTING: "obeying because you insist, at a creep near obstacles",
    Mode.BAD_ORDER: "stopping, because the order is not a finite number",
}


def explain(mode: Mode, order: Motion, command: Motion, correction: Correction | None) -> str:
    if mode is Mode.ASSISTING and correction:
        change = "easing the speed"
        if abs(command.turn - order.turn) > abs(command.speed - order.speed):
            change = "steering left" if command.turn > order.turn else "steering right"
        purpose = "to keep clear of an obstacle" if correction.for_room else "to follow what your recent orders mean"
        sure = math.erfc(-correction.gain / (math.sqrt(2) * correction.std)) / 2
        return f"{change} {purpose} ({min(sure, 0.99):.0%} sure of a gain)"
    return _REASONS[mode]


def summarise(model: OperatorModel, steering: bool, obedience: float, settings: AssistantSettings) -> Summary:
    detector, weights = model.detector, dict(zip(names(), model.belief.mean.tolist(), strict=True))
    burn_in = min(detector.seen / detector.burn_in, 1.0)
    return Summary(
        burn_in,
        detector.tripped,
        model.need,
        steering,
        obedience,
        model.rounds,
        weights,
        settings.steering,
        settings.max_speed,
        settings.max_turn,
    )
