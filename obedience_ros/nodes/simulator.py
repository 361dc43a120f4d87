"""The `simulator` node: a robot with a lidar that, like many real bases, holds its last command for ever."""

import cmath
import math
import time
from array import array
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry, Path
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header, UInt32
from std_srvs.srv import Trigger

from obedience_ros.ros.diagnostics import Diagnostics, Health, worst
from obedience_ros.ros.loop import every
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.runtime import run
from obedience_ros.ros.twists import TwistInput, TwistOutput, Velocity
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.simulation import SimulatedBody, Simulation, SimulationSettings
from obedience_ros.teleop.base.kinematics import STILL, Motion

SETTINGS = (SimulationSettings, SimulatedBody, ScanSettings)
WORLD_FRAME, BASE_FRAME = "odom", "base_link"


class Simulator(Node):
    def __init__(self) -> None:
        super().__init__("simulator")
        settings, body, lidar = declare(self, *SETTINGS)
        self._simulation, self._time = Simulation(settings, body, lidar), time.monotonic()
        # A base obeys whatever reaches it, however late.
        self._commands = TwistInput(self, "cmd_vel", self._on_command, max_age=math.inf)
        self._orders = None if settings.driver == "none" else TwistOutput(self, "cmd_vel_teleop", stamped=False)
        self._scans = self.create_publisher(LaserScan, "scan", 5)
        self._odometry = self.create_publisher(Odometry, "odom", 5)
        self._counters = {name: self.create_publisher(UInt32, f"~/{name}", LATCHED) for name in self._counts()}
        self._counted: dict[str, int] = {}
        self._publish_course()
        self.create_service(Trigger, "~/reset", self._reset)
        Diagnostics(self, self._health)
        every(self, 1 / settings.rate, self._tick)

    def _advance(self) -> None:
        before, self._time = self._time, time.monotonic()
        self._simulation.advance(self._time - before)

    def _on_command(self, velocity: Velocity) -> None:
        self._advance()
        self._simulation.robot.command = Motion(*velocity[:3]) if all(map(math.isfinite, velocity)) else STILL

    def _reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._simulation.reset()
        response.success, response.message = True, "at rest at the start"
        return response

    def _tick(self) -> None:
        self._advance()
        self._publish_sensors()
        if self._orders and (order := self._simulation.order()):
            self._orders.publish(*order)
        for name, count in self._counts().items() - self._counted.items():
            self._counters[name].publish(UInt32(data=count))
            self._counted[name] = count

    def _counts(self) -> dict[str, int]:
        return {"contacts": len(self._simulation.robot.contacts), "arrivals": self._simulation.arrivals}

    def _health(self) -> Health:
        return worst([self._commands.problem], "simulating", self._counts())

    def _publish_sensors(self) -> None:
        robot, lidar, now = self._simulation.robot, self._simulation.lidar, self.get_clock().now().to_msg()
        odometry = Odometry(header=Header(stamp=now, frame_id=WORLD_FRAME), child_frame_id=BASE_FRAME)
        odometry.pose.pose = _pose(*robot.pose)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = map(float, robot.velocity[:2])
        self._odometry.publish(odometry)
        scan = LaserScan(
            header=Header(stamp=now, frame_id=BASE_FRAME),
            angle_min=float(lidar.angles[0]),
            angle_max=float(lidar.angles[-1]),
            angle_increment=lidar.increment,
            scan_time=1 / self._simulation.settings.rate,
            range_min=0.01,
            range_max=lidar.settings.range_max,
            ranges=array("f", lidar.ranges(robot.pose).astype(np.float32).tobytes()),
        )
        self._scans.publish(scan)

    def _publish_course(self) -> None:
        course, header = self._simulation.course, Header(stamp=self.get_clock().now().to_msg(), frame_id=WORLD_FRAME)
        grid = course.world.grid
        height, width = grid.solid.shape
        origin = _pose(grid.origin, grid.step)
        info = MapMetaData(resolution=grid.resolution, width=width, height=height, origin=origin)
        cells = array("b", (grid.solid * np.int8(100)).tobytes())
        poses = [PoseStamped(header=header, pose=_pose(point, 1)) for point in course.route.points[::5]]
        latched: dict[str, Any] = {
            "map": OccupancyGrid(header=header, info=info, data=cells),
            "~/route": Path(header=header, poses=poses),
        }
        for topic, message in latched.items():
            self.create_publisher(type(message), topic, LATCHED).publish(message)


def _pose(position: complex, facing: complex) -> Pose:
    half, place = cmath.sqrt(facing / abs(facing)), complex(position)
    return Pose(position=Point(x=place.real, y=place.imag), orientation=Quaternion(z=half.imag, w=half.real))


def main() -> int:
    return run(Simulator)


if __name__ == "__main__":
    raise SystemExit(main())
