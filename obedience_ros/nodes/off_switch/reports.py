"""What the switch tells others: `off_switch/engaged`, `off_switch/status` and `/diagnostics`."""

import time
from collections.abc import Callable
from dataclasses import replace

from rclpy.node import Node
from std_msgs.msg import Bool, String

from obedience_ros.nodes.off_switch.goals import GoalCanceller
from obedience_ros.nodes.off_switch.output import RobotLink
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health, worst
from obedience_ros.ros.qos import LATCHED, NEWEST
from obedience_ros.switch.latch import Latch
from obedience_ros.switch.rules import Switch
from obedience_ros.switch.status import Status

YOUNG = 10.0  # s after the start in which a switch gives way to an older one on another computer.


class SwitchReports:
    """Silent until `open` is called, since rivals and odometry take time to discover.

    Args:
        node: The switch's.
        rules: Give the stop, and what blocks a resume.
        robot: Gives the rivals and the measured motion.
        latch: Gives any trouble with the disk.
        goals: Gives the actions that a stop cancels.
    """

    def __init__(self, node: Node, rules: Switch, robot: RobotLink, latch: Latch, goals: GoalCanceller) -> None:
        self._node, self._rules, self._robot, self._latch, self._goals = node, rules, robot, latch, goals
        self._diagnostics: Diagnostics | None = None
        self._problems: list[Health] = []
        self._engaged = node.create_publisher(Bool, "off_switch/engaged", LATCHED)
        self._status = node.create_publisher(String, "off_switch/status", LATCHED)
        self._others = node.create_subscription(String, "off_switch/status", self._give_way, NEWEST)

    def open(self, input_problems: Callable[[], list[Health]]) -> None:
        """Start reporting."""
        self._diagnostics = Diagnostics(self._node, lambda: self._health(input_problems()))
        self._diagnostics.publish()

    def announce(self, *, diagnostics: bool = False) -> None:
        """Publish the status, unless the switch may yet find that it missed a stop. Others take silence for one."""
        if self._diagnostics and not self._rules.is_undecided:
            self._engaged.publish(Bool(data=self._rules.latched is not None))
            self._status.publish(String(data=self.describe(self._rules.issue_clock(time.monotonic()))))
            if diagnostics:
                self._diagnostics.publish()

    def describe(self, clock: float | None = None) -> str:
        """The status, as JSON. Only one that is published has a `clock` that a resume may quote."""
        status = replace(
            self._rules.status(clock or time.monotonic()),
            problems=[one.message for one in self._problems],
            output=self._robot.output.topic,
            cancels=self._goals.cancels,
            leaves=self._goals.leaves,
        )
        if status.engaged:
            motion, source = self._robot.motion() if self._diagnostics else ("unknown", "odometry")
            rivals = [rival.message for rival in self._robot.rivals()]
            status = replace(status, rivals=rivals, motion=motion, motion_source=source)
        return status.to_json()

    def _health(self, found: list[Health]) -> Health:
        status, settings = self._rules.status(time.monotonic()), self._rules.settings
        self._problems = found = found + self._robot.problems()
        if self._latch.problem:
            found.append(Health(ERROR, self._latch.problem))
        if status.input == "too fast":
            limits = f"max_speed ({settings.max_speed:g}) or max_turn ({settings.max_turn:g})"
            found.append(Health(WARN, f"commands are being scaled down to the switch's {limits}"))
        values = {"engaged": status.engaged, "input": status.input, "state_file": self._latch.path}
        return worst([Health(WARN, status.headline) if status.engaged else None, *found], status.headline, values)

    def _give_way(self, message: String) -> None:
        """Only a live status shows another switch, since one that was killed can linger in the graph."""
        other, age = Status.from_json(message.data), time.monotonic() - self._rules.started
        if age > YOUNG:
            self._node.destroy_subscription(self._others)
        elif other.started != self._rules.started and other.clock - other.started > age:
            where = self._node.get_namespace()
            raise SystemExit(f"error: another off switch already runs in {where}, on another computer")
