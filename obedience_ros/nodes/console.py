"""The `console` node: a page in the browser to drive, see why, answer and stop."""

import socket
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, String, UInt32
from std_srvs.srv import Trigger

from obedience_ros.console.access import AccessControl
from obedience_ros.console.controller import Controller
from obedience_ros.console.messages import DecisionMessage, ProposalMessage, SummaryMessage, read_action_id, read_status
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.console.state import RobotState
from obedience_ros.nodes.assistant.sensors import ScanInput
from obedience_ros.ros.diagnostics import WARN, Diagnostics, Health, worst
from obedience_ros.ros.loop import every
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.runtime import run
from obedience_ros.ros.twists import TwistOutput
from obedience_ros.storage import state_folder
from obedience_ros.teleop import Footprint
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.sensing.lidars import Lidars, LidarSettings

SETTINGS = (ConsoleSettings, LidarSettings)


class RobotClient:
    """The controller's `RobotInterface`. It is called in the server's thread, and does the work in the node's."""

    def __init__(self, node: Any, state: RobotState) -> None:
        self._state = state
        self.orders = TwistOutput(node, "cmd_vel_teleop")
        self._insist, self._insisting = node.create_publisher(Bool, "insist", 1), False
        self._answers = node.create_publisher(String, "answers", 10)
        self._stop, self._resume, self._reset = (
            node.create_client(Trigger, name) for name in ("off_switch/stop", "off_switch/resume", "simulator/reset")
        )
        self._shadow = node.create_client(SetParameters, "assistant/set_parameters")
        self._jobs, self._newest = deque[Callable[[], Any]](), deque[tuple[float, float, bool]](maxlen=1)
        self._wake = node.create_guard_condition(self.work)

    def order(self, speed: float, turn: float, insist: bool) -> None:
        self._newest.append((speed, turn, insist))
        self._wake.trigger()

    def stop(self) -> None:
        self._call(self._stop, Trigger.Request())

    def resume(self) -> None:
        self._call(self._resume, Trigger.Request(), self._note_refusal)

    def reset(self) -> None:
        self._call(self._reset, Trigger.Request())

    def set_help(self, on: bool) -> None:
        shadow = Parameter("shadow", value=not on).to_parameter_msg()
        self._call(self._shadow, SetParameters.Request(parameters=[shadow]))

    def answer(self, text: str) -> None:
        self._later(lambda: self._answers.publish(String(data=text)))

    def work(self) -> None:
        while self._jobs:
            self._jobs.popleft()()
        if self._newest:
            speed, turn, insist = self._newest.pop()
            if insist or self._insisting:
                self._insist.publish(Bool(data=insist))
            self._insisting = insist
            self.orders.publish(speed, turn)

    def _later(self, job: Callable[[], Any]) -> None:
        self._jobs.append(job)
        self._wake.trigger()

    def _call(self, client: Any, request: Any, done: Callable[[Any], None] = lambda future: None) -> None:
        self._later(lambda: client.service_is_ready() and client.call_async(request).add_done_callback(done))

    def _note_refusal(self, future: Any) -> None:
        response = future.result()
        self._state.refusal.put("" if response.success else response.message, time.monotonic())


class ConsoleNode(Node):
    def __init__(self) -> None:
        from obedience_ros.console.server import Server  # Here, a missing aiohttp is explained in one line.

        super().__init__("console")
        settings, mounts = declare(self, *SETTINGS)
        access = AccessControl(settings, state_folder(self.get_namespace()))
        self._state = RobotState()
        self._client = RobotClient(self, self._state)
        self._controller = Controller(settings, self._state, self._client)
        self._listen(settings.simulated)
        self._proposals: Any = None
        # Nothing is masked, since the page draws the body over the robot's own returns.
        self._lidars = Lidars(mounts, Footprint(BodySettings(radius=0.01)))
        self._scans = ScanInput(self, self._lidars, self._on_scan)
        every(self, 0.2, self._follow_pages)
        Diagnostics(self, self._health)
        self._server = Server(self._controller, access, settings.host, settings.port)
        self._address = _address(settings.host, self._server.port)
        token = f" with the token in {access.token_file}" if access.token_file else ""
        self.get_logger().info(f"open {self._address}{token}")

    def on_shutdown(self) -> None:
        self._server.close()
        self._client.work()

    def _listen(self, simulated: bool) -> None:
        state = self._state
        self._receive("off_switch/status", read_status, state.status.put, LATCHED)
        self._receive("assistant/summary", SummaryMessage.read, state.summary.put, LATCHED)
        self._receive("assistant/decisions", DecisionMessage.read, state.put_decision, 10)
        self._receive("actions", read_action_id, state.settle, 100)
        if simulated:
            self.create_subscription(
                UInt32, "simulator/contacts", lambda n: setattr(state, "contacts", n.data), LATCHED
            )

    def _receive(self, topic: str, read: Callable[[str], Any], keep: Callable[[Any, float], None], qos: Any) -> Any:
        return self.create_subscription(String, topic, lambda text: keep(read(text.data), time.monotonic()), qos)

    def _on_scan(self, topic: str, scan: Any) -> None:
        self._lidars.scan(time.monotonic(), topic, scan)
        if self._controller.pages and (view := self._lidars.view):
            self._state.put_points(view.points, view.time)

    def _follow_pages(self) -> None:
        """The supervisor waits for an answer if anyone listens, so listen only while a page is open."""
        if self._controller.pages and self._proposals is None:
            self._proposals = self._receive("proposals", ProposalMessage.read, self._state.put_proposal, 100)
        elif self._proposals is not None and not self._controller.pages:
            self.destroy_subscription(self._proposals)
            self._proposals = None
        problem = self._scans.problem(since=time.monotonic() - 1.0)
        self._state.scan_problem = problem.message if problem else ""

    def _health(self) -> Health:
        unconfirmed = (
            Health(WARN, "the off switch has not confirmed a page's stop") if self._controller.stopping else None
        )
        values = {"address": self._address, "pages": len(self._controller.pages)}
        state = "no page is driving" if self._controller.lease.driver is None else "a page is driving"
        return worst([unconfirmed, self._client.orders.problem], state, values)


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/"


def main() -> int:
    return run(ConsoleNode)


if __name__ == "__main__":
    raise SystemExit(main())
