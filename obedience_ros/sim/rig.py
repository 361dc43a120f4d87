"""All of a simulated robot's sensors, placed by the assistant's own settings."""

import cmath
import math
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.sim.camera import SimulatedCamera, SimulatedImageCamera
from obedience_ros.sim.lidar import Make, RaySensor, ScanSettings, SimulatedLidar
from obedience_ros.sim.ranger import SimulatedRanger
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.world import World
from obedience_ros.teleop import BodySettings
from obedience_ros.teleop.base.kinematics import Motion, Pose
from obedience_ros.teleop.sensing.kinds.depth import info_topic
from obedience_ros.teleop.sensing.sensors import SensorSettings

WORLD_FRAME = "odom"
_MODELS: dict[str, Callable[[World, ScanSettings, int, np.ndarray], RaySensor]] = {
    "lidar": SimulatedLidar,
    "cloud": SimulatedCamera,
    "depth": SimulatedImageCamera,
    "range": SimulatedRanger,
    "cliff": SimulatedRanger,
}


def stand_in(name: str, /, **fields: Any) -> Any:
    """A message with no ROS."""
    return SimpleNamespace(**fields)


def placed(sensors: SensorSettings, body: Body) -> SensorSettings:
    """The settings with a pose for each sensor that TF would have placed, since the simulator has no TF."""
    front, back, low = body.corners.real.max(), body.corners.real.min(), min(0.2, 0.3 * body.height)
    poses: dict[str, Any] = {}
    for kind in sensors.kinds():
        count, rows = len(getattr(sensors, kind.topics)), []
        for across in (np.arange(count) - (count - 1) / 2) * 0.8 * body.width / max(count - 1, 1):
            x, y, z, roll, pitch, yaw = {
                "lidar": (0, 0, low, 0, 0, 0),
                "cloud": (0, across, min(1.2, 0.95 * body.height), 0, 0.55, 0),
                "depth": (0, across, min(1.2, 0.95 * body.height), -math.pi / 2 - 0.55, 0, -math.pi / 2),
                "range": (front, across, low, 0, 0, 0),
                "cliff": (back, across, low, 0, 0.6, math.pi),
            }[kind.name]
            rows += [round(float(value), 4) for value in (x, y, z + body.floor_height, roll, pitch, yaw)]
        poses[kind.poses] = getattr(sensors, kind.poses) or rows or None
    return replace(sensors, **poses)


def full_rig(limits: BodySettings) -> dict[str, Any]:
    """The parameters of a lidar, a depth camera and a sonar that look ahead, and two cliff sensors that look back."""
    sensors = SensorSettings(
        cloud_topics=("points",), range_topics=("sonar",), cliff_topics=("cliff_right", "cliff_left")
    )
    return {name: value for name, value in asdict(placed(sensors, Body(limits))).items() if value}


@dataclass(frozen=True, eq=False)
class Measurement:
    """What a sensor measured at the robot's `time`, from its true `pose`."""

    topic: str
    sensor: RaySensor
    frame: str
    time: float
    pose: Pose
    ranges: np.ndarray

    def messages(self, stamp: float, make: Make = stand_in) -> list[tuple[str, Any]]:
        """The topics and messages that it sends: a depth image has its `CameraInfo` before it."""
        head = header(stamp, self.frame, make)
        sent = [(self.topic, self.sensor.message(self.ranges, head, make))]
        if isinstance(self.sensor, SimulatedImageCamera):
            sent.insert(0, (info_topic(self.topic), self.sensor.info(head, make)))
        return sent


class Rig:
    """All the sensors of one simulated robot.

    A lidar with no `lidar_pose` sends its scans in the base frame, so that the assistant needs no pose for it either.

    Args:
        world: What they look at.
        body: The robot, to whose size unplaced sensors are fitted.
        sensors: Which sensors there are, and where.
        quality: The lidars' beams, and the faults of every sensor.
        seed: Chooses the noise.
    """

    def __init__(self, world: World, body: Body, sensors: SensorSettings, quality: ScanSettings, seed: int = 0) -> None:
        self._delay, self._sensors = quality.sensor_delay, {}
        for number, (topic, (kind, pose)) in enumerate(placed(sensors, body).wiring().items()):
            mount = pose_from_angles(*pose or ())
            mount[2, 3] -= body.floor_height
            frame = sensors.base_frame if kind.name == "lidar" and not sensors.lidar_pose else topic.strip("/")
            sensor = _MODELS[kind.name](world, quality, 100 * seed + number, mount)
            if isinstance(sensor, SimulatedCamera) and body.legs:
                sensor.seat(World.of(body.legs, body.size))
            self._sensors[topic] = (sensor, frame)
        self._due = dict.fromkeys(self._sensors, -math.inf)
        self._on_the_way: deque[Measurement] = deque()

    def poll(self, robot: SimulatedRobot) -> list[Measurement]:
        """Measure with each sensor that is due, and give the measurements that have arrived by the robot's time."""
        now, (level, gradient) = robot.time + 1e-6, robot.floor
        for topic, (sensor, frame) in self._sensors.items():
            if now >= self._due[topic]:
                self._due[topic] = max(self._due[topic] + sensor.period, robot.time + 0.75 * sensor.period)
                # Only a camera is high enough, and looks far enough down, for the robot's dip to matter.
                dip = robot.dip if isinstance(sensor, SimulatedCamera) else 0.0
                ranges = sensor.ranges(robot.pose, (level, gradient - dip), robot.walkers)
                self._on_the_way.append(Measurement(topic, sensor, frame, robot.time, robot.pose, ranges))
        arrived = sum(one.time + self._delay <= now for one in self._on_the_way)
        return [self._on_the_way.popleft() for _ in range(arrived)]


def header(stamp: float, frame: str, make: Make = stand_in) -> Any:
    """A `Header` message.

    Args:
        stamp: In seconds.
        frame: Its `frame_id`.
        make: Builds a message from its type's name and its fields.
    """
    seconds, nanoseconds = divmod(round(stamp * 1e9), 10**9)
    return make("Header", stamp=make("Time", sec=seconds, nanosec=nanoseconds), frame_id=frame)


def pose_message(pose: Pose, make: Make = stand_in) -> Any:
    """A `Pose` message. The square root halves the heading, as a quaternion needs."""
    place, half = complex(pose.position), cmath.sqrt(pose.facing / abs(pose.facing))
    position = make("Point", x=place.real, y=place.imag, z=0.0)
    return make("Pose", position=position, orientation=make("Quaternion", x=0.0, y=0.0, z=half.imag, w=half.real))


def odometry(pose: Pose, velocity: Motion, stamp: float, base_frame: str, make: Make = stand_in) -> Any:
    """An `Odometry` message.

    Args:
        pose: The base's pose in the world.
        velocity: Its velocity in its own frame.
        stamp: In seconds.
        base_frame: The `child_frame_id`.
        make: Builds a message from its type's name and its fields.
    """
    speed, turn, sideways = map(float, velocity)
    linear, angular = make("Vector3", x=speed, y=sideways, z=0.0), make("Vector3", x=0.0, y=0.0, z=turn)
    return make(
        "Odometry",
        header=header(stamp, WORLD_FRAME, make),
        child_frame_id=base_frame,
        pose=make("PoseWithCovariance", pose=pose_message(pose, make)),
        twist=make("TwistWithCovariance", twist=make("Twist", linear=linear, angular=angular)),
    )
