"""One drive along a course, as fast as the computer can, and the figures that describe it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np
from scipy.spatial import KDTree

from obedience_ros.sim.courses import PERIOD, Course
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.operators import HandKind, Operator
from obedience_ros.sim.rig import Measurement, Rig, odometry, placed
from obedience_ros.sim.robot import Contact, SimulatedRobot
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.kinematics import Motion, Pose
from obedience_ros.teleop.sensing.geometry import as_rows
from obedience_ros.teleop.sensing.sensors import ODOM, SensorSettings

Order = Sequence[float]
"""Speed in m/s and turn in rad/s; on a holonomic base, then m/s to the left."""
Helper = Callable[[float, Order, Order, np.ndarray], Order]
"""From the time, the order, the velocity and the obstacles, as rows of x, y in the base frame, to the command."""
_EPOCH = 1000.0
"""The stamp at which a run starts, since a stamp of zero means none."""
_NO_POINTS = np.empty((0, 2))


@runtime_checkable
class ReadsMessages(Protocol):
    """A helper that takes the sensors' messages, as the node does, instead of points."""

    def connect(self, sensors: SensorSettings) -> Assistant: ...


@dataclass(frozen=True, eq=False)
class DriveResult:
    """One run. `events` are its contacts and falls, of which `bumps` is the number."""

    finished: bool
    seconds: float
    late: float
    """Seconds beyond the course's par."""
    obeyed: float
    """The share of moving orders whose command was within 5% of the limits of them."""
    jerk: float
    """The root mean square jerk of the body's farthest point in m/s³, leaving out the blows of contacts."""
    stray: float
    """The farthest that the base got from the route, in metres."""
    path: np.ndarray
    """The base's position after each order."""
    facings: np.ndarray
    walkers: np.ndarray
    """Their positions after each order, a column for each."""
    events: Sequence[Contact]

    @property
    def contacts(self) -> np.ndarray:
        """Where the base was at each contact or fall."""
        return np.array([contact.position for contact in self.events], complex)

    @property
    def bumps(self) -> int:
        return len(self.events)

    @property
    def falls(self) -> int:
        return sum(contact.kind == "drop" for contact in self.events)

    @property
    def people(self) -> int:
        return sum(contact.kind == "person" for contact in self.events)


def drive(
    course: Course,
    hand: HandKind,
    helper: Helper | None = None,
    seed: int = 0,
    sensors: SensorSettings | None = None,
    quality: ScanSettings | None = None,
) -> DriveResult:
    """Drive to the goal, or until the course's time limit.

    Args:
        course: The world, the route and the people.
        hand: The operator's.
        helper: Turns each order into a command. If None, the order is the command.
        seed: Chooses the slips and the noise.
        sensors: By default, one lidar at the base frame.
        quality: By default, good sensors that see all round.
    """
    body, base = course.body, course.body.kinematics
    robot = SimulatedRobot(course.world, body, course.start, lanes=course.lanes, companion=course.companion)
    operator = Operator(hand, body, course.route, seed)
    control = (
        _ControlLoop(course, helper, sensors or SensorSettings(), quality or ScanSettings(), seed) if helper else None
    )
    log, obeyed = [], []
    while robot.time < course.time_limit and not operator.arrived:
        order = operator.order(robot.time, robot.pose, robot.gives_way)
        order = order._replace(speed=max(order.speed, -body.limits.reverse_speed))
        robot.command = control.command(robot, order) if control else order
        operator.feel(robot.command)
        if any(order):
            obeyed.append(robot.command == order or base.alike(base.limit(robot.command), base.limit(order)))
        robot.advance(PERIOD)
        log.append((*robot.velocity, robot.touching, *robot.pose, *(walker.position for walker in robot.walkers)))
    velocities, touching, poses, walkers = np.split(np.array(log), [3, 4, 6], axis=1)
    jerks = np.linalg.norm(np.diff(velocities.real * (1, body.reach, 1), 2, axis=0), axis=1) / PERIOD**2
    untouched = np.convolve(touching[:, 0], np.ones(3), "valid") == 0
    return DriveResult(
        finished=operator.arrived,
        seconds=len(log) * PERIOD,
        late=len(log) * PERIOD - (course.par or 0),
        obeyed=float(np.mean(obeyed or 1)),
        jerk=float(np.sqrt(np.sum(jerks[untouched] ** 2) / max(untouched.sum(), 1))),
        stray=float(KDTree(as_rows(course.route.points)).query(as_rows(poses[:, 0]))[0].max()),
        path=poses[:, 0],
        facings=poses[:, 1],
        walkers=walkers,
        events=robot.contacts,
    )


class _ControlLoop:
    """Carries what the sensors measure to a helper, and its command back.

    Args:
        course: The world and the robot.
        helper: Turns each order into a command.
        sensors: Which sensors there are, and where.
        quality: Their beams and faults.
        seed: Chooses the noise.
    """

    def __init__(self, course: Course, helper: Helper, sensors: SensorSettings, quality: ScanSettings, seed: int):
        self._body, self._helper, self._settings = course.body, helper, placed(sensors, course.body)
        quality = replace(quality, range_max=min(100, max(quality.range_max, 4 * course.body.size)))
        self._rig = Rig(course.world, course.body, self._settings, quality, seed)
        self._assistant = helper.connect(self._settings) if isinstance(helper, ReadsMessages) else None
        self._seen: dict[str, np.ndarray] = {}

    def command(self, robot: SimulatedRobot, order: Motion) -> Motion:
        time, arrived, points = robot.time, self._rig.poll(robot), _NO_POINTS
        if self._assistant:
            now = _EPOCH + time
            self._assistant.receive(
                time, ODOM, odometry(robot.pose, robot.velocity, now, self._settings.base_frame), now
            )
            for topic, message in (sent for one in arrived for sent in one.messages(_EPOCH + one.time)):
                self._assistant.receive(time, topic, message, now)
        else:
            points = self._points(arrived, robot.pose)
        axes = 3 if self._body.limits.holonomic else 2
        return Motion(*self._helper(time, order[:axes], robot.velocity[:axes], points))

    def _points(self, arrived: list[Measurement], pose: Pose) -> np.ndarray:
        """Each sensor's latest obstacles. Like a costmap, this makes up for the motion since they were measured."""
        for one in arrived:
            self._seen[one.topic] = one.pose.place(one.sensor.obstacles(one.ranges, self._body.height))
        points = Pose().seen_from(pose).place(np.concatenate([np.empty(0, complex), *self._seen.values()]))
        return as_rows(points)
