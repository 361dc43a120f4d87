"""One simulated operator does one whole task, with one way of helping."""

from typing import NamedTuple

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.limits import Axes
from obedience_ros.reach.stick import STILL
from obedience_ros.sim.arm_operators import PERIOD, ArmHand, ArmOperator
from obedience_ros.sim.arm_routes import TOLERANCE, ArmRoute
from obedience_ros.sim.arm_tasks import ArmTask
from obedience_ros.sim.arm_world import ArmWorld

TIME_LIMIT = 120.0  # s
DWELL = 0.5
"""Seconds for which the operator sees the tool in place before they close or open the gripper."""


class ArmPolicy:
    """A way of helping. This one gives none: every order is obeyed, and the modes come in a fixed order."""

    def command(self, time: float, order: Array, world: ArmWorld) -> Array:
        """The twist to send for an order.

        Args:
            time: Seconds on the policy's clock.
            order: Linear in m/s and then angular in rad/s, in the base frame.
            world: Gives the tool's pose, the goals, the places, `holding` and the camera's points.
        """
        return order

    def needs(self) -> Axes:
        """The argument of `ModeCycle.press`."""
        return STILL


class ArmRun(NamedTuple):
    seconds: float
    switches: int
    touches: int
    spills: int
    finished: bool
    path: Array
    """The tool's pose at each period, and then 1 if it is holding the object, and 1 if it is touching something."""


def simulate_task(policy: ArmPolicy, hand: ArmHand, task: ArmTask, seed: int, began: float = 0.0) -> ArmRun:
    """Grasp, carry and release. The task is given up at `TIME_LIMIT`.

    Args:
        policy: Is told of the release too, so that it can go on to another task.
        hand: The operator and their device.
        task: What to do.
        seed: Chooses the hand's noise.
        began: The policy's clock at the start.
    """
    world, operator, route = ArmWorld(task), ArmOperator(hand, np.random.default_rng(seed)), ArmRoute(task, False)
    path: list[list[float]] = []
    dwelt = 0.0
    while (seconds := len(path) * PERIOD) < TIME_LIMIT and not world.finished:
        path.append([*world.tool, world.holding, world.touching])
        error = route.error(world.tool)
        world.command = policy.command(began + seconds, operator.order(error, policy.needs), world)
        world.advance(PERIOD)
        dwelt = dwelt + PERIOD if (np.abs(error) < TOLERANCE).all() and world.arrived else 0.0
        if dwelt >= DWELL:
            world.grip(not world.closed)
            route, dwelt = ArmRoute(task, world.holding), 0.0
    policy.command(began + seconds, np.zeros(6), world)
    return ArmRun(seconds, operator.presses, world.touches, world.spills, world.finished, np.array(path))
