"""The `arm_simulator` node: a gripper, a table and a shelf, with the topics that a real arm gives the reacher."""

import math
import time
from array import array
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseArray, PoseStamped, Quaternion
from rclpy.node import Node
from sensor_msgs.msg import JointState, PointCloud2, PointField
from std_msgs.msg import Bool, Header, String

from obedience_ros.irl.checks import Array
from obedience_ros.reach.stick import AXIS_NAMES
from obedience_ros.ros.diagnostics import Diagnostics, worst
from obedience_ros.ros.loop import every
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.runtime import run
from obedience_ros.ros.services import serve_trigger
from obedience_ros.ros.twists import TwistInput, Velocity
from obedience_ros.ros.wiring import refuse_other_robot
from obedience_ros.schema import dumps
from obedience_ros.settings import Settings, setting
from obedience_ros.sim.arm_tasks import TASKS
from obedience_ros.sim.arm_world import CAMERA, CLOUD_PERIOD, ArmWorld

PERIOD = 0.05  # s
OUTPUTS: dict[str, tuple[Any, Any]] = {
    "tool_pose": (PoseStamped, 1),
    "joint_states": (JointState, 1),
    "points": (PointCloud2, 1),
    "close_gripper": (Bool, 1),
    "~/state": (String, 1),
    "goals": (PoseArray, LATCHED),
    "places": (PoseArray, LATCHED),
    "holding": (Bool, LATCHED),
}
"""The type and the quality of service of each topic that it publishes."""
_FIELDS = [PointField(name=name, offset=4 * at, datatype=PointField.FLOAT32, count=1) for at, name in enumerate("xyz")]


@dataclass(frozen=True, kw_only=True)
class ArmSimulationSettings(Settings):
    task: str = setting("table", "What to do. Live: a change starts a new run.", choices=tuple(TASKS))
    seed: int = setting(0, "Chooses where things are. Live, likewise.", low=0)


SETTINGS = (ArmSimulationSettings,)


class ArmSimulator(Node):
    def __init__(self) -> None:
        super().__init__("arm_simulator")
        live = {name: partial(self._choose, name) for name in ("task", "seed")}
        (self._chosen,) = declare(self, *SETTINGS, live=live)
        self._out = {topic: self.create_publisher(kind, topic, qos) for topic, (kind, qos) in OUTPUTS.items()}
        self._run, self._mode, self._time, self._rng = -1, "", time.monotonic(), np.random.default_rng(0)
        self._travel = np.zeros(6)
        self._reset()
        commands = TwistInput(self, "cmd_vel", self._on_command, max_age=math.inf)
        self.create_subscription(Bool, "close_gripper", self._on_grip, 10)
        self.create_subscription(String, "reacher/joy_mode", self._on_mode, LATCHED)
        serve_trigger(self, "~/reset", self._reset)
        Diagnostics(self, lambda: worst([commands.problem], "simulating", {}))
        every(self, PERIOD, self._tick)
        every(self, CLOUD_PERIOD, self._publish_cloud)

    def _choose(self, name: str, value: Any) -> None:
        self._chosen = replace(self._chosen, **{name: value})
        self._reset()

    def _reset(self) -> str:
        self._run += 1
        task = TASKS[self._chosen.task](np.random.default_rng(self._chosen.seed))
        self._world = ArmWorld(task)
        for topic, rows in ("goals", task.goals), ("places", task.places):
            self._out[topic].publish(PoseArray(header=self._header(), poses=[*map(pose_message, rows)]))
        for topic in "holding", "close_gripper":
            self._out[topic].publish(Bool(data=False))
        return f"at the start of the task {self._chosen.task}"

    def _advance(self) -> None:
        before, self._time = self._time, time.monotonic()
        self._world.advance(self._time - before)
        self._travel += self._world.velocity * (self._time - before)

    def _on_command(self, velocity: Velocity) -> None:
        self._advance()
        self._world.command = np.array(velocity.axes) if all(map(math.isfinite, velocity)) else np.zeros(6)

    def _on_grip(self, close: Bool) -> None:
        self._world.grip(close.data)
        self._out["holding"].publish(Bool(data=self._world.holding))

    def _on_mode(self, mode: String) -> None:
        self._world.switches += bool(self._mode) and not self._world.finished
        self._mode = mode.data

    def _tick(self) -> None:
        refuse_other_robot(self, self._out["joint_states"].topic_name)
        self._advance()
        world, header = self._world, self._header()
        self._out["tool_pose"].publish(PoseStamped(header=header, pose=pose_message(world.tool)))
        # The gripper flies freely, so its six axes stand for the joints by which a stop is confirmed.
        position, velocity = self._travel.tolist(), world.velocity.tolist()
        self._out["joint_states"].publish(
            JointState(header=header, name=AXIS_NAMES, position=position, velocity=velocity)
        )
        self._out["~/state"].publish(String(data=dumps(world.state(self._run, self._chosen.task, self._chosen.seed))))

    def _publish_cloud(self) -> None:
        self._out["points"].publish(cloud_message(self._header("camera"), self._world.cloud(self._rng) - CAMERA))

    def _header(self, frame: str = "base_link") -> Header:
        return Header(frame_id=frame, stamp=self.get_clock().now().to_msg())


def cloud_message(header: Header, points: Array) -> PointCloud2:
    """Of rows of x, y, z."""
    data, count = array("B", points.astype("<f4").tobytes()), len(points)
    return PointCloud2(
        header=header, height=1, width=count, point_step=12, row_step=len(data), fields=_FIELDS, data=data
    )


def pose_message(row: Array) -> Pose:
    """Of x, y, z and a quaternion."""
    x, y, z, *turn = row.tolist()
    return Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(**dict(zip("xyzw", turn, strict=True))))


def main() -> int:
    return run(ArmSimulator)


if __name__ == "__main__":
    raise SystemExit(main())
