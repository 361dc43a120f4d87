"""What the nodes that help an operator share: orders and insist in, commands out, and a profile for each operator."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from obedience_ros.profiles import Profiles
from obedience_ros.ros.clock import onward_clock
from obedience_ros.ros.diagnostics import WARN, Health
from obedience_ros.ros.heartbeats import Heartbeat
from obedience_ros.ros.loop import every
from obedience_ros.ros.operators import parameter_mirror, profile_health
from obedience_ros.ros.qos import NEWEST
from obedience_ros.ros.resumption import NOT_NEUTRAL, STOPPED, Resumption
from obedience_ros.ros.twists import TwistInput, TwistOutput, Velocity
from obedience_ros.settings import Settings, setting
from obedience_ros.teleop.inputs import TICK, OrderCache, Outcome

FROZEN = 0.25
"""Seconds over one decision that mean the process was suspended, and that the command is out of date."""


@dataclass(frozen=True, kw_only=True)
class WiringSettings(Settings):
    insist_button: int = setting(-1, "The button on `joy` that insists while held; -1 for none.", low=-1, high=255)
    stamp_commands: bool = setting(False, "Send `TwistStamped` on `cmd_vel_assisted`, for a mux that needs it.")


class SharedControlNode(Node):
    """A subclass declares its parameters with `live=self.live`, builds an `OrderCache`, and then calls `serve`.

    `preferences` name the parameters that are kept for each operator. The cache's assistant takes them by
    `adjust(name=value)`, and gives the one in force by `preference(name)`.
    """

    def __init__(self, name: str, preferences: Iterable[str]) -> None:
        super().__init__(name)
        self.now, self.resumption = onward_clock(self), Resumption(self, self._on_stop)
        self._preferences, self._decided = tuple(preferences), 0.0
        self.live = {name: partial(self._set, name) for name in ("shadow", "operator", *self._preferences)}

    def serve(
        self, inputs: OrderCache, profiles: Profiles[Any], wiring: WiringSettings, frame: str, tick: float = TICK
    ) -> None:
        """Start to act on orders. Subscriptions are served in the order they are made, so add sensors afterwards."""
        self.inputs, self.profiles, now = inputs, profiles, self.now
        self._mirroring = {
            name: parameter_mirror(self, name, partial(inputs.assistant.preference, name)) for name in self._preferences
        }
        self.output = TwistOutput(self, "cmd_vel_assisted", stamped=wiring.stamp_commands, frame=frame)
        self._timer = every(self, tick, self._tick)
        self.create_subscription(Bool, "insist", lambda held: inputs.insist(now(), held.data), NEWEST)
        if (button := wiring.insist_button) >= 0:
            self.create_subscription(
                Joy, "joy", lambda joy: inputs.insist(now(), any(joy.buttons[button : button + 1]), "joy"), NEWEST
            )
        beat, patience = inputs.settings.order_heartbeat, min(inputs.settings.order_timeout, 1.0)
        self._heartbeat = Heartbeat(self, beat, lambda: inputs.heartbeat(now())) if beat else None
        self.orders = TwistInput(
            self,
            "cmd_vel_teleop",
            self._on_order,
            max_age=patience,
            reliable=bool(beat),
            on_stale=self.resumption.require_neutral,
        )

    def read_order(self, velocity: Velocity) -> Any:
        """A twist, as the cache's kind of order."""
        raise NotImplementedError

    def on_decision(self, decision: Outcome) -> None:
        """Called once the decision's output has been sent."""

    def on_change(self, name: str) -> None:
        """Called after a live parameter has been set, and with "veto" after a stop."""

    def send(self, output: Any) -> None:
        """Publish a decision's output. Override it if its axes are not in the order of `Velocity`."""
        self.output.publish(*output)

    def keep_up(self) -> None:
        """Call this on each measurement, since a simulator may run faster than the timer."""
        if self.now() - self._decided > TICK:
            self._act(self.inputs.tick)

    def findings(self) -> list[Health | None]:
        """What is wrong with the orders, the output or the profile."""
        return [
            self.orders.problem,
            self.output.problem,
            self._heartbeat.problem if self._heartbeat else None,
            profile_health(self.profiles),
            Health(WARN, NOT_NEUTRAL) if self.inputs.blocked == NOT_NEUTRAL else None,
            Health(WARN, "shadow mode: orders are passed on unguarded") if self.inputs.settings.shadow else None,
        ]

    def on_shutdown(self) -> None:
        self.output.publish()
        self.profiles.flush()

    def _on_order(self, velocity: Velocity) -> None:
        self._act(self.inputs.order, self.read_order(velocity), self.orders.age)

    def _tick(self) -> None:
        self.resumption.watch()
        self._act(self.inputs.tick)

    def _act(self, decide: Callable[..., Outcome | None], *order: Any) -> None:
        began, now = time.monotonic(), self.now()
        if decision := decide(now, *order):
            self.send(decision.output if time.monotonic() - began < FROZEN else self.inputs.still)
            self._timer.reset()
            self._decided = now
            self.inputs.reflect()
            self.on_decision(decision)

    def _on_stop(self) -> None:
        self.inputs.veto(STOPPED)
        self.on_change("veto")
        self._tick()

    def _set(self, name: str, value: Any) -> None:
        if name == "shadow":
            self.inputs.settings = replace(self.inputs.settings, shadow=value)
        elif name == "operator":
            self.profiles.switch(value)
        elif not self._mirroring[name]():
            self.inputs.assistant.adjust(**{name: value})
        self.on_change(name)
