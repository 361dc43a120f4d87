"""One drive along a course, as fast as the computer can, and the figures that describe it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from obedience_ros.sim.courses import PERIOD, Course
from obedience_ros.sim.lidar import ScanSettings, SimulatedLidar
from obedience_ros.sim.operators import HandKind, Operator
from obedience_ros.sim.robot import SimulatedRobot
from obedience_ros.teleop.base.kinematics import TOLERANCE, Motion

Order = tuple[float, float]
Helper = Callable[[float, Order, Order, np.ndarray], Order]
"""From the time, the order, the velocity and a scan's points to the command."""


@dataclass(frozen=True, eq=False)
class RunResult:
    finished: bool
    seconds: float
    late: float
    """Seconds beyond the course's par."""
    obeyed: float
    """The share of moving orders whose command was within 5% of the limits of them."""
    jerk: float
    """The root mean square jerk of the body's farthest point in m/s³, leaving out the blows of contacts."""
    path: np.ndarray
    contacts: np.ndarray

    @property
    def bumps(self) -> int:
        return len(self.contacts)


def drive(course: Course, hand: HandKind, helper: Helper | None = None, seed: int = 0) -> RunResult:
    """Drive to the goal, or to the time limit. With no helper, the order is the command."""
    body, limits = course.body, course.body.limits
    robot, operator = SimulatedRobot(course.world, body, course.start), Operator(hand, body, course.route, seed)
    lidar = SimulatedLidar(course.world, ScanSettings(range_max=min(100, max(8, 4 * body.size))), seed)
    log, path = list[tuple[float, ...]](), []
    while len(log) * PERIOD < course.time_limit and not operator.arrived:
        time = len(log) * PERIOD
        speed, turn, _ = operator.order(time, robot.pose)
        order = (max(speed, -limits.reverse_speed), turn)
        robot.command = Motion(*helper(time, order, robot.velocity[:2], lidar.points(robot.pose)) if helper else order)
        operator.feel(robot.command)
        robot.advance(PERIOD)
        log.append((*order, *robot.command[:2], *robot.velocity[:2], robot.touching))
        path.append(robot.pose.position)
    orders, commands, velocities, touching = np.split(np.array(log), [2, 4, 6], axis=1)
    close = np.abs(commands - orders) <= TOLERANCE * np.array([limits.max_speed, limits.max_turn])
    moving = orders.any(axis=1)
    jerks = np.linalg.norm(np.diff(velocities * (1, body.reach), 2, axis=0), axis=1) / PERIOD**2
    untouched = np.convolve(touching[:, 0], np.ones(3), "valid") == 0
    return RunResult(
        finished=operator.arrived,
        seconds=len(log) * PERIOD,
        late=len(log) * PERIOD - (course.par or 0),
        obeyed=float(1 - (moving & ~close.all(axis=1)).sum() / max(moving.sum(), 1)),
        jerk=float(np.sqrt(np.sum(jerks[untouched] ** 2) / max(untouched.sum(), 1))),
        path=np.array(path),
        contacts=np.array(robot.contacts, complex),
    )
