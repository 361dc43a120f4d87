"""What a page shows of an arm: the reacher's belief by object and, in the simulator, each run and what to do next."""

from typing import Any

import numpy as np

from obedience_ros.console.runs import RunLog
from obedience_ros.console.state import RobotState
from obedience_ros.reach.objects import name_object
from obedience_ros.reach.poses import twists_to
from obedience_ros.sim.arm_tasks import TASKS
from obedience_ros.sim.arm_world import WITHIN_GRASP, ArmRunState

_WAYS = (
    ("back", "forwards"),
    ("right", "left"),
    ("down", "up"),
    ("roll right", "roll left"),
    ("pitch forwards", "pitch back"),
    ("turn right", "turn left"),
)
"""Less and more on each axis, in words."""


def reach_part(state: RobotState, now: float) -> dict[str, Any] | None:
    """The tool, and each object with its grasps and their pooled probability."""
    if (reacher := state.reacher.get(now)) is None:
        return None
    decision = state.reach_decision.get(now)
    newest = decision if decision and len(decision.belief) == len(reacher.goals) else reacher
    objects: dict[int, dict[str, Any]] = {}
    for goal, number, chance in zip(reacher.goals, reacher.objects, newest.belief, strict=True):
        if number not in objects:
            name = name_object(number, reacher.objects, reacher.holding).capitalize()
            objects[number] = {"number": number, "name": name, "at": goal[:3], "chance": 0.0}
        objects[number]["chance"] += chance
    return {
        "objects": list(objects.values()),
        "tool": reacher.tool,
        "unlisted": newest.unlisted,
        "mode": reacher.joy_mode,
    }


def arm_parts(state: RobotState, runs: RunLog, now: float) -> dict[str, Any]:
    """The simulator's parts of a frame. `arm` says nothing of the help, so that a study may show it.

    Args:
        state: What the nodes last said.
        runs: The finished runs.
        now: The time, by the clock of `state`.
    """
    run, reacher = state.arm_run.get(now), state.reacher.get(now)
    helped = bool(reacher and not reacher.shadow)
    learning = bool(reacher and helped and reacher.burn_in < 1 and reacher.steering == "auto")
    note = "It watches two reaches before it helps. To skip that, choose Always." if learning else ""
    return {
        "arm": run and {**vars(run), "mode": reacher.joy_mode if reacher else "", "advice": _advice(run)},
        "arm_guide": {"note": note, "tasks": list(TASKS), "results": runs.recent},
        "simulator": {"help": helped},
    }


def _advice(run: ArmRunState) -> str:
    """What to do next, such as "Go to the green outline: forwards, down"."""
    if run.finished:
        return "Done."
    if run.closed and not run.holding:
        return "The gripper closed on nothing. Open it."
    if run.arrived:
        return "Now open the gripper." if run.holding else "Now close the gripper."
    way = twists_to(np.array([run.target]), np.array(run.tool))[:, 0]
    left = [
        words[int(miss > 0)] for miss, near, words in zip(way, WITHIN_GRASP, _WAYS, strict=True) if abs(miss) > near
    ]
    return f"{'Carry the cup upright' if run.holding else 'Go'} to the green outline: {', '.join(left)}."
