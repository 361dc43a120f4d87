"""Hold the stick forwards at a wall, and watch the assistant brake. This needs no ROS.

The assistant takes any object that has the fields of a ROS message, so a `SimpleNamespace` stands in for a `LaserScan`.
"""

from types import SimpleNamespace

import numpy as np

from obedience_ros.teleop import Assistant

PERIOD = 0.05  # s
WALL = 2.0  # m ahead of the start
BEARINGS = np.linspace(-1.0, 1.0, 121)  # rad


def scan_of_a_wall(distance):
    return SimpleNamespace(
        header=SimpleNamespace(frame_id="base_link", stamp=SimpleNamespace(sec=0, nanosec=0)),
        angle_min=BEARINGS[0],
        angle_increment=BEARINGS[1] - BEARINGS[0],
        range_min=0.05,
        range_max=10.0,
        ranges=distance / np.cos(BEARINGS),
    )


assistant = Assistant(radius=0.3, max_speed=1.0, max_accel=1.0)
position, reasons = 0.0, set()
for time in np.arange(0, 8, PERIOD):
    assistant.receive(time, "scan", scan_of_a_wall(WALL - position))
    step = assistant.step(time, order=(0.8, 0.0))
    position += step.command[0] * PERIOD
    if step.reason not in reasons:
        reasons.add(step.reason)
        print(f"{time:4.1f} s  {WALL - 0.3 - position:.2f} m from the wall  {step.mode.value}: {step.reason}")

assert position < WALL - 0.3, "the robot touched the wall"
