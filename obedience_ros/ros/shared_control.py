"""What the nodes that help an operator share: orders and insist in, commands out, and a profile for each operator."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from obedience_ros.control.modes import Mode
from obedience_ros.control.orders import TICK, InputSettings, OrderCache, Request
from obedience_ros.control.outcome import Outcome, answer, halt
from obedience_ros.ros.clock import onward_clock
from obedience_ros.ros.diagnostics import WARN, Health, worst
from obedience_ros.ros.heartbeats import Heartbeat
from obedience_ros.ros.loop import every
from obedience_ros.ros.operators import OperatorSettings, keep_profiles, profile_health
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import NEWEST
from obedience_ros.ros.resumption import NOT_NEUTRAL, STOPPED, Resumption
from obedience_ros.ros.twists import TwistInput, TwistOutput, Velocity
from obedience_ros.settings import Settings, setting
from obedience_ros.storage import Migration

FROZEN = 0.25
"""Seconds over one decision that mean the process was suspended, and that the command is out of date."""


@dataclass(frozen=True, kw_only=True)
class WiringSettings(Settings):
    insist_button: int = setting(-1, "The button on `joy` that insists while held; -1 for none.", low=-1, high=255)
    stamp_commands: bool = setting(False, "Send `TwistStamped` on `cmd_vel_assisted`, for a mux that needs it.")


class SharedControlNode(Node):
    """A node that answers orders. A subclass builds its controller from `settings`, and then calls `serve`.

    Args:
        name: The node's name.
        classes: The `Settings` dataclasses of its parameters. `settings` holds an instance of each.
        preferences: The names of the parameters that are kept for each operator.
    """

    def __init__(self, name: str, classes: Sequence[type], preferences: Sequence[str]) -> None:
        super().__init__(name)
        self.now, self.resumption = onward_clock(self), Resumption(self, self._on_stop)
        self._decided, self._reason = 0.0, "no order has come"
        self.settings = declare(
            self,
            *classes,
            live={name: partial(self._set, name) for name in ("shadow", "operator", *preferences)},
            in_force=lambda: {name: self.controller.preference(name) for name in preferences},
        )

    def serve(
        self,
        controller: Any,
        settings: InputSettings,
        wiring: WiringSettings,
        operator: OperatorSettings,
        frame: str,
        migrations: Sequence[Migration] = (),
    ) -> None:
        """Start to act on orders. Subscriptions are served in the order they are made, so add sensors afterwards.

        Args:
            controller: A `Controller` that is also a `Decider`.
            settings: The timeouts of the orders.
            wiring: The insist button, and the type of the commands.
            operator: Whose profile to load, and where profiles are kept.
            frame: The commands' frame.
            migrations: Bring a stored profile up to date, oldest first.
        """
        self.controller, now = controller, self.now
        self.inputs = inputs = OrderCache(controller.still, settings, self.block_reason)
        self.profiles = keep_profiles(self, operator, type(controller.operator), self._use, migrations, self.on_forget)
        self.output = TwistOutput(self, "cmd_vel_assisted", stamped=wiring.stamp_commands, frame=frame)
        self._timer = every(self, TICK, self._tick)
        self.create_subscription(Bool, "insist", lambda held: inputs.insist(now(), held.data), NEWEST)
        if (button := wiring.insist_button) >= 0:
            self.create_subscription(
                Joy, "joy", lambda joy: inputs.insist(now(), any(joy.buttons[button : button + 1]), "joy"), NEWEST
            )
        beat = settings.order_heartbeat
        self._heartbeat = Heartbeat(self, beat, lambda: inputs.heartbeat(now())) if beat else None
        self.orders = TwistInput(
            self,
            "cmd_vel_teleop",
            self._on_order,
            max_age=settings.max_delay,
            reliable=bool(beat),
            on_stale=self.resumption.require_neutral,
        )

    def block_reason(self, order: Any) -> str:
        """Why this order must not move the robot; empty if it may."""
        return self.resumption.block_reason(order)

    def read_order(self, velocity: Velocity) -> Any:
        """A twist, as the cache's kind of order."""
        raise NotImplementedError

    def on_decision(self, decision: Outcome) -> None:
        """Called once the decision's output has been sent."""

    def on_change(self, name: str) -> None:
        """Called after a live parameter has been set, and with "veto" after a stop."""

    def on_forget(self, operator: str) -> str | None:
        """Delete whatever is kept about an operator besides their profile, and say what was done."""

    def send(self, output: Any) -> None:
        """Publish a decision's output. Override it if its axes are not in the order of `Velocity`."""
        self.output.publish(*output)

    def keep_up(self) -> None:
        """Call this on each measurement, since a simulator may run faster than the timer."""
        if self.now() - self._decided > TICK:
            self.act(self.inputs.tick(self.now()))

    def summarise_health(self, own: Iterable[Health | None], **values: object) -> Health:
        """A subclass's `own` findings and `values`, and what is wrong with the orders, the output or the profile."""
        findings = [
            *own,
            self.orders.problem,
            self.output.problem,
            self._heartbeat.problem if self._heartbeat else None,
            profile_health(self.profiles),
            Health(WARN, NOT_NEUTRAL) if self.inputs.blocked == NOT_NEUTRAL else None,
            Health(WARN, "shadow mode: orders are passed on unguarded") if self.inputs.settings.shadow else None,
        ]
        return worst(findings, self._reason, {"operator": self.profiles.operator, **values})

    def on_shutdown(self) -> None:
        self.output.publish()
        self.profiles.flush()

    def _on_order(self, velocity: Velocity) -> None:
        self.act(self.inputs.order(self.now(), self.read_order(velocity), self.orders.age))

    def _tick(self) -> None:
        self.resumption.watch()
        self.act(self.inputs.tick(self.now()))

    def act(self, request: Request | None) -> None:
        """Decide on a request from `inputs`, send the command, and only then learn and report."""
        if request is None:
            return
        began = time.monotonic()
        decision = answer(self.controller, request, self.inputs.settings.shadow)
        self.send(decision.output if time.monotonic() - began < FROZEN else self.inputs.still)
        self._timer.reset()
        self._decided, self._reason = request.time, decision.step.reason
        if decision.teaches:
            self.controller.reflect()
        self.on_decision(decision)
        if request.dropped or decision.step.mode is Mode.BAD_ORDER:
            cause = self.inputs.settings.lapse_reason if request.dropped else self._reason
            self.get_logger().warning(f"stopped: {cause}", throttle_duration_sec=30.0)

    def _use(self, operator: Any) -> None:
        """Serve another profile. Its limits may be higher, so an order that is being held does not carry over."""
        self.controller.use(operator)
        if self._decided:
            self.resumption.require_neutral()
            self.inputs.block(NOT_NEUTRAL)

    def _on_stop(self) -> None:
        halt(self.controller, self.inputs, STOPPED)
        self.on_change("veto")
        self._tick()

    def _set(self, name: str, value: Any) -> None:
        if name == "shadow":
            self.inputs.settings = replace(self.inputs.settings, shadow=value)
        elif name == "operator":
            self.profiles.switch(value)
        else:
            self.controller.adjust(**{name: value})
        self.on_change(name)
