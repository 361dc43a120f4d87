"""What the scene says about the odometry.

A reading is compared with one of half a second before. If odometry shows less than was commanded, and the readings line
up only on a larger scale, odometry is scaled up. It is never scaled down: something large that moves could make that
seem right, and the robot would brake too late. If odometry shows no motion and the scene stands still, it is right.
"""

import cmath

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.base.odometry import Odometer
from obedience_ros.teleop.sensing.geometry import at_most
from obedience_ros.teleop.sensing.reading import Fan

PERIOD = 0.4
"""The least seconds between the readings that are compared."""
RETURNS, LEAST_RETURNS = 150, 20
SAME = 0.05
"""Metres within which two returns at 1 m are of one place. It grows with range."""
UNCHANGED = 0.98
"""The share of its returns that a scene which stands still repeats."""
SCALES = 2 ** np.arange(0, 2, 0.5)
"""The factors on odometry's travel, and on its turn, that are tried."""
CLEARLY = 4
"""Another scale must put so many times fewer returns out of place, and at least twice so many fewer."""


class SceneCheck:
    def __init__(self, odometer: Odometer) -> None:
        self._odometer = odometer
        self._earlier: dict[int, tuple[float, Pose, Fan]] = {}

    def see(self, sensor: int, time: float, pose: Pose, fan: Fan) -> None:
        """Take in a reading.

        Args:
            sensor: The sensor's number.
            time: When it was measured.
            pose: Where the robot then was, by odometry.
            fan: What it showed.
        """
        odometer, (then, before, earlier) = self._odometer, self._earlier.setdefault(sensor, (time, pose, fan))
        if 0 <= time - then < PERIOD and not odometer.stalled:
            return
        self._earlier[sensor] = time, pose, fan
        step, returns = pose.seen_from(before), at_most(RETURNS, fan.returns)
        if len(returns) < LEAST_RETURNS or not 0 < time - then < 1:
            return
        moved = abs(step.position) + abs(step.facing - 1)
        if odometer.stalled or (odometer.overruled and moved > SAME):
            same = np.abs(earlier.past(returns) - fan.past(returns)) < _tolerance(returns)
            odometer.stall(bool(same.mean() >= UNCHANGED))
        elif odometer.measured and moved > SAME and fan.flat and (odometer.lagging or max(odometer.scale) > 1):
            self._rescale(step, earlier, fan)

    def _rescale(self, step: Pose, earlier: Fan, fan: Fan) -> None:
        now, before = (at_most(RETURNS, one.returns) for one in (fan, earlier))

        def compare(travel: np.ndarray, turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """At each scale, how many returns of one reading lie where the other saw through, and how many agree."""
            shift, facing = step.position * travel, np.exp(1j * cmath.phase(step.facing) * turn)
            past = np.hstack((earlier.beyond(shift + facing * now), fan.beyond((before - shift) / facing)))
            past /= _tolerance(np.append(now, before))
            return (past > 1).sum(1), (np.abs(past) < 1).sum(1)

        (misplaced,), (agreed,) = compare(*np.ones((2, 1, 1)))
        if misplaced >= 2 * CLEARLY:
            scales = np.array(np.meshgrid(SCALES, SCALES)).reshape(2, -1, 1)
            wrong, right = compare(*(scales / np.reshape(self._odometer.scale, (2, 1, 1))))
            best = (wrong - right).argmin()
            if wrong[best] * CLEARLY < misplaced <= right[best] - agreed + wrong[best]:
                self._odometer.scale = tuple(scales[:, best, 0].tolist())
                self._earlier.clear()


def _tolerance(returns: np.ndarray) -> np.ndarray:
    return SAME / 2 * (1 + np.abs(returns))
