"""The last node before the robot. The rules are in `obedience_ros.switch`; this only connects them."""

import os
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from obedience_ros.errors import SettingError
from obedience_ros.nodes.off_switch.buttons import EStopInput, JoyResumeInput, JoyStopInput
from obedience_ros.nodes.off_switch.goals import GoalCanceller
from obedience_ros.nodes.off_switch.output import RobotLink
from obedience_ros.nodes.off_switch.reports import SwitchReports
from obedience_ros.ros import discovery, wiring
from obedience_ros.ros.diagnostics import Health
from obedience_ros.ros.heartbeats import Heartbeat
from obedience_ros.ros.loop import WithInfo, every
from obedience_ros.ros.parameters import declare, resolve
from obedience_ros.ros.qos import NEWEST
from obedience_ros.ros.runtime import run
from obedience_ros.ros.services import serve_trigger
from obedience_ros.ros.transport import udp_only
from obedience_ros.ros.twists import TwistInput, Velocity, lag
from obedience_ros.storage import state_folder
from obedience_ros.switch import local
from obedience_ros.switch.latch import Latch, left_running
from obedience_ros.switch.rules import TICK, WARM_UP, Switch
from obedience_ros.switch.settings import SwitchSettings

SETTINGS = (SwitchSettings,)
ANNOUNCE = 0.2  # s between statuses, by which others know that the switch is alive.
DISK = 0.1  # s that the answer to a stop waits for the disk. The zero never does.
HEAD_START = 0.001  # s for which the switch leaves its core to whoever receives a stop's first zero.
HANDOVER = 0.01  # s for which a resume waits, since DDS's own thread may be about to deliver a press.
SEARCH = 10.0  # s after the start in which DDS may still find a server whose goal is older than the stop.
MAX_LAG = 1.0  # s by which the stamp of a call to `resume` may differ from our clock.


