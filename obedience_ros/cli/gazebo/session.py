"""What gazebo.launch.py starts, as plain processes, with a script in the operator's seat."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from PIL import Image as Picture
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import Bool

from obedience_ros.bringup.arguments import GazeboLaunch
from obedience_ros.bringup.processes import Processes
from obedience_ros.gazebo import transport
from obedience_ros.gazebo.results import Drive, Halt, Truth
from obedience_ros.ros.probe import Probe
from obedience_ros.sim.courses import PERIOD, Course
from obedience_ros.sim.hands import HandSettings
from obedience_ros.sim.operators import Operator
from obedience_ros.teleop.base.kinematics import Pose

SHAKY = HandSettings(tremor=0.9)
_PHYSICS_STEP = 0.005
_SCAN_PERIOD = 0.1
_START_UP = 300.0  # s. Software rendering compiles its shaders on the first run.


class Session:
    """`truth` and `bumps` grow as Gazebo reports them."""

    def __init__(self, processes: Processes, probe: Probe) -> None:
        self.processes, self.probe = processes, probe
        self.truth: list[Truth] = probe.listen(Odometry, "ground_truth", read=_truth)
        self.bumps = probe.listen(Bool, "bumper")
        self._scans = probe.listen(LaserScan, "scan", read=_stamp)
        self._commands = probe.listen(Twist, "cmd_vel")
        self._decisions = probe.listen(Twist, "cmd_vel_assisted")
        self._gazebo = transport.Node()
        probe.wait(lambda: self.truth and self._scans, "Gazebo's first scan", _START_UP)

    def wait_until_driving(self) -> None:
        """Creep forward until the whole path from order to wheels works."""
        start = self.truth[-1]
        orders = self.probe.stream("cmd_vel_teleop", twist(0.0))
        self.probe.wait(lambda: len(self._decisions) > 10 and self._commands, "the assistant and the switch")
        # After a stall, as when Gazebo compiles its shaders, the nodes rightly wait for a neutral order. So keep
        # letting go.
        orders.message = lambda: twist(0.05 if time.monotonic() % 1.5 > 0.5 else 0.0)
        self.probe.wait(lambda: self.truth[-1].distance(start) > 0.005, "the robot to move", _START_UP)
        orders.message = twist(0.0)
        self.rest()
        orders.message = None

    def rest(self, seconds: float = 0.25) -> Truth:
        """Wait until the robot has stood still for that much of Gazebo's time."""
        count = round(seconds / PERIOD) + 1
        ready = len(self.truth) + count

        def resting() -> bool:
            return len(self.truth) >= ready and self.truth[-1].distance(self.truth[-count]) < 1e-4

        self.probe.wait(resting, "the robot to rest")
        return self.truth[-1]

    def halt(self, speed: float, cause: Callable[[], object]) -> Halt:
        """Once somebody's orders have brought the robot to this speed, see in real time how `cause` stops it."""
        self.probe.wait(lambda: self.truth[-1].speed > 0.99 * speed, "the robot to reach its speed")
        before = self._next_truth(self.truth[-1])
        cause()
        return Halt(before, self.rest(), self.rest(2.0))

    def stop_by_service(self, speed: float = 0.5) -> Halt:
        """Call `off_switch/stop` in the middle of a stream of orders that goes on."""
        self.probe.client("off_switch/stop")
        self.probe.stream("cmd_vel_teleop", twist(speed))
        return self.halt(speed, lambda: self.probe.call("off_switch/stop"))

    def drive(self, course: Course, seed: int, real_time: bool = False) -> Drive:
        """Let a simulated, shaky operator drive. Unless in `real_time`, the world waits for each command."""
        operator, start = Operator(SHAKY, course.body, course.route, seed), self.truth[-1].time
        while not (operator.arrived or self.bumps or self.truth[-1].time - start > course.time_limit):
            now = self.truth[-1]
            order = twist(*operator.order(now.time - start, now.pose)[:2])
            if real_time:
                self.probe.publish("cmd_vel_teleop", order)
                self._next_truth(now)
            else:
                self._take_turns(order, now)
        return Drive([truth for truth in self.truth if truth.time >= start], operator.arrived, bool(self.bumps))

    def _take_turns(self, order: Twist, now: Truth) -> None:
        """One order, then one period of the world, so that a busy computer gives a quiet one's result."""
        decided = len(self._decisions)
        self.probe.publish("cmd_vel_teleop", order)
        self.probe.wait(lambda: len(self._decisions) > decided, "the assistant's decision")
        self.probe.wait(lambda: self._commands[-1] == self._decisions[-1], "the switch to pass it on")
        self._control(pause=True, multi_step=round(PERIOD / _PHYSICS_STEP))
        self._next_truth(now)
        self.probe.wait(lambda: self.truth[-1].time - self._scans[-1] < _SCAN_PERIOD + PERIOD / 2, "the next scan")

    def _next_truth(self, last: Truth) -> Truth:
        self.probe.wait(lambda: self.truth[-1].time > last.time, "Gazebo's next step")
        return self.truth[-1]

    def _control(self, **fields: Any) -> None:
        kind, reply = transport.message_type("WorldControl"), transport.message_type("Boolean")
        if not self._gazebo.request("/world/course/control", kind(**fields), kind, reply, 60_000)[0]:
            raise TimeoutError("Gazebo does not answer")

    def picture(self) -> Picture.Image:
        """What the overhead camera sees now."""
        self._control(pause=False)
        self.probe.publish("cmd_vel_teleop", twist(0.0))
        images = self.probe.listen(Image, "camera/image", 1)
        trigger = self.probe.stream("camera/trigger", Bool(data=True), rate=0.5)
        image = self.probe.wait(lambda: images, "the camera", _START_UP)[0]
        trigger.message = None
        return Picture.frombytes("RGB", (image.width, image.height), bytes(image.data))


@contextmanager
def session(assisted: bool = True) -> Iterator[Session]:
    """Start Gazebo and the nodes in private, with the robot at rest and ready for orders."""
    launch = GazeboLaunch(shadow=not assisted)
    # Gazebo exits with 0 even when it cannot load a world, so no exit is a success.
    with Processes() as processes, Probe(lambda: processes.check(success=None)) as probe:
        for node in launch.nodes():  # Only in here do their latch and profiles land in the private ROS_HOME.
            processes.start(node)
        for name, command in launch.programs().items():
            processes.run(name, command)
        running = Session(processes, probe)
        running.wait_until_driving()
        yield running


def twist(speed: float, turn: float = 0.0) -> Twist:
    return Twist(linear=Vector3(x=float(speed)), angular=Vector3(z=float(turn)))


def _stamp(message: Any) -> float:
    return message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec


def _truth(odometry: Odometry) -> Truth:
    place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
    pose = Pose(complex(place.x, place.y), complex(turn.w, turn.z) ** 2)
    return Truth(_stamp(odometry), pose, odometry.twist.twist.linear.x)
