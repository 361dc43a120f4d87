"""The `console` node: a page in the browser to drive, see why, answer and stop."""

import socket
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, Float64, String
from std_srvs.srv import Trigger

from obedience_ros.console.access import AccessControl
from obedience_ros.console.controller import ConsoleController
from obedience_ros.console.frame import frame
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.console.state import RobotState
from obedience_ros.ros.diagnostics import WARN, Diagnostics, Health, worst
from obedience_ros.ros.loop import every
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED, NEWEST
from obedience_ros.ros.runtime import run
from obedience_ros.ros.twists import TwistOutput
from obedience_ros.storage import state_folder

SETTINGS = (ConsoleSettings,)
STOP = "off_switch/stop"
ARM_SERVICES = ("arm_simulator/reset", "reacher/forget")
ALWAYS = {
    **dict.fromkeys(("off_switch/status", "assistant/summary", "supervisor/summary", "reacher/summary"), LATCHED),
    "actions": 100,
    "offers": 10,
}
SIMULATED = {"simulator/scene": LATCHED, "simulator/state": NEWEST, "arm_simulator/state": NEWEST}
WHILE_WATCHED = {
    "proposals": 100,
    "assistant/decisions": 10,
    "assistant/surroundings": NEWEST,
    "reacher/decisions": NEWEST,
}
"""The supervisor waits for an answer if anyone listens, and the other nodes spare their work if nobody does."""


class RobotClient:
    """The controller's `RobotInterface`. It is called in the server's thread, and does the work in the node's.

    Args:
        node: The console's node.
        state: What the other nodes last said.
        simulated: Whether it may also publish `joy`, for the simulated arm.
    """

    def __init__(self, node: Any, state: RobotState, simulated: bool) -> None:
        self._state = state
        self._joy, self._axes = node.create_publisher(Joy, "joy", 10) if simulated else None, [0.0, 0.0]
        self.orders = TwistOutput(node, "cmd_vel_teleop")
        self._insist, self._insisting = node.create_publisher(Bool, "insist", 1), False
        self._supervisor = {topic: node.create_publisher(String, topic, 10) for topic in ("orders", "answers")}
        self._resumes = node.create_publisher(Float64, "off_switch/resume_at", 1)
        self._triggers = {
            name: node.create_client(Trigger, name)
            for name in (STOP, "simulator/reset", "assistant/forget", "assistant/forget_surroundings", *ARM_SERVICES)
        }
        self._setters = {
            name: node.create_client(SetParameters, f"{name}/set_parameters")
            for name in ("assistant", "reacher", "supervisor", "arm_simulator")
        }
        self._jobs, self._newest = deque[Callable[[], Any]](), deque[tuple[Any, float, float, bool]](maxlen=1)
        self._wake = node.create_guard_condition(self.work)

    def order(self, speed: float, turn: float, insist: bool) -> None:
        self._newest.append((self.orders.publish, speed, turn, insist))
        self._wake.trigger()

    def stick(self, ahead: float, left: float, insist: bool) -> None:
        self._newest.append((self._move_stick, ahead, left, insist))
        self._wake.trigger()

    def press(self, button: int) -> None:
        # The button is first shown to be up, since the reacher takes one that is down from the start for stuck.
        for down in (None, button, None):
            self._later(partial(self._send_joy, down))

    def resume(self, clock: float) -> None:
        self._later(lambda: self._resumes.publish(Float64(data=clock)))

    def tell_supervisor(self, topic: str, text: str) -> None:
        self._later(lambda: self._supervisor[topic].publish(String(data=text)))

    def trigger(self, service: str) -> None:
        self._later(lambda: self._call(self._triggers[service], Trigger.Request()))

    def set_parameter(self, node: str, name: str, value: bool | str) -> None:
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        self._later(lambda: self._call(self._setters[node], request))

    def work(self) -> None:
        while self._jobs:
            self._jobs.popleft()()
        if self._newest:
            send, speed, turn, insist = self._newest.pop()
            if insist or self._insisting:
                self._insist.publish(Bool(data=insist))
            self._insisting = insist
            send(speed, turn)

    def _move_stick(self, ahead: float, left: float) -> None:
        self._axes = [float(left), float(ahead)]
        self._send_joy(None)

    def _send_joy(self, down: int | None) -> None:
        if self._joy:
            self._joy.publish(Joy(axes=self._axes, buttons=[int(down == button) for button in (0, 1)]))

    def _later(self, job: Callable[[], Any]) -> None:
        self._jobs.append(job)
        self._wake.trigger()

    def _call(self, client: Any, request: Any) -> None:
        if client.service_is_ready():
            client.call_async(request).add_done_callback(lambda future: self._note_refusal(future.result()))
        elif client is not self._triggers[STOP]:  # A stop is repeated, and the banner reports on it.
            self._state.refusal.put(f"not done: nothing serves {client.srv_name}", time.monotonic())

    def _note_refusal(self, response: Any) -> None:
        if isinstance(response, SetParameters.Response):
            done, reason = response.results[0].successful, response.results[0].reason
        else:
            done, reason = response.success, response.message
        if not done:
            self._state.refusal.put(f"not done: {reason}", time.monotonic())


