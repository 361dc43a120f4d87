"""What to send in place of a command that the guard refuses."""

import math
from collections.abc import Iterable

from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion
from obedience_ros.teleop.guard import SLOWEST, Guard
from obedience_ros.teleop.sensing.perception import Situation
from obedience_ros.teleop.steering.tuning import BETTER


def evade(guard: Guard, base: Kinematics, command: Motion, situation: Situation, swerves: Iterable[float]) -> Motion:
    """Slow the travel, and keep the turn if that is safe. Ease an axis instead if the robot then gets much farther.

    Each axis only shrinks, unless one of the turn rates in `swerves` is taken.
    """
    spin = base.feasible(Motion(0.0, command.turn))
    turns_freely = spin.turn == command.turn and guard.allows(spin, situation)
    best = guard.slow(command, situation, towards=spin if turns_freely else STILL)
    travel = math.hypot(command.speed, command.sideways)
    ways = [command._replace(turn=turn) for turn in (0.0, *swerves)]
    if command.sideways:
        ways += command._replace(sideways=0.0), command._replace(speed=0.0)
    for way in dict.fromkeys(map(base.limit, ways)):
        if way != command and (length := math.hypot(way.speed, way.sideways)):
            share = (BETTER * math.hypot(best.speed, best.sideways) + SLOWEST * travel) / length
            if share < 1 and guard.allows(way.scaled(share), situation):
                best = way if guard.allows(way, situation) else guard.slow(way, situation, towards=way.scaled(share))
    if command.turn and best == command._replace(turn=0.0):
        return guard.slow(command, situation, towards=best)
    return best
