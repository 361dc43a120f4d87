"""A stick moves a gripper across a table, and only across. The reacher also lowers it above the right cup."""

import numpy as np

from obedience_ros.reach import Reacher
from obedience_ros.reach.poses import moved

tool = np.array([0.2, 0.0, 0.4, 0, 1, 0, 0])  # x, y, z and a quaternion: it points down.
cups = np.array([[0.6, 0.2, 0.08, 0.26, 0.966, 0, 0], [0.6, -0.2, 0.08, 0, 1, 0, 0]])
table = [(x, y, 0.0) for x in np.arange(-0.5, 1.5, 0.025) for y in np.arange(-1, 1, 0.025)]  # What a camera sees.

reacher = Reacher(steering="always")  # By default it would first watch two reaches.
for time in np.arange(0, 4, 0.05):
    way = cups[0, :2] - tool[:2]
    order = [*way / max(np.abs(way).max() / 0.2, 1), 0, 0, 0, 0]
    step = reacher.step(time, order, tool, cups, holding=False, points=table, viewpoint=[0.1, 0.1, 1.6])
    tool = moved(tool, np.array(step.command) * 0.05)

print(f"It is {step.object_belief[0]:.0%} sure of cup 0, and has stopped {tool[2] - cups[0, 2]:.2f} m above it.")
assert 0.09 < tool[2] - cups[0, 2] < 0.25, "it lowers the tool, but the last advance is the operator's"
