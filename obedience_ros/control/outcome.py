"""Puts a `Request` to the assistant or the reacher, and says what goes to the robot."""

from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

from obedience_ros.control.modes import Cause, Mode
from obedience_ros.control.orders import Order, OrderCache, Request


@dataclass(frozen=True)
class BaseStep(Generic[Order]):
    """What was made of one order."""

    motion: Order
    """The command, on the same axes as the order."""
    mode: Mode
    obeyed: bool
    """Whether the command is within 5% of the limits of the order."""
    reason: str
    """A sentence for the operator."""
    cause: Cause | None = None
    """Why the order was changed; None if it was not."""


Step = TypeVar("Step", bound=BaseStep, covariant=True)


class Decider(Protocol[Order, Step]):
    """An assistant or a reacher that has its own picture of the world, and so needs only the order."""

    still: Order

    def decide(self, time: float, order: Order, insist: bool, latched: bool) -> Step: ...

    def follow(self, output: Order) -> None: ...

    def veto(self) -> bool: ...


@dataclass(frozen=True)
class Outcome(Generic[Order, Step]):
    request: Request[Order]
    step: Step
    output: Order
    """What goes to the robot: the step's command or, in shadow mode, the order."""

    @property
    def teaches(self) -> bool:
        """Whether the decision answered an order that the operator gave, so that it may be learnt from."""
        return self.request.instructive and not self.request.blocked


def answer(decider: Decider[Order, Step], request: Request[Order], shadow: bool = False) -> Outcome[Order, Step]:
    """Make one decision. A blocked order is decided as if the stick were centred.

    Args:
        decider: Chooses the command, and is then told what goes to the robot.
        request: From an `OrderCache`, or from a recording.
        shadow: Whether the order itself goes to the robot, in place of the command.
    """
    order = decider.still if request.blocked else request.order
    step = decider.decide(request.time, order, request.insist, request.latched)
    if request.blocked:
        step = replace(step, obeyed=not any(request.order), reason=request.blocked, cause=Cause.BLOCKED)
    output = order if shadow and request.instructive else step.motion
    decider.follow(output)
    return Outcome(request, step, output)


def halt(decider: Decider, inputs: OrderCache, reason: str) -> None:
    """Act on a stop: it blocks the order in hand, and counts against a correction that has just reached the robot.

    Args:
        decider: Made the last decision.
        inputs: Holds the order.
        reason: What the operator is told.
    """
    inputs.block(reason)
    if not inputs.settings.shadow:
        decider.veto()
