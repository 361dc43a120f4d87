"""Caches the latest order, heartbeat and insist, applies their timeouts, and asks for a decision.

The nodes and the replay of a bag all run on it. Times are of arrival, in seconds on a steady clock.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.assistant import Assistant
from obedience_ros.teleop.base.kinematics import STILL, Motion
from obedience_ros.teleop.report import Step
from obedience_ros.teleop.sensing.sensors import Sensors

TICK = 0.06
"""Seconds without an order after which `tick` is due: a little over the period of the usual 20 Hz."""
LAPSE = 0.5
"""Seconds after which insist or a heartbeat is too old."""


@dataclass(frozen=True, kw_only=True)
class InputSettings(Settings):
    order_timeout: float = setting(0.5, "An order older than this is dropped.", unit="s", low=0.1)
    order_heartbeat: str = setting(
        "", "A topic of any type. While it beats at over 2 Hz, orders are held: for pads that send only on change."
    )
    insist_latch: float = setting(0.0, "How long a press of `insist` lasts, for one switch.", unit="s", low=0, high=10)
    shadow: bool = setting(False, "Learn and report, but pass orders on unchanged. Can be set while running.")


class Outcome(NamedTuple):
    order: Any
    step: Any
    """What the assistant made of the order."""
    output: Any
    """What goes to the robot: the step's command or, in shadow mode, the order."""
    time: float = 0.0
    insist: bool = False
    latched: bool = False
    """Whether `insist` is on only because of `insist_latch`."""
    blocked: str = ""
    instructive: bool = True
    """Whether the operator gave this order, so that it may be learnt from."""
    dropped: bool = False
    """Whether this zero ends a moving order that was not renewed."""


class OrderCache(ABC):
    """Call `order` on each order and `tick` between them. Send the decision's output, and then call `reflect`.

    An order is a tuple of floats, like `still`. The `assistant` has `veto()` and `reflect()`. `block_reason(order)`
    hears every order that the operator is known to be giving, and may name a reason why the robot must not move.
    """

    still: Any

    def __init__(self, assistant: Any, settings: InputSettings, block_reason: Callable[[Any], str]) -> None:
        self.assistant, self.settings, self._block_reason = assistant, settings, block_reason
        self._order: Any = None
        self._ordered = self._beat = self._pressed = -math.inf
        self._insisted: dict[str, float] = {}
        self.blocked, self._instructive = "", False

    def order(self, time: float, order: Any, age: float = 0.0) -> Outcome:
        """Act on a new order, held up for `age` seconds. One that is not finite ends the last, and is not kept."""
        valid = all(map(math.isfinite, order))
        self._order, self._ordered = order if valid else None, time - age
        self.blocked = self._block_reason(order)
        return self._decide_now(time, order, instructive=valid)

    def tick(self, time: float) -> Outcome | None:
        """Guard the last order again, or end it with a zero. None once there is no order."""
        if (order := self._order) is None:
            return None
        if time - self._beat <= LAPSE:
            self.blocked = self._block_reason(order)
        elif time + TICK >= self._ordered + self.settings.order_timeout:
            self._order, self.blocked = None, "no order has come" if any(order) else ""
            return self._decide_now(time, self.still, instructive=False)._replace(dropped=any(order))
        return self._decide_now(time, order)

    def veto(self, reason: str) -> None:
        """A stop counts against a correction just made, and halts the order until `block_reason` next admits one."""
        if not self.settings.shadow:
            self.assistant.veto()
        self.blocked, self._pressed = reason, -math.inf

    def reflect(self) -> None:
        """Learn from the last decision, if it answered an order of the operator's."""
        if self._instructive:
            self._instructive = False
            self.assistant.reflect()

    def heartbeat(self, time: float) -> None:
        """The operator's pad is alive."""
        self._beat = time

    def insist(self, time: float, held: bool, source: str = "") -> None:
        """One source's release does not cancel another's hold. A press starts the latch, and a second one ends it."""
        if held and time - self._insisted.get(source, -math.inf) > LAPSE:
            self._pressed = -math.inf if self._latch_is_on(time) else time
        self._insisted[source] = time if held else -math.inf

    def decide(self, time: float, order: Any, insist: bool, latched: bool, blocked: str, instructive: bool) -> Outcome:
        """Every decision is made here, so a recorded one is replayed by passing its fields back."""
        wish = self.still if blocked else order
        step, command = self._respond(time, wish, insist, latched)
        if blocked:
            step = replace(step, obeyed=not any(order), reason=blocked)
        self._instructive = instructive and not blocked
        output = wish if self.settings.shadow and instructive else command
        return Outcome(order, step, output, time, insist, latched, blocked, instructive)

    @abstractmethod
    def _respond(self, time: float, order: Any, insist: bool, latched: bool) -> tuple[Any, Any]:
        """The assistant's step, a dataclass with `obeyed` and `reason`, and its command in the form of an order."""

    def _latch_is_on(self, time: float) -> bool:
        return time - self._pressed < self.settings.insist_latch

    def _decide_now(self, time: float, order: Any, instructive: bool = True) -> Outcome:
        held = any(time - heard <= LAPSE for heard in self._insisted.values())
        latched = not held and self._latch_is_on(time)
        return self.decide(time, order, held or latched, latched, self.blocked, instructive)


class InputCache(OrderCache):
    """The `OrderCache` of a mobile base, which also keeps the assistant's perception up to date."""

    still = STILL
    assistant: Assistant

    def __init__(
        self,
        assistant: Assistant,
        sensors: Sensors,
        settings: InputSettings,
        block_reason: Callable[[Motion], str] = lambda order: "",
    ) -> None:
        super().__init__(assistant, settings, block_reason)
        self.sensors = sensors

    def decide(self, *inputs: Any, **keywords: Any) -> Outcome:
        decision = super().decide(*inputs, **keywords)
        self.assistant.perception.command = decision.output
        return decision

    def _respond(self, time: float, order: Motion, insist: bool, latched: bool) -> tuple[Step, Motion]:
        self.sensors.update(time)
        step = self.assistant.decide(time, order, insist, latched)
        return step, Motion(*step.command, step.sideways)
