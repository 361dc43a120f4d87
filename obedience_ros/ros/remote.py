"""Work the off switch from another process, over DDS."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from std_msgs.msg import Float64, String
from std_srvs.srv import Trigger

from obedience_ros.errors import ObedienceError, SettingError
from obedience_ros.ros.diagnostics import OK, TOPIC, full_name
from obedience_ros.ros.loop import Loop
from obedience_ros.ros.runtime import ros
from obedience_ros.switch.status import UNCONFIRMED, Status

REPEAT = 0.5  # s after which an unanswered stop is sent again.
SURVEY = 1.3  # s, in which every node reports on its health at least once.


@dataclass(frozen=True)
class Survey:
    """The switch's status, and what keeps the robot from moving, from the switch back to the operator."""

    status: Status
    reasons: list[str]
    problems: list[str]


class RemoteSwitch:
    """The switch of one robot. Whatever is not answered within `timeout` seconds raises an `ObedienceError`."""

    def __init__(self, node: Node, timeout: float) -> None:
        self._node, self._loop, self._timeout = node, Loop(node), timeout
        self._statuses = list[String]()
        self._subscription: Any = None

    def stop(self) -> str:
        """Stop the robot, and return the switch's answer."""
        client: Any = self._node.create_client(Trigger, "off_switch/stop")
        calls, deadline = list[Any](), time.monotonic() + self._timeout
        while self._spin(client.service_is_ready, deadline):
            calls.append(client.call_async(Trigger.Request()))
            self._spin(lambda: any(call.done() for call in calls), min(time.monotonic() + REPEAT, deadline))
            if call := next((call for call in calls if call.done()), None):
                return str(call.result().message)
        raise self._silence(UNCONFIRMED)

    def status(self, failure: str = UNCONFIRMED) -> Status:
        """The next status. `failure` heads the error if none comes."""
        # Not transient local: only a switch that is running now may answer.
        self._subscription = self._subscription or self._node.create_subscription(
            String, "off_switch/status", self._statuses.append, 1
        )
        if not self._spin(lambda: self._statuses, time.monotonic() + self._timeout):
            raise self._silence(failure)
        return Status.from_json(self._statuses.pop().data)

    def resume(self, asked: float) -> None:
        """Clear the stops that came before the person `asked`, by our steady clock."""
        publisher, failure = self._node.create_publisher(Float64, "off_switch/resume_at", 1), "no resume was confirmed"
        status, estimates = self.status(failure), []
        deadline = time.monotonic() + self._timeout
        while status.engaged or status.blockers:
            # A status that was slow to arrive gives too early a time, never too late, so the best of a few is taken.
            estimates.append(status.clock - (time.monotonic() - asked))
            if (refusals := status.refusals(max(estimates))) and (status.blockers or len(estimates) > 3):
                raise ObedienceError(f"cannot resume: {'; '.join(refusals)}")
            if time.monotonic() > deadline:
                raise self._silence(failure)
            if not refusals:  # This status shows no stop since the person asked, so its clock stands for that time.
                publisher.publish(Float64(data=status.clock))
            status = self.status(failure)

    def survey(self) -> Survey:
        """Listen for a moment to the switch, and to the other nodes of its namespace."""
        decisions: list[String] = []
        reports: list[DiagnosticArray] = []
        self._node.create_subscription(String, "assistant/decisions", decisions.append, 1)
        self._node.create_subscription(DiagnosticArray, TOPIC, reports.append, 100)
        self.status("no status")
        self._spin(lambda: False, time.monotonic() + SURVEY)
        status = self.status("no status")
        reasons = status.reasons()
        if status.input in ("silent", "zero"):
            reasons += self._upstream(decisions)
        return Survey(status, reasons, status.problems + self._complaints(reports))

    def _upstream(self, decisions: list[String]) -> list[str]:
        with suppress(LookupError, ValueError, TypeError):
            decision = json.loads(decisions[-1].data)
            return [f"the assistant says: {decision['reason']}"]
        for topic, cure in (("cmd_vel_teleop", "the teleop node"), ("cmd_vel_assisted", "the assistant, or Nav2")):
            name = self._node.resolve_topic_name(topic)
            if self._node.count_subscribers(name) and not self._node.count_publishers(name):
                return [f"nothing publishes on {name}: start {cure}, or remap its output there"]
        return []

    def _complaints(self, reports: list[DiagnosticArray]) -> list[str]:
        namespace = self._node.get_namespace()
        latest = {one.name: one for report in reports for one in report.status if one.hardware_id == namespace}
        latest.pop(full_name(namespace, "off_switch"), None)
        return [f"{name}: {one.message}" for name, one in sorted(latest.items()) if ord(one.level) != OK]

    def _spin(self, condition: Callable[[], object], deadline: float) -> bool:
        while time.monotonic() < deadline:
            if condition():
                return True
            self._loop.spin_once(0.005)
        return False

    def _silence(self, failure: str) -> ObedienceError:
        namespace, domain = self._node.get_namespace(), os.environ.get("ROS_DOMAIN_ID") or 0
        services = (name.rpartition("/off_switch/stop") for name, _ in self._node.get_service_names_and_types())
        others = sorted({head or "/" for head, found, tail in services if found and not tail} - {namespace})
        hint = f"; try --namespace {' or '.join(others)}" if others else ""
        where = f"namespace {namespace} of ROS domain {domain}"
        return ObedienceError(f"{failure}: no off switch answered within {self._timeout:g} s in {where}{hint}")


@contextmanager
def hidden_node(namespace: str) -> Iterator[Node]:
    """Join the ROS domain as a node that tools do not list. Raises `SettingError` for a bad namespace."""
    with ros([]):
        try:
            node = Node(
                f"_obedience_{os.getpid()}",
                namespace="/" + namespace.strip("/"),
                enable_rosout=False,
                start_parameter_services=False,
            )
        except NameValidationException as error:
            raise SettingError(" ".join(str(error).split())) from None
        try:
            yield node
        finally:
            node.destroy_node()
