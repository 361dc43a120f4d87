"""What the assistant did with an order and why, and what it has learnt."""

from dataclasses import dataclass

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.control.outcome import BaseStep
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.guard import DROP_OVERRIDE
from obedience_ros.teleop.obstruction import side_of
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.predictor import FEATURES
from obedience_ros.teleop.steering.steering import Steering


@dataclass(frozen=True)
class Step(BaseStep[Motion]):
    """What the assistant made of one order."""

    vetoed: bool = False
    """Whether the operator has just vetoed a correction."""
    bearing: float | None = None
    """The direction of the obstacle, drop or person in the way, in radians anticlockwise from straight ahead."""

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
    """The probability that this operator is noisier than a skilled one, or biased. Help starts above a half."""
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
    noise: float = 0.0
    """If they need help, the expected standard deviation of their turn, as a share of the limit."""
    bias: float = 0.0
    """By how much more their turn errs to one side, as a share of the limit. It is positive to the left."""


_REASONS = {
    Mode.IDLE: "no order",
    Mode.BURN_IN: "obeying while I learn how you drive",
    Mode.OBEYING: "obeying",
    Mode.IN_DOUBT: "obeying, because my model does not explain your orders",
    Mode.INSISTING: "obeying because you insist, at a creep near obstacles",
    Mode.BAD_ORDER: "stopping, because the order is not a finite number",
}
_GUARDED: dict[Cause | None, tuple[str, str]] = {
    Cause.OBSTACLE: ("slowing to stop clear of an obstacle{}", "blocked by an obstacle{}: back off, or insist"),
    Cause.DROP: (
        "slowing to stop short of a drop{}",
        f"blocked by a drop{{}}: back off, or hold insist for {DROP_OVERRIDE:g} s",
    ),
    Cause.PERSON: ("slowing for someone nearby{}", "waiting for someone to pass"),
    Cause.SENSOR_LOST: ("no scan: creeping", "no scan: stopped; let go, and then drive at a creep"),
}
"""The guard's reasons: while the robot still moves, and once it is at rest. The braces take the side."""
_THINGS: dict[Cause | None, str] = {Cause.OBSTACLE: "an obstacle", Cause.DROP: "a drop", Cause.PERSON: "someone"}
_SIDES = {"left": " on your left", "right": " on your right"}


def explain(mode: Mode, cause: Cause | None, bearing: float | None, command: Motion, steered: float) -> str:
    """A sentence for the operator.

    Args:
        mode: What was done with the order.
        cause: Why it was changed.
        bearing: The direction of what is in the way, if anything is.
        command: What the order became.
        steered: What was added to the turn to keep clear. A turn is named only if the command goes that way.
    """
    if cause is Cause.LIMIT and mode in (Mode.BURN_IN, Mode.OBEYING, Mode.IN_DOUBT):
        return "obeying, up to the limits on speed and turn"
    side = "" if bearing is None else _SIDES.get(side_of(bearing), "")
    if mode is not Mode.ASSISTING:
        return _GUARDED[cause][not any(command)].format(side) if cause in _GUARDED else _REASONS[mode]
    if cause not in _THINGS:
        return "steadying your orders"
    action = f"steering {'left' if steered > 0 else 'right'}" if command.turn * steered > 0 else "easing the turn"
    return f"{action} to keep clear of {_THINGS[cause]}{side}"


def summarise(steering: Steering, obedience: float, settings: AssistantSettings) -> Summary:
    """What has been learnt about the present operator.

    Args:
        steering: Holds their model.
        obedience: The share of recent driving in which they were obeyed.
        settings: Those in force for them.
    """
    model = steering.model
    return Summary(
        burn_in=min(model.detector.seen / model.detector.burn_in, 1.0),
        in_doubt=steering.in_doubt,
        need=model.need.chance,
        steering=steering.may_help,
        obedience=obedience,
        rounds=model.rounds,
        weights=dict(zip(FEATURES, model.predictor.mean.tolist(), strict=True)),
        steering_mode=settings.steering,
        speed_limit=settings.max_speed,
        turn_limit=settings.max_turn,
        steadying=steering.may_help,
        tremor_hz=model.tremor.hertz,
        noise=model.need.noise,
        bias=model.need.bias,
    )
