"""Giving way to people: the robot is at rest before it can touch anyone, whether they walk on or stop."""

import numpy as np

from obedience_ros.teleop.clearance import Sweep
from obedience_ros.teleop.sensing.people.track import WALKING
from obedience_ros.teleop.sensing.situation import Situation

BODY = 0.25
"""The radius in metres of a person's body, with the error of their track."""
REACTION, WANDER = 0.05, 0.1
"""After t seconds, someone who moves at v m/s may be v × (REACTION + WANDER × t) metres off their straight line."""
GENTLE = 0.15
"""The speed in m/s of nearing someone at which the robot allows for all of that. Below it, it allows for less."""
HALTING = 2.5
"""The deceleration in m/s² at which people stop."""
LAG = 0.2
"""Seconds for which someone may have been stopping before their track shows it."""
ROUNDING = 1e-3
"""The speed in m/s at which the robot may seem to near someone in sliding past them."""


def yields_to_people(sweep: Sweep, situation: Situation) -> bool:
    """Whether the robot can follow the sweep's command, and then brake, without nearing anyone who is too close.

    Each person is tried twice: walking straight on, and stopping as quickly as people do. Only the robot's own
    motion counts as nearing, so it may always move away from someone, or along beside them.

    The speed that makes a path doubtful is the lesser of the person's speeds over the ground and relative to the
    robot. So someone who stands, or who keeps pace, gets no room beyond their `BODY`.
    """
    travel, spin = complex(situation.velocity.speed, situation.velocity.sideways), 1j * situation.velocity.turn
    guesses = []
    for place, velocity in situation.people:
        speed, way = min(abs(velocity), abs(velocity - travel - spin * place)), velocity * sweep.seconds
        if sweep.may_come_near(place + way / 2, way / 2, BODY + speed * (REACTION + WANDER * sweep.seconds)):
            guesses += [(place, velocity, speed), (place + velocity * (abs(velocity) / HALTING / 2 - LAG), 0, 0)]
    if not guesses:
        return True
    (positions, backs), (starts, velocities, speeds) = sweep.longest_path(), np.array(guesses).T
    tick, gap = sweep.seconds / len(positions), situation.obstacles.outline.gap
    times = np.arange(1, len(positions) + 1)[:, None] * tick
    places, doubts = starts + velocities * times, speeds.real * (REACTION + WANDER * times)
    gaps = gap((places - positions) * backs)
    if (gaps > BODY + doubts).all():
        return True
    # The gaps that there would be if the robot had stayed where it was a tick before.
    before, backs_before = np.concatenate(([[0]], positions[:-1])), np.concatenate(([[1]], backs[:-1]))
    nearing, pace = (gap((places - before) * backs_before) - gaps) / tick, np.abs(positions - before) / tick
    runs_into = (nearing > ROUNDING) & (gaps < BODY + doubts * np.minimum(nearing / GENTLE, 1))
    # Someone who closes in on the robot's side would be dragged along it. Driving away from them is still allowed.
    brushes = (speeds.real > WALKING) & (gaps < BODY) & (pace > ROUNDING) & (nearing > -pace / 2)
    return not (runs_into | brushes).any()
