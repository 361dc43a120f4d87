"""What the nodes that help an operator share: orders and insist in, commands out, and a profile for each operator."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from obedience_ros.control.orders import TICK, InputSettings, OrderCache, Request
from obedience_ros.control.outcome import Outcome, answer, halt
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

FROZEN = 0.25
"""Seconds over one decision that mean the process was suspended, and that the command is out of date."""


@dataclass(frozen=True, kw_only=True)
class WiringSettings(Settings):
    insist_button: int = setting(-1, "The button on `joy` that insists while held; -1 for none.", low=-1, high=255)
    stamp_commands: bool = setting(False, "Send `TwistStamped` on `cmd_vel_assisted`, for a mux that needs it.")


class SharedControlNode(Node):
    """A subclass declares its parameters with `live=self.live`, and then calls `control` and `serve`.

    `preferences` name the parameters that are kept for each operator.
    """

    def __init__(self, name: str, preferences: Iterable[str]) -> None:
        super().__init__(name)
        self.now, self.resumption = onward_clock(self), Resumption(self, self._on_stop)
        self._preferences, self._decided = tuple(preferences), 0.0
        self.live = {name: partial(self._set, name) for name in ("shadow", "operator", *self._preferences)}

    def control(self, controller: Any, settings: InputSettings, block_reason: Callable[[Any], str]) -> None:
        """Put a controller behind an `OrderCache`.

        Args:
            controller: A `Controller` that is also a `Decider`.
            settings: The timeouts of the orders.
            block_reason: As `OrderCache` takes it.
        """
        self.controller, self.inputs = controller, OrderCache(controller.still, settings, block_reason)

    def use(self, operator: Any) -> None:
        """Serve another profile. Its limits may be higher, so an order that is being held does not carry over."""
        self.controller.use(operator)
        if self._decided:
            self.resumption.require_neutral()
            self.inputs.block(NOT_NEUTRAL)

    def serve(self, profiles: Profiles[Any], wiring: WiringSettings, frame: str) -> None:
        """Start to act on orders. Subscriptions are served in the order they are made, so add sensors afterwards.

        Args:
            profiles: Holds what the controller has learnt.
            wiring: The insist button, and the type of the commands.
            frame: The commands' frame.
        """
        self.profiles, controller, inputs, now = profiles, self.controller, self.inputs, self.now
        self._mirroring = {
            name: parameter_mirror(self, name, partial(controller.preference, name)) for name in self._preferences
        }
        self.output = TwistOutput(self, "cmd_vel_assisted", stamped=wiring.stamp_commands, frame=frame)
        self._timer = every(self, TICK, self._tick)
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
            self._act(self.inputs.tick(self.now()))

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
        self._act(self.inputs.order(self.now(), self.read_order(velocity), self.orders.age))

    def _tick(self) -> None:
        self.resumption.watch()
        self._act(self.inputs.tick(self.now()))

    def _act(self, request: Request | None) -> None:
        if request is None:
            return
        began = time.monotonic()
        decision = answer(self.controller, request, self.inputs.settings.shadow)
        self.send(decision.output if time.monotonic() - began < FROZEN else self.inputs.still)
        self._timer.reset()
        self._decided = request.time
        if decision.teaches:
            self.controller.reflect()
        self.on_decision(decision)

    def _on_stop(self) -> None:
        halt(self.controller, self.inputs, STOPPED)
        self.on_change("veto")
        self._tick()

    def _set(self, name: str, value: Any) -> None:
        if name == "shadow":
            self.inputs.settings = replace(self.inputs.settings, shadow=value)
        elif name == "operator":
            self.profiles.switch(value)
        elif not self._mirroring[name]():
            self.controller.adjust(**{name: value})
        self.on_change(name)
