"""One shaky operator drives two simulated robots at once. The one with the assistant is then stopped."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import String, UInt32

from obedience_ros.bringup import graph
from obedience_ros.bringup.processes import Processes
from obedience_ros.control.transforms import read_stamp
from obedience_ros.demos.results import Drives, StopTrace, Trace, Trip
from obedience_ros.errors import ObedienceError
from obedience_ros.ros.probe import PATIENCE, Probe
from obedience_ros.ros.qos import LATCHED
from obedience_ros.schema import loads
from obedience_ros.sim.courses import Course, make_course
from obedience_ros.sim.robot import Body
from obedience_ros.studies.evaluation import EXAMPLE_ROBOT
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.messages import SummaryMessage

WORLD, HAND = "rooms", "tremor"
TIME_LIMIT = 60.0
_BRISK = 0.4 * EXAMPLE_ROBOT["max_speed"]
_WATCH = 3.0
"""Seconds for which the stopped robot is watched."""


def drive(seed: int, progress: Callable[[float], None]) -> Drives:
    """Race the two robots to the goal and back, and then stop the helped one. `progress` takes the share done."""
    assistant, switch, simulator = graph.simulation(EXAMPLE_ROBOT, world=WORLD, driver=HAND, seed=seed)
    past_assistant = replace(simulator, remappings={"cmd_vel_teleop": "cmd_vel_assisted"})
    robots = {"unaided": (switch, past_assistant), "helped": (assistant, switch, simulator)}
    nodes = [replace(node, namespace=name) for name, members in robots.items() for node in members]
    course = make_course(Body(BodySettings(**EXAMPLE_ROBOT)), WORLD, seed)
    with Processes(*nodes) as processes, Probe(processes.check) as probe:
        unaided, helped = (_Watcher(probe, name) for name in robots)
        probe.wait(lambda: unaided.speed and helped.speed, "both robots to move")
        unaided.restart()
        helped.restart()

        def are_back() -> bool:
            seconds = time.time() - helped.started
            progress(min(seconds / TIME_LIMIT, 1))
            return seconds > TIME_LIMIT or bool(unaided.back_at and helped.back_at)

        probe.wait(are_back, "the drives", TIME_LIMIT + PATIENCE)
        progress(1)
        return Drives(course, unaided.trip(), helped.trip(), helped.stop(course))


class _Watcher:
    """Listens to one namespace. Times are the system's, as are the simulator's stamps."""

    def __init__(self, probe: Probe, name: str) -> None:
        self._probe, self._name, self.started = probe, name, time.time()
        self._odometry = probe.listen(Odometry, f"{name}/odom", read=_sample)
        self._contacts = probe.listen(UInt32, f"{name}/simulator/contacts", read=_count)
        self._arrivals = probe.listen(UInt32, f"{name}/simulator/arrivals", read=_count)
        self._orders = probe.listen(Twist, f"{name}/cmd_vel_teleop", read=lambda order: (time.time(), order.linear.x))
        for service in ("simulator/reset", "off_switch/stop"):  # Found now, so that the calls are prompt.
            probe.client(f"{name}/{service}")
        self._steering = probe.listen(String, f"{name}/assistant/summary", LATCHED, read=_steering)

    @property
    def speed(self) -> float:
        return self._odometry[-1][2] if self._odometry else 0.0

    @property
    def back_at(self) -> float | None:
        return next((when for when, arrivals in self._arrivals if arrivals == 2 and when > self.started), None)

    def restart(self) -> None:
        """Nodes start at their own pace, so the race begins only when all are there."""
        self._probe.call(f"{self._name}/simulator/reset")
        self.started = time.time()

    def trip(self) -> Trip:
        end = self.back_at or time.time()
        trace = self._trace(self.started, end, self.started)
        bumps = [when - self.started for when, count in self._contacts if count and self.started < when < end]
        steering = (when - self.started for when, steers in self._steering if steers and when < end)
        return Trip(trace, np.interp(bumps, trace.times, trace.places), bool(self.back_at), next(steering, None))

    def stop(self, course: Course) -> StopTrace:
        def is_under_way() -> bool:
            """Near either end the operator would be slowing anyway."""
            _, places, speeds = zip(*self._odometry[-15:], strict=True)
            return (
                min(speeds) > _BRISK and np.abs(course.route.points[[0, -1]] - places[-1]).min() > 4 * course.body.size
            )

        self._probe.wait(is_under_way, "the robot to gather speed")
        called = time.time()
        response = self._probe.call(f"{self._name}/off_switch/stop")
        if not response.success:
            raise ObedienceError(f"the stop failed: {response.message}")
        self._probe.wait(lambda: self._odometry[-1][0] > called + _WATCH, "odometry")
        orders = np.array([(when - called, speed) for when, speed in self._orders if -2 < when - called < _WATCH])
        return StopTrace(self._trace(called - 2, called + _WATCH, called), *orders.T)

    def _trace(self, start: float, end: float, zero: float) -> Trace:
        times, places, speeds = zip(*(sample for sample in self._odometry if start <= sample[0] <= end), strict=True)
        return Trace(np.array(times) - zero, np.array(places), np.array(speeds))


def _sample(odometry: Odometry) -> tuple[float, complex, float]:
    position = odometry.pose.pose.position
    return read_stamp(odometry), complex(position.x, position.y), odometry.twist.twist.linear.x


def _count(count: UInt32) -> tuple[float, int]:
    return time.time(), count.data


def _steering(summary: String) -> tuple[float, bool]:
    return time.time(), loads(SummaryMessage, summary.data, "the assistant's summary").steering
