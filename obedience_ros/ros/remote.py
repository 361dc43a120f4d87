"""Work the off switch from another process."""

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
from std_msgs.msg import String
from std_srvs.srv import Trigger

from obedience_ros.errors import ObedienceError, SettingError
from obedience_ros.ros.diagnostics import OK, TOPIC, full_name
from obedience_ros.ros.loop import Loop
from obedience_ros.ros.runtime import ros
from obedience_ros.switch.status import Status

REPEAT = 0.5  # s after which an unanswered stop is sent again.
SURVEY = 1.3  # s, in which every node reports on its health at least once.


@dataclass(frozen=True)
class Survey:
    """The switch's status, and what keeps the robot from moving, from the switch back to the operator."""

    status: Status
    reasons: list[str]
    problems: list[str]


class Remote:
    """The switch of one robot. Whatever is not confirmed within `timeout` seconds raises an `ObedienceError`."""

    def __init__(self, node: Node, timeout: float) -> None:
        self._node, self._loop, self._timeout = node, Loop(node), timeout
        self._deadline = time.monotonic() + timeout

    def stop(self) -> str:
        """Stop the robot, and return the switch's answer."""
        return self._call("stop", REPEAT, "THE STOP WAS NOT CONFIRMED")

    def resume(self) -> str:
        """Release the stop. This is sent only once, since a repeat could clear a newer stop."""
        return self._call("resume", self._timeout, "the resume was not confirmed")

    def survey(self) -> Survey:
        """Listen for a moment to the switch, and to the other nodes of its namespace."""
        statuses: list[String] = []
        decisions: list[String] = []
        reports: list[DiagnosticArray] = []
        # Not transient local: only a switch that is running now may answer.
        self._node.create_subscription(String, "off_switch/status", statuses.append, 1)
        self._node.create_subscription(String, "assistant/decisions", decisions.append, 1)
        self._node.create_subscription(DiagnosticArray, TOPIC, reports.append, 100)
        if not self._spin(lambda: statuses, self._deadline):
            raise self._silence("no status")
        self._spin(lambda: False, time.monotonic() + SURVEY)
        status = Status.from_json(statuses[-1].data)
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

    def _call(self, verb: str, repeat: float, failure: str) -> str:
        client: Any = self._node.create_client(Trigger, f"off_switch/{verb}")
        calls: list[Any] = []
        while self._spin(client.service_is_ready, self._deadline):
            calls.append(client.call_async(Trigger.Request()))
            self._spin(lambda: any(call.done() for call in calls), min(time.monotonic() + repeat, self._deadline))
            for response in (call.result() for call in calls if call.done()):
                if not response.success:
                    raise ObedienceError(f"cannot {verb}: {response.message}")
                return str(response.message)
        raise self._silence(failure)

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
def connect(namespace: str, timeout: float) -> Iterator[Remote]:
    """Join the ROS domain as a hidden node."""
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
            yield Remote(node, timeout)
        finally:
            node.destroy_node()
