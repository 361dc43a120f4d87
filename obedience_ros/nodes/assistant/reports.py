"""What the assistant publishes besides commands. Each topic but the summary costs nothing until somebody listens."""

import math
import time
from typing import Any

import numpy as np
from std_msgs.msg import String

from obedience_ros.control.outcome import Outcome
from obedience_ros.nodes.assistant.markers import Markers
from obedience_ros.records.folder import forget_everywhere
from obedience_ros.records.journal import Journal
from obedience_ros.ros.clock import ros_time
from obedience_ros.ros.diagnostics import WARN, Health
from obedience_ros.ros.loop import every
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.shared_control import SharedControlNode
from obedience_ros.schema import dumps
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.braking import BrakingMonitor
from obedience_ros.teleop.messages import DecisionMessage, Measured, SummaryMessage, SurroundingsMessage
from obedience_ros.teleop.sensing.geometry import as_rows
from obedience_ros.teleop.sensing.sensors import ODOM, TF_STATIC

LONG_TIMEOUT = 2.0
PERIOD = 0.1
"""Seconds between pages of the journal, and between views of the surroundings."""
MAX_POINTS = 360


class Reports:
    """Publishes the assistant's decisions, summary, surroundings, journal and markers."""

    def __init__(self, node: SharedControlNode, assistant: Assistant) -> None:
        self._node, self._assistant, self._inputs = node, assistant, node.inputs
        self._decisions = node.create_publisher(String, "assistant/decisions", 10)
        self._summary = node.create_publisher(String, "assistant/summary", LATCHED)
        self._surroundings = node.create_publisher(String, "assistant/surroundings", 1)
        self._pages = node.create_publisher(String, "assistant/journal", 50)
        self._forgotten = node.create_publisher(String, "assistant/forgotten", 10)
        self._markers = Markers(node, assistant.footprint, assistant.sensors.settings.base_frame)
        names = (*assistant.sensors.topics, "cmd_vel_teleop", "cmd_vel_assisted", "insist")
        self._topics = {name: node.resolve_topic_name(name) for name in names}
        self._journal = Journal(assistant, node.inputs, self._topics)
        self._braking = BrakingMonitor(assistant.settings, assistant.settings.reaction_time)
        if (timeout := node.inputs.settings.order_timeout) > LONG_TIMEOUT:
            line = f"with this order_timeout, the robot drives on for {timeout:g} s after a link dies"
            node.get_logger().warning(line)
        self.summarise()
        every(node, 1.0, self.summarise)
        every(node, PERIOD, self._stream)

    @property
    def problem(self) -> Health | None:
        """A warning if the base keeps braking worse than its settings say."""
        return Health(WARN, warning) if (warning := self._braking.warning()) else None

    def tell(self, decision: Outcome) -> None:
        """Report a decision whose output has been sent."""
        self._journal.decide(decision)
        self._braking.command(decision.output)
        if self._decisions.get_subscription_count():
            self._decisions.publish(String(data=dumps(self._describe(decision))))
        self._markers.show(time.monotonic(), decision)

    def heard(self, now: float, topic: str, message: Any, clock: float) -> None:
        """Report a sensor's message.

        Args:
            now: When it arrived.
            topic: The sensor's name.
            message: What it sent.
            clock: Its arrival on the clock that stamps should follow.
        """
        if topic != TF_STATIC:
            self._journal.take(now, topic, message, clock)
        if topic == ODOM and (velocity := self._assistant.sensors.velocity(now)):
            self._braking.measure(now, velocity)

    def note(self, change: str) -> None:
        """Report a stop, as "veto", or else the name of a parameter that has been set."""
        if change == "veto":
            self._journal.veto()
        else:
            self._send_page()  # So that no page is about two operators.
            self._journal.snapshot(self._node.profiles.operator, changed=True)
            self._send_page()
        self.summarise()

    def forget(self, operator: str) -> str:
        """Delete an operator's records, on the disk and in a running recorder's memory, and say what was done."""
        self._journal.discard()
        self._forgotten.publish(String(data=operator))
        self.note("operator")
        return forget_everywhere(operator, self._node.get_namespace(), self._node.get_parameter("profile_folder").value)

    def summarise(self) -> None:
        """What has been learnt, and all that a display needs to know of the robot."""
        assistant = self._assistant
        limits = assistant.settings
        content = SummaryMessage(
            **vars(assistant.summary()),
            operator=self._node.profiles.operator,
            footprint=assistant.footprint.outline(),
            max_speed=limits.max_speed,
            max_reverse=limits.reverse_speed,
            max_turn=limits.max_turn,
            holds_orders=bool(self._inputs.settings.order_heartbeat),
            shadow=self._inputs.settings.shadow,
            blocked=self._inputs.blocked,
        )
        self._summary.publish(String(data=dumps(content)))
        self._markers.show(time.monotonic(), None)

    def _describe(self, decision: Outcome) -> DecisionMessage:
        step = decision.step
        speed, turn, sideways = (axis if math.isfinite(axis) else 0.0 for axis in decision.request.order)
        return DecisionMessage(
            time=ros_time(self._node),
            order=(speed, turn),
            command=step.command,
            sideways=(sideways, step.sideways),
            mode=step.mode,
            obeyed=bool(step.obeyed),
            reason=step.reason,
            cause=step.cause,
            bearing=step.bearing,
            blocked=bool(decision.request.blocked),
            shadow=self._inputs.settings.shadow,
            vetoed=bool(step.vetoed),
            **vars(self._measure(decision.request.time)),
        )

    def _measure(self, now: float) -> Measured:
        sensors = self._assistant.sensors
        gap = sensors.perception.gap()
        return Measured(pose=sensors.pose(now), velocity=sensors.velocity(now), gap=gap if math.isfinite(gap) else None)

    def _send_page(self) -> None:
        if self._pages.get_subscription_count():
            self._pages.publish(String(data=self._journal.turn_page(time.monotonic(), self._node.profiles.operator)))
        else:
            self._journal.discard()

    def _stream(self) -> None:
        self._send_page()
        if self._surroundings.get_subscription_count():
            self._surroundings.publish(String(data=dumps(self._survey(), compact=True)))

    def _survey(self) -> SurroundingsMessage:
        """The guard keeps only what is near, so the rest of each sensor's last reading is added, for remote drivers."""
        sensors, perception, now = self._assistant.sensors, self._assistant.sensors.perception, self._node.now()
        seen, problems = perception.surroundings(), sensors.problems(now)
        parts = [seen.obstacles]
        for source in (source for source in perception.sources.values() if now - source.time < sensors.timeout):
            far = source.reading.points[np.abs(source.reading.points) >= perception.horizon]
            parts.append(source.pose.seen_from(perception.odometer.pose).place(far))
        people = [(one.position, one.velocity) for one in seen.people]
        return SurroundingsMessage(
            points=np.concatenate([_thin(part) for part in parts]).ravel().tolist(),
            people=as_rows(people).reshape(-1, 4).round(3).tolist(),
            drops=_thin(seen.drops).tolist(),
            distrusted={self._topics[name]: why for name, why in problems.items()},
            **vars(self._measure(now)),
        )


def _thin(points: np.ndarray) -> np.ndarray:
    """At most `MAX_POINTS` rows of x, y, to the millimetre."""
    return as_rows(points[:: 1 + len(points) // MAX_POINTS]).round(3)
