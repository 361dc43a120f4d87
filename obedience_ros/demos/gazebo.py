"""What gazebo.launch.py starts, as plain processes, with a script in the operator's seat."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from PIL import Image as Picture
from sensor_msgs.msg import Image, LaserScan, PointCloud2
from std_msgs.msg import Bool, String

from obedience_ros.bringup.arguments import GazeboLaunch
from obedience_ros.bringup.processes import Processes
from obedience_ros.control.transforms import read_stamp
from obedience_ros.errors import ObedienceError
from obedience_ros.gazebo import WORLD, transport
from obedience_ros.gazebo.results import Drive, Halt, Truth
from obedience_ros.ros.probe import Probe, Stream
from obedience_ros.ros.qos import LATCHED
from obedience_ros.sim.courses import PERIOD, Course
from obedience_ros.sim.hands import HandSettings
from obedience_ros.sim.operators import Operator
from obedience_ros.switch.status import Status
from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose, read_twist

SHAKY = HandSettings(tremor=0.9)
_PHYSICS_STEP = 0.005
_SENSOR_AGE = 0.1 + PERIOD / 2
_WATCH = 2.0
"""Seconds for which a stop is watched. The robot must be at rest for the second half."""
_START_UP = 300.0  # s. Software rendering compiles its shaders on the first run.


class Session:
    """Drives the robot in Gazebo. The world waits for each command, so the computer's load changes no result.

    `truth` and `bumps` grow as Gazebo reports them.
    """

    def __init__(self, processes: Processes, probe: Probe) -> None:
        self.processes, self.probe = processes, probe
        self.truth: list[Truth] = probe.listen(Odometry, "ground_truth", read=_truth)
        self.bumps = probe.listen(Bool, "bumper")
        self._scans = probe.listen(LaserScan, "scan", read=read_stamp)
        self._clouds = probe.listen(PointCloud2, "depth/points", 1, read=read_stamp)
        self._commands = probe.listen(Twist, "cmd_vel", read=read_twist)
        self._decisions = probe.listen(Twist, "cmd_vel_assisted", read=read_twist)
        self._statuses = probe.listen(String, "off_switch/status", LATCHED, read=lambda one: Status.from_json(one.data))
        self.transport_node, self._time = transport.Node(), 0.0

    def start(self) -> None:
        """Run until every sensor has spoken, and creep forward until the whole path from order to wheels works."""

        def is_sensing() -> bool:
            self._request_period()
            time.sleep(4 * PERIOD)
            return bool(self.truth and self._scans and self._clouds)

        self.probe.wait(is_sensing, "Gazebo's first scan and cloud", _START_UP)
        self.probe.wait(lambda: self._statuses, "the switch")
        self.advance()
        self.hold(Motion(0.05), until=lambda: self.truth[-1].distance(self.truth[0]) > 0.005)
        self.hold(STILL, 0.5)

    def step(self, order: Motion) -> Motion:
        """Give one order, let the world move for one period, and return the command that the base had."""
        self.probe.wait(lambda: self._send(order) or (self._send(STILL) and self._send(order)), "a command")
        command = self._commands[-1]
        self.advance()
        return command

    def hold(self, order: Motion, seconds: float = 30.0, until: Callable[[], bool] = lambda: False) -> Truth:
        """Keep giving an order, and return where the robot then is.

        Args:
            order: The order to give in each period.
            seconds: The longest that it is given, in Gazebo's time.
            until: Ends the order as soon as it is true.
        """
        end = self._time + seconds - PERIOD / 2
        while self._time < end and not until():
            if self.step(order) == STILL:
                self._send(STILL)  # After a stall of this computer the assistant rightly waits for neutral.
        return self.truth[-1]

    def advance(self) -> None:
        """Let the world move for one period."""
        self._request_period()
        self.probe.wait(lambda: self.truth[-1].time > self._time - PERIOD / 2, "Gazebo's next step", _START_UP)
        self.probe.wait(lambda: self._time - min(self._scans[-1], self._clouds[-1]) < _SENSOR_AGE, "Gazebo's sensors")

    def run_freely(self) -> None:
        """Let the world run in real time from now on."""
        self._control(pause=False)

    def halt(self, speed: float, cause: Callable[[Stream], object]) -> Halt:
        """Drive at this speed, and see how `cause`, which is given the stream of orders, stops the robot.

        The world waits for the zero, so the reaction in real time is measured apart from the distance.
        """
        before = self.hold(Motion(speed), until=lambda: self.truth[-1].speed > 0.99 * speed)
        orders, began = self.probe.stream("cmd_vel_teleop", twist(speed)), time.monotonic()
        cause(orders)
        self.probe.wait(lambda: self._commands[-1] == STILL, "a zero on cmd_vel")
        reaction = time.monotonic() - began
        for _ in range(round(_WATCH / PERIOD)):
            self.advance()
        return Halt(before, self.truth[-round(_WATCH / PERIOD / 2)], self.truth[-1], reaction)

    def stop_by_service(self, speed: float = 0.5) -> Halt:
        """Call `off_switch/stop` in the middle of a stream of orders that goes on."""
        self.probe.client("off_switch/stop")
        return self.halt(speed, lambda _: self.probe.call("off_switch/stop"))

    def drive(self, course: Course, seed: int) -> Drive:
        """Let a simulated, shaky operator drive until they arrive, touch something, or run out of time."""
        operator, first = Operator(SHAKY, course.body, course.route, seed), len(self.truth) - 1
        deadline = self.truth[first].time + course.time_limit
        while not (operator.arrived or self.bumps) and self.truth[-1].time <= deadline:
            self.step(operator.order(self.truth[-1].time - self.truth[first].time, self.truth[-1].pose))
        return Drive(self.truth[first:], operator.arrived, bool(self.bumps))

    def picture(self) -> Picture.Image:
        """What the overhead camera sees now."""
        self._send(STILL)
        self.run_freely()
        images = self.probe.listen(Image, "camera/image", 1)
        trigger = self.probe.stream("camera/trigger", Bool(data=True), rate=0.5)
        image = self.probe.wait(lambda: images, "the camera", _START_UP)[0]
        trigger.message = None
        return Picture.frombytes("RGB", (image.width, image.height), bytes(image.data))

    def _send(self, order: Motion) -> bool:
        """Whether the assistant answered the order, and the switch passed that on, within a second."""
        decided = len(self._decisions)
        self.probe.publish("cmd_vel_teleop", twist(*order[:2]))
        with suppress(TimeoutError):
            return self.probe.wait(
                lambda: len(self._decisions) > decided and self._commands[-1:] == self._decisions[-1:], timeout=1.0
            )
        if self._statuses[-1].engaged:
            raise ObedienceError(f"the robot was {self._statuses[-1].headline}")
        return False

    def _request_period(self) -> None:
        self._control(pause=True, multi_step=round(PERIOD / _PHYSICS_STEP))
        self._time += PERIOD

    def _control(self, **fields: Any) -> None:
        kind, reply = transport.message_type("WorldControl"), transport.message_type("Boolean")
        if not self.transport_node.request("/world/course/control", kind(**fields), kind, reply, 60_000)[0]:
            raise TimeoutError("Gazebo does not answer")


@contextmanager
def session(assisted: bool = True, world: Path = WORLD) -> Iterator[Session]:
    """Start Gazebo and the nodes in private, with the robot at rest and ready for orders."""
    launch = GazeboLaunch(shadow=not assisted, world=str(world))
    # Gazebo exits with 0 even when it cannot load a world, so no exit is a success.
    with Processes() as processes, Probe(lambda: processes.check(success=None)) as probe:
        for node in launch.nodes():  # Only in here do their latch and profiles land in the private ROS_HOME.
            processes.start(node)
        for name, command in launch.programs().items():
            processes.run(name, [word for word in command if word != "-r"])  # Paused.
        running = Session(processes, probe)
        running.start()
        yield running


def twist(speed: float, turn: float = 0.0) -> Twist:
    """An order as a message, from m/s and rad/s."""
    return Twist(linear=Vector3(x=float(speed)), angular=Vector3(z=float(turn)))


def _truth(odometry: Odometry) -> Truth:
    place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
    pose = Pose(complex(place.x, place.y), complex(turn.w, turn.z) ** 2)
    return Truth(read_stamp(odometry), pose, odometry.twist.twist.linear.x)
