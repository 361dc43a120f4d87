"""A robot's sensor messages, of rclpy or of a bag, on their way to its `Perception`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from obedience_ros.control.transforms import StaticTransforms, frame_name, pose_from_angles
from obedience_ros.errors import InputError
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.kinds import Mounting, Reader
from obedience_ros.teleop.sensing.odometry_input import ODOM, OdometryInput
from obedience_ros.teleop.sensing.perception import Perception
from obedience_ros.teleop.sensing.stamps import StampClock
from obedience_ros.teleop.sensing.status import SensorStatus
from obedience_ros.teleop.sensing.wiring import MAX_SENSORS, SensorSettings

__all__ = ["ODOM", "TF_STATIC", "SensorSettings", "SensorStatus", "Sensors"]

TF_STATIC = "tf_static"
USUAL_LATENCY = 0.1
"""Seconds of delay that are assumed for a sensor whose clock is off, unless `scan_latency` is set."""
STRAY = 3
"""A frame that has sent fewer readings, on a topic that another frame serves, is not missed when it stops."""
SILENT = "no message with a usable reading is arriving"


@dataclass
class _Sensor:
    """One frame on one topic. `fault` is why its last message was not used."""

    began: float
    clock: StampClock = field(default_factory=StampClock)
    reader: Reader | None = None
    fault: str = ""


class Sensors:
    """Times are of arrival, in seconds on a steady clock. The perception is blind while any sensor is lost."""

    def __init__(self, settings: SensorSettings, perception: Perception) -> None:
        self.settings, self.perception, self._wiring = settings, perception, settings.wiring()
        self.timeout = perception.settings.scan_timeout
        self.topics = {topic: kind.message for topic, (kind, _) in self._wiring.items()}
        self.topics[ODOM] = "nav_msgs/msg/Odometry"
        self._transforms, self._odometry = StaticTransforms(), OdometryInput(perception)
        self._sensors: dict[str, dict[str, _Sensor]] = defaultdict(dict)
        self._refused: dict[str, str] = {}

    def receive(self, time: float, topic: str, message: Any, clock: float | None = None) -> None:
        """Digest a message of one of `topics`, or of `TF_STATIC`, so that the next order need not wait for that.

        Args:
            time: Its arrival, in seconds on a steady clock.
            topic: As the settings name it.
            message: Anything with the fields of the ROS message.
            clock: Its arrival on the clock that stamps should follow. By default, `time`.

        Raises:
            InputError: If the message is malformed, or nothing tells where its sensor is.
        """
        if topic == TF_STATIC:
            self.place(message.transforms)
            return
        try:
            if topic == ODOM:
                self.odometry(time, message, clock)
            else:
                self._measure(topic, time, message, clock)
        except InputError as error:
            self._refused[topic] = str(error)
            raise
        self._refused.pop(topic, None)

    def odometry(self, time: float, message: Any, clock: float | None = None) -> None:
        """Take in an `Odometry`."""
        self._odometry.receive(time, message, time if clock is None else clock)

    def place(self, transforms: Iterable[Any]) -> None:
        """Take in static `TransformStamped` messages. A bad one is reported once the good ones are in."""
        for frames in self._sensors.values():
            for sensor in frames.values():
                sensor.reader = None
        self._transforms.add(transforms)

    def mount(self, topic: str, frame: str) -> np.ndarray | None:
        """A sensor's 4 × 4 pose in the base frame, if it is known."""
        pose = self._wiring[topic][1]
        return pose_from_angles(*pose) if pose else self._transforms.find(frame, self.settings.base_frame)

    def reader(self, topic: str, frame: str) -> Reader:
        """For the sensor that sends this frame. Raises an InputError that says why it cannot be used."""
        kind, perception, base = self._wiring[topic][0], self.perception, self.settings.base_frame
        if (pose := self.mount(topic, frame)) is None:
            raise InputError(
                f"no static transform joins the frame {frame!r:.60} of {topic} to {base!r}: "
                f"publish one on /tf_static, or set {kind.poses} or base_frame"
            )
        floor = perception.settings.floor_height
        if floor is None and (ground := self._transforms.find("base_footprint", base)) is not None:
            floor = float(ground[2, 3])
        top, nan_is_free = perception.settings.height, topic in self.settings.nan_is_free
        return kind.reader(Mounting(pose, perception.footprint, floor, top, perception.horizon, nan_is_free))

    def update(self, time: float) -> None:
        """Bring the perception up to this time."""
        self.perception.move(time, self.velocity(time), self.pose(time))
        self.perception.blind = any(self._lost(time, topic) for topic in self._wiring)

    def velocity(self, time: float) -> Motion | None:
        """By odometry, if that is fresh."""
        return self._odometry.velocity(time)

    def pose(self, time: float) -> tuple[float, float, float] | None:
        """x, y and yaw by odometry, if that is fresh, moved on to this time."""
        return self._odometry.pose(time)

    def problems(self, time: float) -> dict[str, str]:
        """Why each distrusted topic is distrusted."""
        found = {topic: self._lost(time, topic) for topic in self._wiring} | {ODOM: self._odometry.problem(time)}
        return {topic: why for topic, why in (found | self._refused).items() if why}

    def status(self, time: float) -> list[SensorStatus]:
        """A row for each sensor, even a silent one, and last a row for the odometry."""
        problems, rows = self.problems(time), []
        for topic, (kind, _) in self._wiring.items():
            for frame, sensor in (self._sensors[topic] or {"": _Sensor(time)}).items():
                row = SensorStatus.of(topic, kind.name, sensor.clock, problems.get(topic, ""))
                if source := self.perception.sources.get((topic, frame)):
                    row = row.seeing(frame, self.mount(topic, frame), source)
                rows.append(row)
        return [*rows, SensorStatus.of(ODOM, "odometry", self._odometry.clock, problems.get(ODOM, ""))]

    def _measure(self, topic: str, time: float, message: Any, clock: float | None) -> None:
        frames = self._sensors[topic]
        frame = "" if self._wiring[topic][1] else frame_name(message.header.frame_id)
        if frame not in frames and len(frames) >= MAX_SENSORS:
            raise InputError(f"at most {MAX_SENSORS} sensors may share {topic}")
        sensor = frames.get(frame) or _Sensor(time)
        sensor.reader = sensor.reader or self.reader(topic, frame)
        reading, frames[frame] = sensor.reader.read(message), sensor
        age = sensor.clock.date(time, message, time if clock is None else clock, self._odometry.offsets)
        latency = self.settings.scan_latency
        if sensor.clock.delay is None:
            age += min(USUAL_LATENCY, self.timeout / 5) if latency is None and sensor.clock.stamp else latency or 0.0
        age, source = max(age, latency or 0.0), self.perception.sources.get((topic, frame))
        self.perception.move(time, self.velocity(time), self.pose(time))
        if reading is None:
            sensor.fault = "its messages hold no data: if NaN means that nothing is in range, list it in nan_is_free"
        elif sensor.clock.repeated and source and np.array_equal(reading.points, source.reading.points):
            sensor.fault = "it repeats one message and stamp"
        elif age > self.timeout:
            sensor.fault = "its stamps are older than scan_timeout: check the link, and the sender's clock"
        else:
            self.perception.add((topic, frame), time - age, reading)
            sensor.fault = "it repeats one reading while the robot moves" if source and source.frozen else ""
        self.perception.blind = any(self._lost(time, one) for one in self._wiring)

    def _lost(self, time: float, topic: str) -> str:
        """Why some sensor on this topic has no fresh reading. One that was a stray, or was renamed, is forgotten."""
        frames, sources = self._sensors[topic], self.perception.sources
        known = {frame: sources.get((topic, frame)) for frame in frames}
        stale = [frame for frame, source in known.items() if not source or time - source.time > self.timeout]
        newest = max((frames[frame].began for frame in frames if frame not in stale), default=None)
        for frame in stale:
            sensor, source = frames[frame], known[frame]
            silent = time - sensor.clock.arrived > self.timeout
            stray = (source.count if source else 0) < STRAY and (silent or sensor.clock.count < STRAY)
            if newest is None or not (stray or (silent and newest > sensor.clock.arrived)):
                return SILENT if silent else sensor.fault or "its readings are too late or too rare for scan_timeout"
            if silent:
                del frames[frame]
                self.perception.remove((topic, frame))
        return "" if frames else SILENT
