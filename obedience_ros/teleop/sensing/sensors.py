"""A robot's sensor messages, of rclpy or of a bag, on their way to its `Perception`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike

from obedience_ros.control.transforms import Transforms, frame_name, pose_from_angles, read_stamp
from obedience_ros.errors import InputError
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.kinds import Reader
from obedience_ros.teleop.sensing.kinds.depth import info_topic
from obedience_ros.teleop.sensing.mounting import Mounting
from obedience_ros.teleop.sensing.odometry_input import ODOM, OdometryInput
from obedience_ros.teleop.sensing.perception import PAUSE, Perception
from obedience_ros.teleop.sensing.points import PointReader, Sees
from obedience_ros.teleop.sensing.reading import Unusable
from obedience_ros.teleop.sensing.situation import Situation
from obedience_ros.teleop.sensing.stamps import StampClock
from obedience_ros.teleop.sensing.status import SensorStatus
from obedience_ros.teleop.sensing.wiring import MAX_SENSORS, SensorSettings

__all__ = ["ODOM", "TF", "TF_STATIC", "SensorSettings", "SensorStatus", "Sensors"]

TF, TF_STATIC = "tf", "tf_static"
USUAL_LATENCY = 0.1
"""Seconds of delay that are assumed for a sensor whose clock is off, unless `scan_latency` is set."""
STRAY = 3
"""A frame that has sent fewer readings, on a topic that another frame serves, is not missed when it stops."""
POINTS = ""
"""Stands for the topic of a scan that came as bare points."""
SAME_TIME = 1e-5
SILENT = "no message with a usable reading is arriving"


class Received(Enum):
    """The default of an argument for which None has another meaning: use what was received."""

    RECEIVED = "received"


RECEIVED: Final = Received.RECEIVED


@dataclass
class _Sensor:
    """One frame on one topic. `fault` is why its last message was not used."""

    began: float
    reader: Reader
    clock: StampClock = field(default_factory=StampClock)
    mounting: Mounting | None = None
    moving: bool = False
    """Whether `/tf` places it."""
    fault: str = ""


class Sensors:
    """Times are of arrival, in seconds on a steady clock. The perception is blind while any sensor is lost."""

    def __init__(self, settings: SensorSettings, perception: Perception) -> None:
        self.settings, self.perception, self._wiring = settings, perception, settings.wiring()
        self.timeout = perception.settings.scan_timeout
        self.topics = settings.message_types() | {ODOM: "nav_msgs/msg/Odometry"}
        self._transforms, self._odometry = Transforms(), OdometryInput(perception)
        self._sensors: dict[str, dict[str, _Sensor]] = defaultdict(dict)
        self._refused: dict[str, str] = {}
        self._camera_infos: dict[str, Any] = {}
        self._point_reader, self._points = PointReader(perception.footprint), object()
        self._points_usable: bool | None = None
        """Whether the bare points of this step were usable; None if there were none."""

    def receive(self, time: float, topic: str, message: Any, clock: float | None = None) -> None:
        """Digest a message of one of `topics`, or of `TF` or `TF_STATIC`, so that no order need wait for that.

        Args:
            time: Its arrival, in seconds on a steady clock.
            topic: As the settings name it.
            message: Anything with the fields of the ROS message.
            clock: Its arrival on the clock that stamps should follow. By default, `time`.

        Raises:
            InputError: If the message is malformed, or nothing tells where its sensor is.
        """
        if topic in (TF, TF_STATIC):
            self.place(message.transforms, static=topic == TF_STATIC)
            return
        if topic not in self.topics:
            raise InputError(f"no sensor is on {topic!r:.60}: the topics are {', '.join(self.topics)} and TF's")
        try:
            if topic == ODOM:
                self._odometry.receive(time, message, time if clock is None else clock)
            elif topic not in self._wiring:
                self._camera_infos[topic] = message
            else:
                self._measure(topic, time, message, clock)
        except InputError as error:
            self._refused[topic] = str(error)
            raise
        self._refused.pop(topic, None)

    def receive_points(self, time: float, points: ArrayLike | None, age: float, sees: Sees | None) -> None:
        """Digest a scan that came as bare points. It stands in for each lidar that has sent no message.

        Args:
            time: That of the last `advance`.
            points: Rows of x, y in metres, in the base frame as it was `age` seconds ago. None if there is no scan.
            age: Seconds since they were measured.
            sees: The lidars' field of view. If None, it is inferred from the points.
        """
        measured, source = time - max(age, 0.0), self.perception.sources.get((POINTS, ""))
        self._points_usable = points is not None and age <= self.timeout
        repeated = source and points is self._points and abs(measured - source.time) < SAME_TIME
        if points is None or not self._points_usable or repeated:
            return
        if reading := self._point_reader.read(points, sees):
            self.perception.add((POINTS, ""), measured, reading)
            self._points = points
        self._points_usable = reading is not None

    def place(self, transforms: Iterable[Any], static: bool = True) -> None:
        """Take in `TransformStamped` messages. A bad one is reported once the good ones are in."""
        for frames in self._sensors.values() if static else ():
            for sensor in frames.values():
                sensor.moving = True  # Its next message looks its pose up again.
        self._transforms.add(transforms, static)

    def needs_tf(self, topic: str, message: Any) -> bool:
        """Whether only `/tf` can tell where the sensor of this message is."""
        if topic not in self._wiring or self._wiring[topic][1]:
            return False
        sensor = self._sensors[topic].get(frame := frame_name(message.header.frame_id))
        return (not sensor or sensor.moving) and self.mount(topic, frame) is None

    def mounting(self, topic: str, frame: str) -> Mounting | None:
        """Where the sensor that sends this frame was at its last message; None until one has been placed."""
        sensor = self._sensors[topic].get("" if self._wiring[topic][1] else frame_name(frame))
        return sensor.mounting if sensor else None

    def joint_pose(self, topic: str, message: Any) -> np.ndarray | None:
        """The pose at which `/tf` placed a message that was just received; None if it was not placed by `/tf`."""
        sensor = self._sensors[topic].get(frame_name(message.header.frame_id))
        return sensor.mounting.pose if sensor and sensor.moving and sensor.mounting else None

    def mount(self, topic: str, frame: str, stamp: float | None = None) -> np.ndarray | None:
        """A sensor's 4 × 4 pose in the base frame, if it is known.

        Args:
            topic: The sensor's topic.
            frame: The `frame_id` of its messages.
            stamp: The seconds at which to look it up on `/tf`. If None, only the settings and `/tf_static` count.
        """
        pose = self._wiring[topic][1]
        return pose_from_angles(*pose) if pose else self._transforms.find(frame, self.settings.base_frame, stamp)

    def advance(self, time: float) -> None:
        """Move on to this time, by the odometry that was received."""
        self._points_usable = None
        self.perception.move(time, self.velocity(time), self.pose(time))

    def advance_by(self, time: float, velocity: Motion | None, pose: Sequence[float] | None) -> None:
        """Move on to this time, by odometry that the caller has.

        Args:
            time: Seconds on a steady clock.
            velocity: As measured. If None, the robot is taken to move as commanded.
            pose: The odometry's x, y and yaw. If None, the velocity is integrated.
        """
        self._points_usable = None
        if time - self.perception.time >= PAUSE and any(self.perception.odometer.velocity):
            self.perception.forget()  # Nothing tells where the robot went.
        self.perception.move(time, velocity, pose)

    def blind(self, time: float) -> bool:
        """Whether some sensor has no fresh reading."""
        if self._points_usable is None:
            return any(self._lost(time, topic) for topic in self._wiring)
        if not self._points_usable or time - self.perception.sources[POINTS, ""].time > self.timeout + SAME_TIME:
            return True
        others = (topic for topic, (kind, _) in self._wiring.items() if kind.name != "lidar" or self._sensors[topic])
        return any(self._lost(time, topic) for topic in others)

    def situation(self, hold: float) -> Situation:
        """The world as of the last `advance`, for a command that will stand for `hold` seconds."""
        return self.perception.situation(hold, self.blind(self.perception.time))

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

    def warnings(self) -> dict[str, str]:
        """What each topic's sensor cannot show, though it works."""
        sources = self.perception.sources
        return {topic: one.reading.warning for (topic, _), one in sources.items() if one.reading.warning}  # type: ignore[misc,has-type]

    def status(self, time: float) -> list[SensorStatus]:
        """A row for each sensor, even a silent one, and last a row for the odometry."""
        problems, rows = self.problems(time), []
        for topic, (kind, _) in self._wiring.items():
            for frame, sensor in (self._sensors[topic] or {"": _Sensor(time, kind.reader())}).items():
                row = SensorStatus.of(topic, kind.name, sensor.clock, problems.get(topic, ""))
                if sensor.mounting and (source := self.perception.sources.get((topic, frame))):
                    row = row.seeing(frame, sensor.mounting.pose, source)
                rows.append(row)
        return [*rows, SensorStatus.of(ODOM, "odometry", self._odometry.clock, problems.get(ODOM, ""))]

    def _measure(self, topic: str, time: float, message: Any, clock: float | None) -> None:
        frames = self._sensors[topic]
        frame = "" if self._wiring[topic][1] else frame_name(message.header.frame_id)
        if frame not in frames and len(frames) >= MAX_SENSORS:
            raise InputError(f"at most {MAX_SENSORS} sensors may share {topic}")
        sensor = frames.get(frame) or _Sensor(time, self._wiring[topic][0].reader())
        clock = time if clock is None else clock
        if sensor.moving or not sensor.mounting:
            sensor.mounting = self._mounting(topic, frame, sensor, (read_stamp(message), clock))
        sensor.mounting.camera_info = self._camera_infos.get(info_topic(topic))
        try:
            reading, fault = sensor.reader.read(message, sensor.mounting), ""
        except Unusable as error:
            reading, fault = None, str(error)
        frames[frame], latency = sensor, self.settings.scan_latency
        age = sensor.clock.date(time, message, clock, self._odometry.offsets)
        if sensor.clock.delay is None:
            age += min(USUAL_LATENCY, self.timeout / 5) if latency is None and sensor.clock.stamp else latency or 0.0
        age, source = max(age, latency or 0.0), self.perception.sources.get((topic, frame))
        self.advance(time)
        if reading is None:
            sensor.fault = fault
        elif sensor.clock.repeated and source and np.array_equal(reading.points, source.reading.points):
            sensor.fault = "it repeats one message and stamp"
        elif age > self.timeout:
            sensor.fault = "its stamps are older than scan_timeout: check the link, and the sender's clock"
        else:
            self.perception.add((topic, frame), time - age, reading)
            sensor.fault = "it repeats one reading while the robot moves" if source and source.frozen else reading.fault

    def _mounting(self, topic: str, frame: str, sensor: _Sensor, stamps: tuple[float, float]) -> Mounting:
        """Where a sensor was at its message's stamp or, if its clock is not that of TF, on arrival."""
        base, perception, pose = self.settings.base_frame, self.perception, self.mount(topic, frame)
        sensor.moving = pose is None
        for stamp in stamps:
            pose = self.mount(topic, frame, stamp) if pose is None else pose
        if pose is None:
            raise InputError(
                f"no transform joins the frame {frame!r:.60} of {topic} to {base!r}: "
                f"publish one on /tf_static or /tf, or set {self._wiring[topic][0].poses} or base_frame"
            )
        floor = perception.settings.floor_height
        if floor is None and (ground := self._transforms.find("base_footprint", base)) is not None:
            floor = float(ground[2, 3])
        if (last := sensor.mounting) and last.floor == floor and np.array_equal(last.pose, pose):
            return last
        robot = perception.settings, perception.footprint, perception.upper, perception.odometer
        return Mounting(pose, *robot, floor, perception.horizon, topic in self.settings.nan_is_free)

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
        faults = (source.reading.fault for source in known.values() if source)
        return max(faults, default="") if frames else SILENT
