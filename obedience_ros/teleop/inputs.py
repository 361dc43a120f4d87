"""Caches the latest order, heartbeat and insist, applies their timeouts, and asks the assistant.

The node and the replay of a bag both run on it. Times are of arrival, in seconds on a steady clock.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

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
    shadow: bool = setting(False, "Learn and report, but pass orders on unchanged. Can be set while running.")


class Decision(NamedTuple):
    order: Motion
    step: Step
    """What the assistant made of the order."""
    output: Motion
    """What goes to the robot: the step's command or, in shadow mode, the order."""
    dropped: bool = False
    """Whether this zero ends a moving order that was not renewed."""


class InputCache:
    """Call `order` on each order and `tick` between them. Send the decision's output, and then call `reflect`.

    `block_reason(order)` hears every order that the operator is known to be giving, and may name a reason why the
    robot must not move.
    """

    def __init__(
        self,
        assistant: Assistant,
        sensors: Sensors,
        settings: InputSettings,
        block_reason: Callable[[Motion], str] = lambda order: "",
    ) -> None:
        self.assistant, self.sensors, self.settings, self._block_reason = assistant, sensors, settings, block_reason
        self._order: Motion | None = None
        self._ordered = self._beat = -math.inf
        self._insisted: dict[str, float] = {}
        self.blocked, self._instructive = "", False

    def order(self, time: float, order: Motion, age: float = 0.0) -> Decision:
        """Act on a new order, held up for `age` seconds. One that is not finite ends the last, and is not kept."""
        valid = all(map(math.isfinite, order))
        self._order, self._ordered = order if valid else None, time - age
        self.blocked = self._block_reason(order)
        return self._decide(time, order, instructive=valid)

    def tick(self, time: float) -> Decision | None:
        """Guard the last order again, or end it with a zero. None once there is no order."""
        if (order := self._order) is None:
            return None
        if time - self._beat <= LAPSE:
            self.blocked = self._block_reason(order)
        elif time + TICK >= self._ordered + self.settings.order_timeout:
            self._order, self.blocked = None, "no order has come" if order != STILL else ""
            return self._decide(time, STILL, instructive=False)._replace(dropped=order != STILL)
        return self._decide(time, order)

    def veto(self, reason: str) -> None:
        """A stop counts against a correction just made, and halts the order until `block_reason` next admits one."""
        if not self.settings.shadow:
            self.assistant.veto()
        self.blocked = reason

    def reflect(self) -> None:
        """Learn from the last decision, if it answered an order of the operator's."""
        if self._instructive:
            self._instructive = False
            self.assistant.reflect()

    def heartbeat(self, time: float) -> None:
        """The operator's pad is alive."""
        self._beat = time

    def insist(self, time: float, held: bool, source: str = "") -> None:
        """One source's release does not cancel another's hold."""
        self._insisted[source] = time if held else -math.inf

    def _decide(self, time: float, order: Motion, instructive: bool = True) -> Decision:
        wish = STILL if self.blocked else order
        self.sensors.update(time)
        step = self.assistant.decide(time, wish, any(time - held <= LAPSE for held in self._insisted.values()))
        if self.blocked:
            step = replace(step, obeyed=order == STILL, reason=self.blocked)
        self._instructive = instructive and not self.blocked
        output = wish if self.settings.shadow and instructive else Motion(*step.command, step.sideways)
        self.assistant.perception.command = output
        return Decision(order, step, output)
