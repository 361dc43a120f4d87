"""Giving way to people: the robot is at rest before it can touch anyone, whether they walk on, stop or set off."""

from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.clearance import Sweep
from obedience_ros.teleop.sensing.people.person import Person
from obedience_ros.teleop.sensing.situation import Situation

BODY = 0.25
"""The radius in metres of a person's body, with the error of their track."""
WANDER = 0.15
"""A walker strays from a straight line by up to this share of the way that they close in."""
SETTING_OFF, BRISK = 0.6, 0.9
"""Someone who stands may set off in any direction at SETTING_OFF m/s. That doubt fades as they near BRISK m/s."""
IN_STEP = 0.4
"""It also fades below this speed relative to the robot, in m/s, since they are then keeping pace with it."""
HALTING, LAG = 2.5, 0.2
"""People stop at up to HALTING m/s², and may have been doing so for LAG seconds before their track shows it.
One who is out of sight may have stopped where they were last seen."""
TURNING_BACK = 0.8
"""The least seconds that a walker takes to stop and set off again."""
PASSING = 0.4
"""The share of its speed past someone that counts as the robot's speed towards them."""
GENTLE = 0.1
"""The speed in m/s towards someone at which the robot allows for all doubt. Below it, it allows for less."""
ROUNDING = 1e-3
"""The speed in m/s at which the robot may seem to near someone in sliding past them."""


class _Forecast(NamedTuple):
    """After t seconds, a person is within `doubt` × (t − `delay`) metres of `start` + `velocity` × t."""

    start: complex
    velocity: complex = 0j
    doubt: float = 0.0
    delay: float = 0.0
    relative_speed: float = 0.0
    """How fast they now move as seen from the robot, in m/s. It is zero for someone who keeps pace."""


def yields_to_people(sweep: Sweep, situation: Situation) -> bool:
    """Whether the robot can follow the sweep's command, and then brake, without closing on anyone who is too near.

    Only the robot's own motion counts, so it may always move away from someone, or along with them.
    """
    forecasts = [one for person in situation.people for one in _forecast(person, situation.velocity, sweep)]
    if not forecasts:
        return True
    positions, backs = sweep.longest_path()
    starts, velocities, doubts, delays, relative_speeds = np.array(forecasts).T
    tick, gap = sweep.seconds / len(positions), situation.obstacles.outline.gap
    times = np.arange(1, len(positions) + 1)[:, None] * tick
    places, spreads = starts + velocities * times, doubts.real * np.maximum(times - delays.real, 0)
    gaps = gap((places - positions) * backs)
    if (gaps > BODY + spreads).all():
        return True
    # The speed of nearing compares each gap with the one that there would be had the robot not moved in that tick.
    before, backs_before = np.concatenate(([[0]], positions[:-1])), np.concatenate(([[1]], backs[:-1]))
    nearing = (gap((places - before) * backs_before) - gaps) / tick
    closing = nearing + PASSING * np.minimum(np.abs(positions - before) / tick, relative_speeds.real)
    too_near = gaps < BODY + spreads * np.minimum(closing / GENTLE, 1)
    # The robot may creep past someone who stands, but it does not brush along someone who walks into its side.
    walks_in = np.minimum(np.abs(velocities), relative_speeds.real) > IN_STEP
    return not (too_near & ((nearing > ROUNDING) | (closing > np.where(walks_in, ROUNDING, GENTLE)))).any()


def _forecast(person: Person, robot: Motion, sweep: Sweep) -> tuple[_Forecast, ...]:
    """That they walk on, and that they stop as quickly as people do; or nothing, if they stay far from the sweep."""
    place, velocity, speed = person.position, person.velocity, abs(person.velocity)
    relative_speed = abs(velocity - complex(robot.speed, robot.sideways) - 1j * robot.turn * place)
    doubt = WANDER * min(speed, relative_speed)
    doubt += SETTING_OFF * max(1 - speed / BRISK, 0) * min(relative_speed / IN_STEP, 1) * person.may_set_off
    half_way, turned = velocity * sweep.seconds / 2, SETTING_OFF * min(speed / BRISK, 1)
    halt = place + velocity * (speed / HALTING / 2 - max(LAG, person.unseen + LAG / 2))
    spread = max(doubt * sweep.seconds, abs(halt - place) + turned * max(sweep.seconds - TURNING_BACK, 0))
    if not sweep.may_come_near(place + half_way, half_way, BODY + spread):
        return ()
    return _Forecast(place, velocity, doubt, 0, relative_speed), _Forecast(halt, 0j, turned, TURNING_BACK)
