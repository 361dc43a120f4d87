"""What the assistant did with an order and why, and what it has learnt."""

from dataclasses import dataclass
from enum import Enum

from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.features import names
from obedience_ros.teleop.steering.steering import Steering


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
    """From 0 to 1: how clearly near misses show that this operator needs help."""
    steering: bool
    """Whether the assistant may steer clear of obstacles for this operator now."""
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
    steadying: bool
    """Whether the assistant may steady this operator's orders now."""
    tremor_hz: float | None
    """How fast their hand shakes, if it does."""


_REASONS = {
    Mode.IDLE: "no order",
    Mode.BURN_IN: "obeying while I learn how you drive",
    Mode.OBEYING: "obeying",
    Mode.IN_DOUBT: "obeying, because my model does not explain your orders",
    Mode.INSISTING: "obeying because you insist, at a creep near obstacles",
    Mode.BAD_ORDER: "stopping, because the order is not a finite number",
}


def explain(mode: Mode, command: Motion, for_room: complex) -> str:
    """`for_room` is the correction for an obstacle, as speed + i·turn. A side is named only if the arc goes to it."""
    if mode is not Mode.ASSISTING:
        return _REASONS[mode]
    if not for_room:
        return "steadying your orders"
    if abs(for_room.imag) < abs(for_room.real):
        return "easing the speed to keep clear of an obstacle"
    if command.turn * for_room.imag > 0:
        return f"steering {'left' if command.turn > 0 else 'right'} to keep clear of an obstacle"
    return "easing the turn to keep clear of an obstacle"


def summarise(steering: Steering, obedience: float, settings: AssistantSettings) -> Summary:
    model = steering.model
    return Summary(
        burn_in=min(model.detector.seen / model.detector.burn_in, 1.0),
        in_doubt=steering.in_doubt,
        need=model.misses.need,
        steering=steering.may_steer,
        obedience=obedience,
        rounds=model.rounds,
        weights=dict(zip(names(), model.belief.mean.tolist(), strict=True)),
        steering_mode=settings.steering,
        speed_limit=settings.max_speed,
        turn_limit=settings.max_turn,
        steadying=steering.may_steady,
        tremor_hz=model.tremor.hertz if model.tremor.shaky else None,
    )
