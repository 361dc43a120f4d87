"""The reacher knows nothing of joints, so its paths are followed here by a Franka Panda, as a servo would."""

import math
from dataclasses import replace

import numpy as np
import pytest

from obedience_ros.reach.poses import twists_to
from obedience_ros.sim.arm_operators import ARM_HANDS
from obedience_ros.sim.arm_runs import ArmPolicy, simulate_task
from obedience_ros.sim.arm_tasks import TASKS, pointing
from obedience_ros.studies.arms.policies import Reaching

pinocchio = pytest.importorskip("pinocchio")
PANDA = [
    (0, 0.333, 0, -2.8973, 2.8973),
    (0, 0, -1, -1.7628, 1.7628),
    (0, 0.316, 1, -2.8973, 2.8973),
    (0.0825, 0, 1, -3.0718, -0.0698),
    (-0.0825, 0.384, -1, -2.8973, 2.8973),
    (0, 0, 1, -0.0175, 3.7525),
    (0.088, 0, 1, -2.8973, 2.8973),
]
"""Its modified Denavit-Hartenberg a and d in metres, α in quarter turns, and each joint's limits in radians."""
LOW, HIGH = np.array(PANDA).T[3:]
READY = np.array([0, -0.785, 0, -2.356, 0, 1.571, 0.785])
AT_LIMIT = 0.01  # rad
MOUNT, SHELF_MOUNT = (-0.09, 0, -0.05), (-0.15, -0.5, -0.45)
"""Where its base stands, so that the farthest cup takes about 92% of its reach.
In `drink`, the unaided operator comes to limits too."""


class Panda:
    def __init__(self, mount):
        self.model, self.joints = pinocchio.Model(), READY
        for parent, (a, d, quarters, *_) in enumerate(PANDA):
            twist = pinocchio.utils.rotate("x", quarters * math.pi / 2)
            placement = pinocchio.SE3(twist, np.multiply(mount, parent == 0) + (a, 0, 0) + twist[:, 2] * d)
            self.model.addJoint(parent, pinocchio.JointModelRZ(), placement, f"joint{parent + 1}")
        # The simulated tool's x points backwards when it points down, which is half a turn from the Panda's own.
        fingertips = pinocchio.SE3(pinocchio.utils.rotate("z", 3 * math.pi / 4), np.array([0, 0, 0.21]))
        self.frame = self.model.addFrame(pinocchio.Frame("tool", 7, 0, fingertips, pinocchio.FrameType.OP_FRAME))
        self.data = self.model.createData()

    def move_towards(self, pose):
        """One step of damped least squares. Returns the twist that was left before it."""
        aligned = pinocchio.LOCAL_WORLD_ALIGNED
        jacobian = pinocchio.computeFrameJacobian(self.model, self.data, self.joints, self.frame, aligned)
        pinocchio.framesForwardKinematics(self.model, self.data, self.joints)
        left = twists_to(pose[None], pinocchio.SE3ToXYZQUAT(self.data.oMf[self.frame]))[:, 0]
        step = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + 1e-4 * np.eye(6), left)
        self.joints = np.clip(self.joints + step / max(np.abs(step).max() / 0.25, 1), LOW, HIGH)
        return left


def first_limit(path, mount):
    """The first joint to come to a limit, and on which side; None if none does. After that the arm leaves the path."""
    panda = Panda(mount)
    for index, pose in enumerate([path[0, :7]] * 40 + list(path[::2, :7])):
        panda.move_towards(pose)
        if index >= 40 and (at_limit := np.abs(panda.joints - [LOW, HIGH]) < AT_LIMIT).any():
            return np.argwhere(at_limit.T)[0].tolist()
    return None


def test_the_model_is_a_panda_and_has_its_limits():
    ready = pointing([0.307, 0, 0.487])
    assert Panda((0, 0, 0)).move_towards(ready) == pytest.approx(np.zeros(6), abs=0.002)
    assert first_limit(ready + np.linspace(0, 1, 100)[:, None] * (-0.25, 0, -0.2, 0, 0, 0, 0), (0, 0, 0))


@pytest.mark.slow
@pytest.mark.parametrize("hand", ARM_HANDS)
def test_help_reaches_no_joint_limit_that_the_operator_alone_does_not(hand):
    helper, rng = Reaching(), np.random.default_rng(0)
    helper.reacher.adjust(steering="always")
    for seed, (name, make) in enumerate(TASKS.items()):
        task = make(rng)
        task = replace(task, start=task.start + 0.2 * np.eye(7)[0])  # Clear of its own base.
        alone, helped = (
            simulate_task(one, ARM_HANDS[hand], task, seed, 1000.0 * seed) for one in (ArmPolicy(), helper)
        )
        mount = SHELF_MOUNT if name == "shelf" else MOUNT
        assert helped.finished and first_limit(helped.path, mount) in (None, first_limit(alone.path, mount)), name
