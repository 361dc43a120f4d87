"""A node's health, on `/diagnostics` and in its log."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from obedience_ros.ros.loop import every

OK, WARN, ERROR = 0, 1, 2
TOPIC = "/diagnostics"


@dataclass(frozen=True)
class Health:
    """A node's diagnostic level and message.

    Put numbers that keep changing in `values`, since each new `message` of a warning or an error is logged.
    """

    level: int
    message: str
    values: Mapping[str, object] = field(default_factory=dict)


def worst(findings: Iterable[Health | None], otherwise: str, values: Mapping[str, object] | None = None) -> Health:
    """One `Health` that has the gravest level of the findings, and all their messages, gravest first.

    Args:
        findings: The problems. Those that are None are left out.
        otherwise: The message if there is no problem.
        values: The keys and values to publish with it.
    """
    found = sorted(filter(None, findings), key=lambda health: -health.level) or [Health(OK, otherwise)]
    return Health(found[0].level, "; ".join(health.message for health in found), values or {})


def full_name(namespace: str, name: str) -> str:
    """A node's name as `/diagnostics` has it, such as `/r1/assistant`."""
    return f"{namespace.rstrip('/')}/{name}"


class Diagnostics:
    """Publishes what `report` returns once a second, and whenever `publish` is called."""

    def __init__(self, node: Node, report: Callable[[], Health]) -> None:
        self._node, self._report = node, report
        self._name = full_name(node.get_namespace(), node.get_name())
        self._publisher = node.create_publisher(DiagnosticArray, TOPIC, 10)
        self._last = Health(OK, "")
        every(node, 1.0, self.publish)

    def publish(self) -> None:
        """Report now."""
        health = self._report()
        status = DiagnosticStatus(
            level=bytes([health.level]),
            name=self._name,
            message=health.message,
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=str(value)) for key, value in health.values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
        self._log(health)

    def _log(self, health: Health) -> None:
        last, self._last = self._last, health
        if (health.level, health.message) == (last.level, last.message):
            return
        if health.level == ERROR:
            self._node.get_logger().error(health.message)
        elif health.level == WARN:
            self._node.get_logger().warning(health.message)
        elif last.level != OK:
            self._node.get_logger().info(health.message)
