"""Subscribes to a robot's sensors for a few seconds, and says which of them to record."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from rclpy.node import Node

from obedience_ros.commissioning.check.robot_setup import SCAN, Setup, offered
from obedience_ros.commissioning.check.sensors import CAMERAS, SensorSurvey
from obedience_ros.control.transforms import frame_name
from obedience_ros.errors import InputError
from obedience_ros.ros import wiring
from obedience_ros.ros.clock import onward_clock
from obedience_ros.ros.diagnostics import OK, WARN, Health
from obedience_ros.ros.listening import Listener, MovingTransforms
from obedience_ros.teleop.sensing.sensors import SensorSettings

Spin = Callable[[Callable[[], object], float], None]
"""Spins the node until a condition holds, or for at most so many seconds."""


class SensorListener:
    """Feeds a `SensorSurvey` from the live topics.

    Args:
        node: A hidden node in the robot's namespace.
        setup: The robot's sensors and topics.
        transforms: Those of `/tf_static`. The list may still grow.
    """

    def __init__(self, node: Node, setup: Setup, transforms: list[Any]) -> None:
        self._node, self._setup, self._now = node, setup, onward_clock(node)
        self.survey = SensorSurvey(setup, lambda name: setup.topic(node, name))
        self._names = {topic: name for name, topic in self.survey.topics.items()}
        self._static, self._placed = transforms, 0
        self._moving, self._needs_tf = MovingTransforms(node), False
        self._unused_scans: dict[str, Any] = {}

    def listen(self, spin: Spin, timeout: float, seconds: float) -> list[Health]:
        """Listen, and give the findings.

        Args:
            spin: Spins the node.
            timeout: The most seconds to wait for every sensor's first message.
            seconds: How long to listen after that.
        """
        listener, node = Listener(self._node, self._hear), self._node

        def poll() -> None:
            listener.look(*self._names, *offered(node, SCAN))
            self._place()
            self.survey.sample(self._now())

        def all_heard() -> bool:
            poll()
            return all(self.survey.frames[name] or not node.count_publishers(one) for one, name in self._names.items())

        spin(all_heard, timeout)
        spin(poll, seconds)
        listener.close()
        found = [*self.survey.findings(self._now()), *self._unused()]
        for name, kind in self.survey.sensors.topics.items():
            found += wiring.source_faults(
                node, self.survey.topics[name], [kind], "the assistant's input", required=False
            )
        return found

    def record_command(self) -> str:
        """The command that records all that `obedience calibrate` and `obedience replay` read of this robot."""
        frames = ["tf_static", "/tf_static", *["tf", "/tf"] * self._needs_tf]
        inputs = dict.fromkeys([*self._names, *map(self._node.resolve_topic_name, frames)])
        topics = [self._setup.topic(self._node, "cmd_vel"), *filter(self._node.count_publishers, inputs)]
        return shlex.join(["ros2", "bag", "record", "-o", "drive", *topics])

    def _hear(self, topic: str, kind: str, message: Any) -> None:
        if topic not in self._names:
            self._unused_scans[topic] = message
            return
        name, clock = self._names[topic], self._node.get_clock().now().nanoseconds / 1e9
        if kind == self.survey.sensors.topics[name] and self.survey.sensors.needs_tf(name, message):
            self._needs_tf = True
            self._place()
        self.survey.hear(self._now(), name, kind, message, clock)

    def _place(self) -> None:
        """Give the sensors the transforms that have come since the last call."""
        with suppress(InputError):  # A sensor that a bad transform leaves unplaced is named.
            if self._placed < len(self._static):
                self._placed = len(self._static)
                self.survey.sensors.place(self._static)
            for message in self._moving.take() if self._needs_tf else ():
                self.survey.sensors.place(message.transforms, static=False)

    def _unused(self) -> Iterator[Health]:
        """Name each sensor topic that the settings do not list.

        It is no warning if a topic of its kind is listed, since it is then often the same sensor's, unfiltered. A
        lidar in a frame of its own that sees the world is another sensor, and so is always a warning.
        """
        used_frames = {frame for frames in self.survey.frames.values() for frame in frames}
        cameras = any(self._setup.robot.sensors.cloud_topics + self._setup.robot.sensors.depth_topics)
        for message in dict.fromkeys(kind.message for kind in SensorSettings.kinds()):
            kinds = [kind for kind in SensorSettings.kinds() if kind.message == message]
            topics = offered(self._node, message)
            covered = bool({*topics} & self._names.keys()) or (cameras and kinds[0].name in CAMERAS)
            for topic in [topic for topic in topics if topic not in self._names]:
                scan = self._unused_scans.get(topic)
                other = scan and frame_name(scan.header.frame_id) not in used_frames and self._sees_the_world(scan)
                words = f"nothing guards by {topic}: to use it, list it in {' or '.join(kind.topics for kind in kinds)}"
                yield Health(OK if covered and not other else WARN, words)

    def _sees_the_world(self, scan: Any) -> bool:
        """Whether it has beams that get past the robot."""
        nearest = max(scan.range_min, self.survey.sensors.perception.footprint.reach)
        return bool((np.asarray(scan.ranges) > nearest).any())
