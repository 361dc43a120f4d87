"""The operator's end and the robot's end of a benchmark, in one thread, so that its own delays are small."""

import cmath
import heapq
import itertools
import json
import math
import os
import random
import sys
import time
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Float64, String
from std_srvs.srv import Trigger

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.loop import Loop, WithInfo
from obedience_ros.ros.runtime import ros
from obedience_ros.ros.transport import udp_only
from obedience_ros.ros.twists import TwistOutput, lag
from obedience_ros.sim.lidar import ScanSettings, SimulatedLidar
from obedience_ros.sim.simulation import SimulatedBody, Simulation, SimulationSettings
from obedience_ros.switch.status import Status
from obedience_ros.teleop.base.kinematics import STILL, Motion

BODY = {"footprint": [0.21, 0.165, -0.21, 0.165, -0.21, -0.165, 0.21, -0.165], "max_speed": 0.5}


class Heard(NamedTuple):
    """When a message was sent and when it arrived, on the steady clock, and what it said."""

    sent: float
    arrived: float
    content: Any


class Station(Node):
    """Works only while `wait` or `pause` runs. `check` is called meanwhile, and may raise."""

    def __init__(self, check: Callable[[], None] = lambda: None) -> None:
        super().__init__("station", enable_rosout=False, start_parameter_services=False)
        self._loop, self._agenda, self._count = Loop(self), [], itertools.count()
        self.commands = self.record(Twist, "cmd_vel", motion)
        self.statuses = self.record(String, "off_switch/status", lambda text: Status.from_json(text.data))
        self.stick = TwistOutput(self, "cmd_vel_teleop", stamped=False)
        self.e_stop = self.create_publisher(Bool, "e_stop", 10)
        self._resumes = self.create_publisher(Float64, "off_switch/resume_at", 10)
        self._switch = {verb: self.create_client(Trigger, f"off_switch/{verb}") for verb in ("stop", "resume")}
        self.repeat(1, check)

    def record(self, kind: type, topic: str, read: Callable[[Any], Any]) -> deque[Heard]:
        """The latest messages on a topic."""
        heard: deque[Heard] = deque(maxlen=10_000)

        def note(message: Any, info: Any) -> None:
            now = time.monotonic()
            heard.append(Heard(now - lag(info), now, read(message)))

        self.create_subscription(kind, topic, WithInfo(note), 1000)
        return heard

    def later(self, delay: float, action: Callable[[], Any]) -> None:
        """Do something once."""
        heapq.heappush(self._agenda, (time.monotonic() + delay, next(self._count), action))

    def repeat(self, rate: float, action: Callable[[], Any]) -> None:
        """Do something over and over."""
        self.create_timer(1 / rate, lambda: self.later(0, action))

    def hold_stick(self) -> None:
        """Send `speed`, which starts at zero, 20 times a second."""
        self.speed = 0.0
        self.repeat(20, lambda: self.stick.publish(self.speed))

    def pause(self, seconds: float, until: Callable[[], Any] = lambda: False) -> Any:
        """Keep working for a time, or until a condition holds, whose value is returned."""
        deadline = time.monotonic() + seconds
        while not (value := until()) and (now := time.monotonic()) < deadline:
            due = self._agenda[0][0] if self._agenda else math.inf
            if due <= now:
                heapq.heappop(self._agenda)[2]()
            else:
                self._loop.spin_once(min(due, deadline, now + 0.05) - now)
        return value

    def wait(self, condition: Callable[[], Any], what: str) -> Any:
        """Keep working until a condition holds, which it must within a minute."""
        if not (value := self.pause(60, condition)):
            raise TimeoutError(f"waited a minute for {what}; the last status was {list(self.statuses)[-1:]}")
        return value

    def ask(self, verb: str) -> Any:
        """Send a stop or a resume, and return the future of its answer."""
        return self._switch[verb].call_async(Trigger.Request())

    def resume_at(self, clock: float) -> None:
        """Send a resume that dates from this time on the switch's clock."""
        self._resumes.publish(Float64(data=clock))

    def resume(self) -> None:
        """Ask until the switch is released."""

        def released() -> bool:
            answer = self.ask("resume")
            return self.pause(1, answer.done) and (answer.result().success or self.pause(0.002))

        self.wait(released, "a resume")


class Failures:
    """Counts what went wrong, by kind."""

    def __init__(self, *kinds: str) -> None:
        self._counts = dict.fromkeys(kinds, 0)

    def add(self, kind: str, story: str) -> None:
        """Count one, and print it at once."""
        self._counts[kind] += 1
        print(f"FAILED, {kind}: {story}", flush=True)

    def report(self) -> int:
        """Print the counts, and return an exit code."""
        print(*(f"{kind}: {count}" for kind, count in self._counts.items()), sep="\n")
        return int(any(self._counts.values()))


