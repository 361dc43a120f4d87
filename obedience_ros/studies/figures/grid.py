"""The supervision POMDP on a grid, where a noisy person's slips would send the robot into a hazard."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from obedience_ros.irl import Mdp
from obedience_ros.irl.people import noisy
from obedience_ros.policy import MdpRobot
from obedience_ros.studies.figures.figure import Row, Run, Samples, error_bars, figure, pooled

PLAN = ("......", "......", "S####G")
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))
WISHES = np.array([-1.0, -3.0, 3.0])  # For any step, a step onto a hazard, and reaching the goal.
_CELLS, _WIDTH = "".join(PLAN), len(PLAN[0])
_BETA, _TRIPS, _MAX_STEPS = 2.0, 5, 60


def grid_world() -> Mdp:
    """Walls hold the robot back, hazards hurt, and the goal ends the trip."""
    transitions, features = np.zeros((len(_CELLS), 4, len(_CELLS))), np.zeros((len(_CELLS), 4, 3))
    for state, action in np.ndindex(len(_CELLS), 4):
        place = np.add(divmod(state, _WIDTH), MOVES[action])
        reached = np.ravel_multi_index(tuple(place), (len(PLAN), _WIDTH), mode="clip")
        transitions[state, action, reached] = _CELLS[reached] != "G"
        features[state, action] = 1, _CELLS[reached] == "#", _CELLS[reached] == "G"
    return Mdp(transitions, features, discount=0.95)


def trip(world: Mdp, robot: MdpRobot | None, rng: np.random.Generator) -> Iterator[tuple[int, int, int]]:
    """Each state, order and action from the start to the goal.

    Args:
        world: From `grid_world`.
        robot: Chooses the actions. If None, every order is obeyed.
        rng: Draws the noisy orders.
    """
    state, values, person = _CELLS.index("S"), world.q_values(WISHES), noisy(_BETA)
    for _ in range(_MAX_STEPS):
        order = int(person(values[state], rng))
        action = robot.decide(state, order).action if robot else order
        yield state, order, action
        if not world.transitions[state, action].any():
            return
        state = int(world.transitions[state, action].argmax())


def _trips(run: Run) -> Samples:
    world = grid_world()
    for _ in run.batches(20, 1):
        for policy, robot in ("blind", None), ("irl", MdpRobot(world, beta=_BETA, prior_covariance=4.0)):
            for number in range(1, _TRIPS + 1):
                totals = np.sum(
                    [[world.features[state, action]] for state, _, action in trip(world, robot, run.rng)], 0
                )
                yield {"policy": policy, "trip": number}, {"hazards": totals[:, 1], "reward": totals @ WISHES}


def _draw_trip(axes: Any) -> None:
    """The first trip on which the robot refuses an order into the hazard, and enters none."""
    world, rng = grid_world(), np.random.default_rng(0)
    robot, hazard = MdpRobot(world, beta=_BETA, prior_covariance=4.0), world.features[..., 1]
    for _ in range(100):
        steps = list(trip(world, robot, rng))
        if any(hazard[s, order] for s, order, _ in steps) and not any(hazard[s, action] for s, _, action in steps):
            break
    colours = {".": (0.95, 0.95, 0.95), "S": (0.95, 0.95, 0.95), "#": (0.7, 0.7, 0.75), "G": (0.65, 0.85, 0.65)}
    axes.imshow([[colours[cell] for cell in line] for line in PLAN])
    for cell, word in ("S", "start"), ("#", "hazard"), ("G", "goal"):
        axes.text(_CELLS.index(cell) % _WIDTH, len(PLAN) - 0.75, word, ha="center")
    for state, order, action in steps:
        row, place = divmod(state, _WIDTH)
        for move, colour, length in [(order, "C3", 0.4)] * (order != action) + [(action, "C1", 0.55)]:
            down, right = np.multiply(MOVES[move], length)
            axes.arrow(place, row, right, down, color=colour, width=0.03, head_width=0.15, length_includes_head=True)
    axes.set(xticks=[], yticks=[], xlabel="orange: IRL-R's actions; red: orders it overrode", title="one trip")


@figure(f"The supervision POMDP: a simulated person with β = {_BETA:g} steers past a hazard", pooled(_trips), 3)
def grid(panels: Any, rows: list[Row]) -> None:
    _draw_trip(panels[0])
    for axes, name, label in (panels[1], "hazards", "steps onto a hazard"), (panels[2], "reward", "reward"):
        for policy, robot in ("blind", "blindly obedient"), ("irl", "IRL-R"):
            error_bars(axes, rows, "trip", name, {"policy": policy}, label=robot)
        axes.set(xlabel="trip", ylabel=label)
    panels[1].legend(loc="upper left")