class OffSwitch(Node):
    """Passes `cmd_vel_assisted` on to `cmd_vel`, unless the robot is stopped."""

    def __init__(self) -> None:
        super().__init__("off_switch")
        (self._settings,) = declare(self, *SETTINGS)
        file = Path(self._settings.state_file or SwitchSettings.state_file).expanduser()
        self.state_file = state_folder(self.get_namespace()) / file

    def start(self) -> None:
        """Claim the robot, read the latch, and send zeros until `WARM_UP` is over."""
        settings = self._settings
        if (output := self.resolve_topic_name("cmd_vel")) == self.resolve_topic_name("cmd_vel_assisted"):
            raise SettingError(f"{output} is both input and output, so a command would never time out")
        self._sockets = [local.claim(name) for name in (self.resolve_service_name("off_switch/stop"), output)]
        for topic in settings.rival_topics:
            resolve(self, topic)  # A bad name is refused now, and not during a stop.
        self._robot = RobotLink(self, settings)
        self._buttons = buttons = [EStopInput(self, topic) for topic in settings.e_stops]
        buttons += [JoyStopInput(self, settings.stop_button)] if settings.stop_button >= 0 else []
        beats = {resolve(self, topic): topic for topic in settings.heartbeats}
        self._latch = Latch(self.state_file)
        settings, kinds = replace(settings, heartbeats=tuple(beats)), {one.name: one.momentary for one in buttons}
        self._rules = Switch(settings, time.monotonic(), self._latch.found, kinds)
        self._robot.output.on_listener = self._rules.repeat_zeros
        self._state = self._latch.found
        for button in buttons:
            button.listen(self._rules, self._react)
        self._heartbeats = [Heartbeat(self, topic, partial(self._beat, name)) for name, topic in beats.items()]
        index = settings.resume_button
        self._resume_button = JoyResumeInput(self, index, self._resume) if index >= 0 else None
        self._goals = GoalCanceller(self.get_namespace(), settings.cancel_actions)
        self._reports = SwitchReports(self, self._rules, self._robot, self._latch, self._goals)
        self._input: TwistInput | None = None
        self._opening = every(self, WARM_UP, self._open)
        self._timer = every(self, TICK, self._tick)
        self._requests = local.Requests(self._sockets[0], self.create_guard_condition(self._serve_socket).trigger)

    def on_shutdown(self) -> None:
        """Leave the robot at rest, and the latch on the disk."""
        self._robot.send()
        self._serve_socket()
        self._react()
        self._latch.close(timeout=2.0)

    def _open(self) -> None:
        self.destroy_timer(self._opening)
        settings = self._rules.settings
        self._input = TwistInput(
            self, "cmd_vel_assisted", self._command, max_age=settings.timeout, on_stale=self._rules.gate.shut
        )
        self.create_subscription(Float64, "off_switch/resume_at", self._on_resume_at, NEWEST)
        serve_trigger(self, "off_switch/stop", self._stop)
        self.create_service(Trigger, "off_switch/resume", WithInfo(self._on_resume_call))
        self._goals.look(stopped=self._rules.latched is not None)
        self._reports.open(self._input_problems)
        every(self, ANNOUNCE, self._look_and_announce)
        self._look_and_announce()

    def _command(self, velocity: Velocity) -> None:
        self._robot.frame = self._input.frame if self._input else ""
        self._robot.send(self._rules.command(time.monotonic(), velocity))

    def _tick(self) -> None:
        """Send a zero if one is due, and otherwise sleep for as long as the rules allow."""
        if self._input is None:
            self._robot.output.look()  # The first zeros must not wait for the right type.
        if self._rules.tick(now := time.monotonic()):
            self._robot.send()
            self._tick_after(TICK)
        else:
            self._tick_after(self._rules.idle_time(now))
        if self._rules.latched != self._state.stop:
            self._react()
        elif self._rules.latched:
            self._cancel_goals()
            self._robot.measure()

    def _cancel_goals(self) -> None:
        self._rules.goals = self._goals.cancel() if self._rules.latched else []

    def _tick_after(self, seconds: float) -> None:
        if self._timer.timer_period_ns != (period := round(seconds * 1e9)):
            self._timer.timer_period_ns = period
            self._timer.reset()

    def _serve_socket(self) -> None:
        self._requests.serve({b"stop": self._stop, b"status": self._reports.describe})

    def _look_and_announce(self) -> None:
        for button in self._buttons:
            button.look()
        self._reports.announce()
        self._goals.look(stopped=self._rules.latched is not None)
        if self._latch.found.stop and time.monotonic() - self._rules.started < SEARCH:
            self._goals.ask_servers()  # A quick resume must not spare a server that is found late.

    def _beat(self, name: str) -> None:
        self._rules.beat(time.monotonic(), name)

    def _stop(self) -> str:
        self._rules.stop(time.monotonic(), "service")
        self._react()
        headline = self._rules.status(time.monotonic()).headline
        if self._latch.wait(DISK):
            return headline
        return f"{headline}, but that is not on the disk yet: {self._latch.problem or 'the disk is slow'}"

    def _resume(self, sent: float, *, quoted: bool = False) -> list[str]:
        if self._rules.latched:  # A press, an action or a goal may have come since the last look.
            time.sleep(HANDOVER)
            for button in self._buttons:
                button.catch_up()
            self._goals.look(stopped=True)
            self._cancel_goals()
        refusals = (self._rules.resume_at if quoted else self._rules.resume)(time.monotonic(), sent)
        self._react()
        return refusals

    def _on_resume_at(self, sent: Float64) -> None:
        if (refusals := self._resume(sent.data, quoted=True)) and self._rules.latched:
            self.get_logger().warning(f"cannot resume: {'; '.join(refusals)}", throttle_duration_sec=10.0)

    def _on_resume_call(self, _: Trigger.Request, response: Trigger.Response, info: Any) -> Trigger.Response:
        now, age = time.monotonic(), lag(info)
        if abs(age) > MAX_LAG and self._rules.latched:
            refusals = [f"this request is {age:.1f} s old, or the two clocks differ: use `obedience resume`"]
        else:
            refusals = self._resume(now - max(age, 0.0))
        response.success, response.message = not refusals, "; ".join(refusals) or "released"
        return response

    def _react(self) -> None:
        """Follow a change of state: first the zero, then the latch, the goals and the status."""
        before = self._state
        if self._rules.latched and not before.stop:
            self._robot.send()
            time.sleep(HEAD_START)
            self._tick_after(TICK)
        self._state = state = self._rules.state()
        if state != before:
            self._latch.keep(state)
        if state.stop and not before.stop:
            self._goals.rearm()
            self._cancel_goals()
        if (state.stop, state.held) != (before.stop, before.held):
            self._reports.announce(diagnostics=state.stop != before.stop)

    def _input_problems(self) -> list[Health]:
        found = [problem for button in self._buttons for problem in button.problems()]
        others = (self._resume_button, self._input, self._goals, *self._heartbeats)
        return found + [problem for part in others if part and (problem := part.problem)]


def _start() -> OffSwitch:
    """After a crash the base may be rolling on, so find it first. Any other start joins the domain just once."""
    node = discovery.join(
        OffSwitch, lambda node: not left_running(node.state_file) or wiring.listeners(node, "cmd_vel")
    )
    node.start()
    return node


def main() -> int:
    """Run the node."""
    os.environ.update(udp_only(os.environ))
    return run(_start)