class World:
    """A simulated robot among obstacles, with a shaky simulated operator, that obeys the station's `cmd_vel`."""

    def __init__(self, station: Station, beams: int = 360, seed: int = 0) -> None:
        settings = SimulationSettings(driver="tremor", seed=seed)
        self.simulation = Simulation(settings, SimulatedBody(**BODY), ScanSettings(beams=beams))
        self._lidar = SimulatedLidar(self.simulation.course.world, ScanSettings(beams=beams))
        self.scans = station.create_publisher(LaserScan, "scan", 5)
        self.odometry = station.create_publisher(Odometry, "odom", 5)
        self._commands, self._time = station.commands, time.monotonic()

    def sense(self) -> None:
        """Move on to now, and publish odometry and a scan."""
        self.advance()
        self.publish()

    def publish(self) -> None:
        """Send the latest odometry and scan."""
        self.odometry.publish(self._odometry)
        self.scans.publish(self._scan)

    def advance(self) -> None:
        """Move on to now."""
        robot, lidar, before = self.simulation.robot, self._lidar, self._time
        self._time = time.monotonic()
        robot.command = Motion(*self._commands[-1].content) if self._commands else STILL
        self.simulation.advance(self._time - before)
        self._odometry = odometry = Odometry()
        pose, twist = odometry.pose.pose, odometry.twist.twist
        pose.position.x, pose.position.y = float(robot.pose.position.real), float(robot.pose.position.imag)
        yaw = cmath.phase(robot.pose.facing)
        pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        twist.linear.x, twist.angular.z = map(float, robot.velocity[:2])
        self._scan = laser_scan(lidar.ranges(robot.pose), float(lidar.angles[0]), lidar.increment)


def motion(twist: Twist) -> tuple[float, float]:
    """Speed and turn."""
    return twist.linear.x, twist.angular.z


def laser_scan(ranges: Sequence[float], first: float = -math.pi, increment: float = math.tau / 360) -> LaserScan:
    """A scan from a lidar at the robot's origin."""
    scan = LaserScan(angle_min=first, angle_max=first + increment * (len(ranges) - 1), angle_increment=increment)
    scan.header.frame_id, scan.range_min, scan.range_max = "base_link", 0.01, 30.0
    scan.ranges = array("f", np.asarray(ranges, np.float32).tobytes())
    return scan


def task(rng: random.Random) -> String:
    """An order for the supervisor. Its id is the time, in microseconds."""
    options = {name: {"time": rng.gauss(0, 1), "risk": rng.gauss(0, 1)} for name in "abc"}
    order = min(options, key=lambda name: sum(options[name].values()) + rng.gauss(0, 0.5))
    return String(data=json.dumps({"id": round(time.monotonic() * 1e6), "order": order, "options": options}))


def first(heard: deque[Heard], since: float, passes: Callable[[Any], Any] = lambda _: True) -> Heard | None:
    """The first message sent after `since` whose content passes."""
    recent = list(itertools.takewhile(lambda one: one.arrived > since, reversed(heard)))
    return next((one for one in reversed(recent) if one.sent > since and passes(one.content)), None)


def is_zero(command: tuple[float, float]) -> bool:
    """Whether a command is a standstill."""
    return not any(command)


def spread(seconds: Sequence[float]) -> str:
    """Percentiles, in words."""
    low, median, high, worst = 1000 * np.percentile(seconds, [10, 50, 99, 100])
    return f"10% {low:.2f} ms, median {median:.2f} ms, 99% {high:.2f} ms, worst {worst:.2f} ms (n = {len(seconds)})"


@contextmanager
def started_without_shared_memory(*nodes: NodeSpec) -> Iterator[Processes]:
    """Start nodes and ROS on UDP, as the switch does by itself, so that a kill cannot deafen this process."""
    with Processes() as processes:
        os.environ.update(udp_only(os.environ))
        for node in nodes:
            processes.start(node)
        with ros([]):
            yield processes


@contextmanager
def busy_cores(processes: Processes, count: int) -> Iterator[None]:
    """Run busy processes, and at the end print how busy the cores were."""

    def ticks() -> np.ndarray:
        return np.array(Path("/proc/stat").read_text().split()[1:9], int)

    for _ in range(count):
        processes.run("load", [sys.executable, "-c", "while True: pass"])
    before = ticks()
    yield
    spent = ticks() - before
    print(f"the cores were {1 - spent[3:5].sum() / spent.sum():.0%} busy; load average {os.getloadavg()[1]:.1f}")


def cpu_seconds(pid: int) -> float:
    """The CPU time of all a process's threads."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int) -> float:
    """A process's resident memory."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
