"""Goals, and operators who have practised on them, for the reacher's tests."""

from functools import cache
from typing import NamedTuple

import numpy as np

from obedience_ros.reach import Reacher
from obedience_ros.reach.poses import moved, twists_to
from obedience_ros.sim.arm_operators import ARM_HANDS, PERIOD, ArmOperator
from obedience_ros.sim.arm_routes import TOLERANCE
from obedience_ros.sim.arm_tasks import LIMITS, pointing

START = pointing([0.2, 0.0, 0.4])
GOALS = np.array(
    [
        moved(START, np.array([0.3, 0.2, -0.3, 0.2, 0.4, 0.6])),
        moved(START, np.array([0.35, -0.25, -0.25, -0.3, 0.3, -0.7])),
        moved(START, np.array([0.45, 0.0, 0.1, 0.1, -0.6, 0.1])),
    ]
)
KINDS = ("listed", "misplaced", "unlisted", "nudge")
CAMERA = np.array([0.1, 0.1, 1.6])
TABLE = np.array([(x, y, 0.0) for x in np.arange(-0.5, 1.5, 0.025) for y in np.arange(-1, 1, 0.025)])
"""What `CAMERA` sees of an empty table."""


class SingleReach(NamedTuple):
    goals: np.ndarray
    wanted: np.ndarray


def make_reach(kind, rng):
    """From `START`, in empty space, to one of five objects or, for a nudge, a short way along one axis."""
    places = rng.permutation([(x, y) for x in (0.45, 0.65) for y in (-0.3, -0.1, 0.1, 0.3)])[:5]
    wanted, *others = (pointing([*at, rng.uniform(0.05, 0.2)], *rng.uniform(-0.6, 0.6, 2)) for at in places)
    listed = {"unlisted": [], "misplaced": [moved(wanted, np.array([0.03, -0.03, 0, 0, 0, 0]))]}.get(kind, [wanted])
    if kind == "nudge":
        wanted = moved(START, np.eye(6)[rng.integers(6)] * rng.choice([-0.6, 0.6]) * LIMITS)
    return SingleReach(rng.permutation([*listed, *others]), wanted)


def simulate_reach(reacher, hand, reach, seed, began=0.0, **scene):
    """The seconds that this operator takes to go straight there, or 60 if they fail. A reacher of None is no help."""
    operator, tool, dwelt = ArmOperator(ARM_HANDS[hand], np.random.default_rng(seed)), START, 0
    for time in np.arange(0, 60.01, PERIOD):
        error = twists_to(reach.wanted[None], tool)[:, 0]
        order = operator.order(error)
        command = reacher.step(began + time, order, tool, reach.goals, **scene).command if reacher else order
        tool, dwelt = moved(tool, np.array(command) * PERIOD), (dwelt + 1) * (np.abs(error) < TOLERANCE).all()
        if dwelt * PERIOD >= 0.5:
            break
    return time


@cache
def _practice(hand):
    reacher, rng = Reacher(), np.random.default_rng(0)
    for index in range(6):
        simulate_reach(reacher, hand, make_reach("listed", rng), index, began=100.0 * index)
    return reacher.state()


def practised(hand="steady", **settings):
    """A reacher that has learnt from five reaches of this simulated operator."""
    reacher = Reacher(**settings)
    reacher.restore(_practice(hand))
    return reacher


def towards(wanted, tool):
    """A prompt, steady operator's order."""
    way = twists_to(wanted[None], tool)[:, 0] / LIMITS
    distance = np.abs(way).max()
    return way / distance * np.tanh(distance / 0.65) * LIMITS if distance > 0.03 else np.zeros(6)


def drive(reacher, wanted, seconds, goals=GOALS, tool=START, began=0.0, period=0.05, **keywords):
    """The steps of a reach, and the tool's last pose. `goals` may be a function of the time."""
    steps = []
    for time in began + np.arange(0, seconds, period):
        listed = goals(time) if callable(goals) else goals
        steps.append(reacher.step(time, towards(wanted, tool), tool, listed, **keywords))
        tool = moved(tool, np.array(steps[-1].command) * period)
    return steps, tool


def sighted(*boxes):
    """The keywords of an empty hand and a camera above the table, on which stand boxes given by two corners."""
    points = TABLE
    for low, high in boxes:
        entries = (np.array([low, high])[:, None] - CAMERA) / (points - CAMERA + 1e-9)
        enters, leaves = entries.min(0).max(1), entries.max(0).min(1)
        points = CAMERA + (points - CAMERA) * np.where(enters < np.minimum(leaves, 1), enters, 1)[:, None]
    return {"holding": False, "points": points, "viewpoint": CAMERA}


def work(reacher, wanted, axes, seconds, goals=GOALS, tool=START, began=0.0, **keywords):
    """The orders, commands and poses of an operator who works only these axes."""
    rows, mask = [], np.isin(range(6), axes)
    for time in began + np.arange(0, seconds, PERIOD):
        order = towards(moved(tool, twists_to(wanted[None], tool)[:, 0] * mask), tool) * mask
        command = np.array(reacher.step(time, order, tool, goals, **keywords).command)
        rows.append((order, command, tool := moved(tool, command * PERIOD)))
    return tuple(map(np.array, zip(*rows, strict=True)))
