"""The `simulator` node: a robot with sensors that, like many real bases, holds its last command for ever."""

import math
import time
from array import array
from typing import Any

import builtin_interfaces.msg
import geometry_msgs.msg
import nav_msgs.msg
import numpy as np
import sensor_msgs.msg
import std_msgs.msg
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry, Path
from rclpy.node import Node
from std_msgs.msg import String, UInt32

from obedience_ros.ros.clock import ros_time
from obedience_ros.ros.diagnostics import Diagnostics, Health, worst
from obedience_ros.ros.loop import every
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.runtime import run
from obedience_ros.ros.services import serve_trigger
from obedience_ros.ros.twists import TwistInput, TwistOutput, Velocity
from obedience_ros.ros.wiring import refuse_other_robot
from obedience_ros.schema import dumps
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.rig import WORLD_FRAME, header, odometry, pose_message
from obedience_ros.sim.simulation import SimulatedBody, Simulation, SimulationSettings
from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose
from obedience_ros.teleop.sensing.sensors import SensorSettings

SETTINGS = (SimulationSettings, SimulatedBody, ScanSettings, SensorSettings)
NEUTRAL_START = 1.0
"""Seconds of neutral that the driver gives a new listener, since every start of the other nodes waits for that."""
_PACKAGES = (builtin_interfaces, std_msgs, geometry_msgs, nav_msgs, sensor_msgs)
_TYPES = {name: kind for package in _PACKAGES for name, kind in vars(package.msg).items()}


def _make(name: str, /, **fields: Any) -> Any:
    return _TYPES[name](**fields)


class Simulator(Node):
    def __init__(self) -> None:
        super().__init__("simulator")
        settings, body, quality, sensors = declare(self, *SETTINGS)
        self._simulation, self._time = Simulation(settings, body, quality, sensors), time.monotonic()
        # A base obeys whatever reaches it, however late.
        self._commands = TwistInput(self, "cmd_vel", self._on_command, max_age=math.inf)
        self._orders, self._drive_from = None, math.inf
        if settings.driver != "none":
            self._orders = TwistOutput(self, "cmd_vel_teleop", stamped=False)
            self._orders.on_listener = self._on_listener
        self._sensors = {
            topic: self.create_publisher(_TYPES[kind.rpartition("/")[2]], topic, 5)
            for topic, kind in sensors.message_types().items()
        }
        self._odometry = self.create_publisher(Odometry, "odom", 5)
        self._state = self.create_publisher(String, "~/state", 1)
        self._counters = {name: self.create_publisher(UInt32, f"~/{name}", LATCHED) for name in self._counts()}
        self._counted: dict[str, int] = {}
        self._publish_course()
        serve_trigger(self, "~/reset", self._reset)
        Diagnostics(self, self._health)
        every(self, 1 / settings.rate, self._tick)

    def _advance(self) -> None:
        before, self._time = self._time, time.monotonic()
        self._simulation.advance(self._time - before)

    def _on_command(self, velocity: Velocity) -> None:
        self._advance()
        self._simulation.robot.command = Motion(*velocity[:3]) if all(map(math.isfinite, velocity)) else STILL

    def _on_listener(self) -> None:
        self._drive_from = time.monotonic() + NEUTRAL_START

    def _reset(self) -> str:
        self._simulation.reset()
        return "at rest at the start"

    def _tick(self) -> None:
        refuse_other_robot(self, self._odometry.topic_name)
        self._advance()
        self._publish_sensors()
        if self._orders:
            order = self._simulation.order() if self._time > self._drive_from else None
            self._orders.publish(*order or STILL)
        self._state.publish(String(data=dumps(self._simulation.state())))
        for name, count in self._counts().items() - self._counted.items():
            self._counters[name].publish(UInt32(data=count))
            self._counted[name] = count

    def _counts(self) -> dict[str, int]:
        return {"contacts": len(self._simulation.robot.contacts), "arrivals": self._simulation.arrivals}

    def _health(self) -> Health:
        return worst([self._commands.problem], "simulating", self._counts())

    def _publish_sensors(self) -> None:
        simulation, robot, now = self._simulation, self._simulation.robot, ros_time(self)
        self._odometry.publish(odometry(robot.pose, robot.velocity, now, simulation.sensors.base_frame, _make))
        for one in simulation.rig.poll(robot):
            for topic, message in one.messages(max(now - (robot.time - one.time), 0), _make):
                self._sensors[topic].publish(message)

    def _publish_course(self) -> None:
        course, frame = self._simulation.course, header(ros_time(self), WORLD_FRAME, _make)
        grid = course.world.grid
        height, width = grid.solid.shape
        origin = pose_message(Pose(grid.origin, grid.step), _make)
        info = MapMetaData(resolution=grid.resolution, width=width, height=height, origin=origin)
        cells = array("b", (grid.solid * np.int8(100)).tobytes())
        poses = [PoseStamped(header=frame, pose=pose_message(Pose(point), _make)) for point in course.route.points[::5]]
        latched: dict[str, Any] = {
            "map": OccupancyGrid(header=frame, info=info, data=cells),
            "~/route": Path(header=frame, poses=poses),
            "~/scene": String(data=dumps(self._simulation.scene())),
        }
        for topic, message in latched.items():
            self.create_publisher(type(message), topic, LATCHED).publish(message)


def main() -> int:
    return run(Simulator)


if __name__ == "__main__":
    raise SystemExit(main())