class ConsoleNode(Node):
    def __init__(self) -> None:
        from obedience_ros.console.server import Server  # Here, a missing aiohttp is explained in one line.

        super().__init__("console")
        (settings,) = declare(self, *SETTINGS)
        access = AccessControl(settings, state_folder(self.get_namespace()))
        self._state = RobotState(time.monotonic())
        self._client = RobotClient(self, self._state, settings.simulated)
        self._controller, view = self._control(settings)
        self._subscribe(ALWAYS | SIMULATED if settings.simulated else ALWAYS)
        self._watched: list[Any] = []
        every(self, 0.1, self._follow_pages)
        Diagnostics(self, self._health)
        self._server = Server(self._controller, access, settings.host, settings.port, view)
        self._address = _address(settings.host, self._server.port)
        token = f" with the token in {access.token_file}" if access.token_file else ""
        self.get_logger().info(f"open {self._address}{token}")

    def on_shutdown(self) -> None:
        self._server.close()
        self._client.work()

    def _control(self, settings: ConsoleSettings) -> tuple[ConsoleController, Callable[..., Any]]:
        """The rules for a page's requests, and the function that makes its frames."""
        if not settings.study:
            return ConsoleController(settings, self._state, self._client), frame
        # Only a study pays for importing the simulator and the policies.
        from obedience_ros.studies.user_study.blinding import blinded_frame
        from obedience_ros.studies.user_study.controller import StudyController

        controller = StudyController(settings, self._state, self._client)
        every(self, 0.2, controller.check)
        return controller, blinded_frame

    def _subscribe(self, topics: dict[str, Any]) -> list[Any]:
        return [
            self.create_subscription(String, topic, partial(self._hear, topic), qos) for topic, qos in topics.items()
        ]

    def _hear(self, topic: str, message: String) -> None:
        self._state.receive(topic, message.data, time.monotonic())

    def _follow_pages(self) -> None:
        if self._controller.pages and not self._watched:
            self._watched = self._subscribe(WHILE_WATCHED)
        elif not self._controller.pages:
            while self._watched:
                self.destroy_subscription(self._watched.pop())

    def _health(self) -> Health:
        controller = self._controller
        stopping = (
            Health(WARN, "the off switch has not confirmed a page's stop") if controller.switch.stopping else None
        )
        message = "no page is driving" if controller.lease.driver is None else "a page is driving"
        values = {"address": self._address, "pages": len(controller.pages)}
        return worst([stopping, self._client.orders.problem], message, values)


def _address(host: str, port: int) -> str:
    if host in ("", "0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def main() -> int:
    return run(ConsoleNode)


if __name__ == "__main__":
    raise SystemExit(main())
