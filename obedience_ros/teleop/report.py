"""What the assistant did with an order and why, and what it has learnt."""

from dataclasses import dataclass

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.control.outcome import BaseStep
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.guard import DROP_OVERRIDE
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.features import names
from obedience_ros.teleop.steering.steering import Steering


@dataclass(frozen=True)
class Step(BaseStep[Motion]):
    """What the assistant made of one order."""

    vetoed: bool = False
    """Whether the operator has just vetoed a correction."""

    @property
    def command(self) -> tuple[float, float]:
        """Speed in m/s and turn in rad/s."""
        return self.motion[:2]

    @property
    def sideways(self) -> float:
        """Speed to the left, in m/s."""
        return self.motion.sideways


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
_GUARDED: dict[Cause | None, tuple[str, str]] = {
    Cause.OBSTACLE: ("slowing to stop clear of an obstacle", "blocked by an obstacle: back off, or insist"),
    Cause.DROP: (
        "slowing to stop short of a drop",
        f"blocked by a drop: back off, or hold insist for {DROP_OVERRIDE:g} s",
    ),
    Cause.PERSON: ("slowing for someone nearby", "waiting for someone to pass"),
    Cause.SENSOR_LOST: ("no scan: creeping", "no scan: stopped; let go, and then drive at a creep"),
}
"""The guard's reasons for each cause: while the robot still moves, and once it is at rest."""


def explain(mode: Mode, cause: Cause | None, command: Motion, for_room: complex) -> str:
    """A sentence for the operator.

    Args:
        mode: What was done with the order.
        cause: Why it was changed.
        command: What it became.
        for_room: The correction for an obstacle, as speed + i·turn. A side is named only if the arc goes to it.
    """
    if mode is not Mode.ASSISTING:
        return _GUARDED[cause][not any(command)] if cause in _GUARDED else _REASONS[mode]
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
