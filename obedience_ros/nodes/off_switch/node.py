"""The last node before the robot. The rules are in `obedience_ros.switch`; this only connects them."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from rclpy.node import Node
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from obedience_ros.errors import SettingError
from obedience_ros.nodes.off_switch.stop_buttons import EStop, JoyButton
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health, worst
from obedience_ros.ros.heartbeats import Heartbeat
from obedience_ros.ros.loop import every
from obedience_ros.ros.parameters import declare, resolve
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.runtime import run
from obedience_ros.ros.twists import TwistInput, TwistOutput, Velocity
from obedience_ros.storage import state_folder
from obedience_ros.switch.latch import Latch
from obedience_ros.switch.rules import TICK, Switch
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.switch.status import Status

SETTINGS = (SwitchSettings,)
WARM_UP = 0.5  # s of zeros at the start, in which stops that are already held can be discovered.
ANNOUNCE = 0.2  # s between statuses, by which others know that the switch is alive.
DISK = 0.1  # s that the status after a stop waits for the disk. The zero never does.


class OffSwitch(Node):
    """Passes `cmd_vel_assisted` on to `cmd_vel`, unless the robot is stopped."""

    def __init__(self) -> None:
        super().__init__("off_switch")
        (settings,) = declare(self, *SETTINGS)
        self._output = TwistOutput(self, "cmd_vel", stamped=settings.stamped, frame=settings.base_frame)
        if self._output.topic == self.resolve_topic_name("cmd_vel_assisted"):
            raise SettingError(f"{self._output.topic} is both input and output, so a command would never time out")
        self._buttons: list[EStop | JoyButton] = [EStop(self, topic, self._hold) for topic in settings.e_stops]
        if settings.stop_button >= 0:
            self._buttons.append(JoyButton(self, settings.stop_button, self._hold))
        beats = {resolve(self, topic): topic for topic in settings.heartbeats}
        self._heartbeats = [Heartbeat(self, topic, partial(self._beat, name)) for name, topic in beats.items()]
        settings = replace(settings, heartbeats=tuple(beats))
        file = Path(settings.state_file or SwitchSettings.state_file).expanduser()
        self._latch = Latch(state_folder(self.get_namespace()) / file)
        # A button that is no longer set up could never be released.
        found, names = self._latch.found, {button.name for button in self._buttons}
        self._rules = Switch(settings, time.monotonic() + WARM_UP, found and replace(found, held=found.held & names))
        self._known, self._output.on_listener = self._rules.state, self._rules.repeat_zeros
        self._input: TwistInput | None = None
        self._engaged = self.create_publisher(Bool, "off_switch/engaged", LATCHED)
        self._status = self.create_publisher(String, "off_switch/status", LATCHED)
        self._problems: list[Health] = []
        self._opening = every(self, WARM_UP, self._open)
        every(self, TICK, self._tick)

    def on_shutdown(self) -> None:
        """Leave the robot at rest, and the latch on the disk."""
        self._output.publish()
        self._latch.close(timeout=2.0)

    def _open(self) -> None:
        self.destroy_timer(self._opening)
        settings = self._rules.settings
        self._input = TwistInput(self, "cmd_vel_assisted", self._command, max_age=settings.timeout)
        # Of two requests that are waiting together, the stop is served last, and so stands.
        self.create_service(Trigger, "off_switch/resume", self._resume)
        self.create_service(Trigger, "off_switch/stop", self._stop)
        self._diagnostics = Diagnostics(self, self._health)
        every(self, ANNOUNCE, self._announce)
        self._announce()

    def _command(self, velocity: Velocity) -> None:
        self._output.publish(*self._rules.command(time.monotonic(), velocity))
        self._react()

    def _tick(self) -> None:
        if self._rules.tick(time.monotonic()):
            self._output.publish()
        self._react()

    def _hold(self, name: str, held: bool) -> None:
        self._rules.hold(name, held)
        self._react()

    def _beat(self, name: str) -> None:
        self._rules.beat(time.monotonic(), name)
        self._react()

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._rules.stop("service")
        self._react()
        response.success, response.message = True, self._describe().headline + self._disk_warning()
        return response

    def _resume(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        blockers = self._rules.resume(time.monotonic())
        self._react()
        response.success = not blockers
        response.message = "; ".join(blockers) or "released" + self._disk_warning()
        return response

    def _react(self) -> None:
        """Follow a change of state: first the zero, then the latch, then the status."""
        before, state = self._known, self._rules.state
        if state == before:
            return
        self._known = state
        if state.stop and not before.stop:
            self._output.publish()
        self._latch.keep(state)
        if state.stop != before.stop and self._input is not None:
            if state.stop:
                self._latch.wait_for_mark(DISK)
            self._announce()
            self._diagnostics.publish()

    def _disk_warning(self) -> str:
        if self._latch.wait(DISK):
            return ""
        return f", but that is not on the disk yet: {self._latch.problem or 'the disk is slow'}"

    def _announce(self) -> None:
        self._engaged.publish(Bool(data=self._rules.state.stop is not None))
        self._status.publish(String(data=self._describe().to_json()))

    def _describe(self) -> Status:
        rules, stop = self._rules, self._rules.state.stop
        waiting = stop is None and not rules.gate.is_open
        problems = [problem.message for problem in self._problems]
        return Status(stop is not None, stop, rules.blockers(time.monotonic()), waiting, rules.input, problems)

    def _health(self) -> Health:
        parts = [self._input, self._output, *self._buttons, *self._heartbeats]
        self._problems = [part.problem for part in parts if part and part.problem] + self._faults()
        status = self._describe()
        stopped = Health(WARN, status.headline) if status.engaged else None
        values = {"engaged": status.engaged, "input": status.input, "state_file": self._latch.path}
        return worst([stopped, *self._problems], status.headline, values)

    def _faults(self) -> list[Health]:
        found = [Health(ERROR, self._latch.problem)] if self._latch.problem else []
        topic, settings = self._output.topic, self._rules.settings
        if not self._output.listeners and not self._output.problem:
            found.append(Health(WARN, f"nothing listens on {topic}: start the robot's base, or remap cmd_vel"))
        if self._rules.input == "too fast":
            limits = f"max_speed ({settings.max_speed:g}) or max_turn ({settings.max_turn:g})"
            found.append(Health(WARN, f"commands are being scaled down to the switch's {limits}"))
        return found + self._output.rivals()


def main() -> int:
    """Run the node."""
    return run(OffSwitch)
