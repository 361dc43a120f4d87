"""One sensor's stream of readings, on its way into the map."""

import math
from collections import deque
from collections.abc import Collection

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.depth.terrain import UNSEEN
from obedience_ros.teleop.sensing.geometry import NOTHING, at_most, distances, least
from obedience_ros.teleop.sensing.map import GONE, SAME_PLANE, Map
from obedience_ros.teleop.sensing.marks import DROP, FLEETING, Marks
from obedience_ros.teleop.sensing.own_body import NOISE, OwnBody
from obedience_ros.teleop.sensing.reading import Fan, Reading
from obedience_ros.teleop.sensing.speckle import SpeckleFilter

NOISY_READINGS = 8
"""A sensor whose readings changed so many times running has noise, so that an exact repeat is no new measurement."""
FANS, FAN_PERIOD = 3, 0.09
"""So many of a lidar's last readings are kept, at least so many seconds apart, to compare with a camera's."""
REPEAT = 0.1
"""The side in metres of the cells that tell whether a camera's mark repeats one of its last reading."""
_SIDE = 128
_NEIGHBOURS = (_SIDE * np.arange(-1, 2)[:, None] + np.arange(-1, 2)).reshape(-1, 1)


class Source:
    """Turns one sensor's readings into marks.

    Args:
        number: Tells its marks from those of other sensors.
        footprint: The robot's outline.
        horizon: Metres from the base within which obstacles matter.
        urgent: The gap in metres within which the guard may act on an obstacle.

    Attributes:
        time: When the latest reading was measured. `pose` is where the robot then was, by odometry.
        frozen: Whether the last message only repeated that reading.
    """

    def __init__(self, number: int, footprint: Footprint, horizon: float, urgent: float) -> None:
        self.number, self._footprint, self._horizon, self._urgent = number, footprint, horizon, urgent
        self._body, self.count, self.own_returns = OwnBody(footprint), 0, 0
        self.fans: deque[tuple[float, Pose, Fan]] = deque(maxlen=FANS)
        self.forget()

    def forget(self) -> None:
        """Forget what it has seen of the world, but not of the robot."""
        self.time, self.pose, self.reading, self.frozen = -math.inf, Pose(), Reading(NOTHING), False
        self.fan: Fan | None = None
        self._cells: np.ndarray | None = None
        self._speckle, self._changes, self._sample = SpeckleFilter(self._urgent), 0, NOTHING
        self.fans.clear()

    def add(self, time: float, pose: Pose, reading: Reading, world: Map, sources: Collection["Source"]) -> None:
        """Put a reading on the map, unless the sensor is frozen.

        Args:
            time: When it was measured.
            pose: Where the robot then was.
            reading: What the sensor showed.
            world: The map.
            sources: All of the robot's sensors.
        """
        self.frozen = self._is_frozen(pose, reading.points if reading.sample is None else reading.sample)
        if self.frozen:
            return
        self.time, self.pose, self.reading, self.count = time, pose, reading, self.count + 1
        if reading.marks is None:
            returns, marks = self._sift(reading, world, sources)
        else:
            self.own_returns = reading.own_returns
            returns, marks = reading.points, self._corroborate(reading, reading.marks, world, sources)
        if reading.origin is not None:
            self.fan = Fan(reading.origin, returns, reading.sees, flat=reading.marks is None)
            if reading.plane >= 0 and not (self.fans and time < self.fans[-1][0] + FAN_PERIOD):
                self.fans.append((time, pose, self.fan))
        world.add(self.number, pose, marks, reading, self.fan)

    def _sift(self, reading: Reading, world: Map, sources: Collection["Source"]) -> tuple[np.ndarray, Marks]:
        """The returns of a lidar or a sonar that are not the robot, and the marks of those that are not a ramp."""
        returns, fleeting = reading.points, reading.touching
        near = (np.abs(returns) < self._horizon).nonzero()[0]
        for camera in sources:
            if camera.reading.ground and reading.plane > 0 and abs(self.time - camera.time) < 1:
                ground = camera.reading.ground(self.pose.seen_from(camera.pose).place(returns.take(near)))
                near = near[~(ground > reading.plane - SAME_PLANE)]
        points = returns.take(near)
        gaps, self.own_returns = self._footprint.gap(points), 0
        if least(gaps) < NOISE:
            own = gaps < NOISE
            own[own] = self._body.find(self.count, self.pose, points[own], gaps[own])
            returns, points, gaps = np.delete(returns, near[own]), points[~own], gaps[~own]
            self.own_returns = int(own.sum())
        if reading.origin is not None:
            doubtful, missed = self._speckle.sift(self.time, self.pose, points, gaps, reading.origin)
            points = np.delete(points, doubtful) if doubtful else points
            fleeting = np.append(fleeting, missed) if len(missed) else fleeting
        elif len(points) and self._explains(world, points):
            points, fleeting = NOTHING, points
        points = np.append(points, fleeting) if len(fleeting) else points
        marks = Marks.of(points, height=reading.plane or math.nan, plane=reading.plane)
        marks.state[len(points) - len(fleeting) :] = FLEETING
        return returns, marks

    def _explains(self, world: Map, arc: np.ndarray) -> bool:
        """Whether a lidar or a camera has placed a sonar's echo, which then says nothing of the rest of its arc."""
        placed = ~np.isnan(world.marks.height) | ~np.isnan(world.marks.plane)
        return least(distances(arc, at_most(500, world.points(self.pose)[placed]))) < SAME_PLANE

    def _corroborate(self, reading: Reading, marks: Marks, world: Map, sources: Collection["Source"]) -> Marks:
        """A camera's marks, with what its last reading, the lidars and the map have to say of them."""
        if reading.origin is None:
            return marks
        for lidar in sources:
            for _, pose, fan in lidar.fans:
                past = fan.past(self.pose.seen_from(pose).place(marks.points))
                marks.plane[(past > -GONE) & (past < SAME_PLANE) & (marks.layer != DROP)] = lidar.reading.plane
        if reading.lookout and len(guesses := reading.guesses):
            # Seen from a little behind the camera, an edge that is already under the robot still counts.
            known = (world.marks.layer == DROP) & (world.marks.state != FLEETING)
            edges = Fan(
                reading.origin - reading.lookout[0] * self._footprint.reach, world.points(self.pose)[known], spread=FANS
            )
            marks = marks.joined(Marks.of(guesses[edges.past(guesses) > 2 * UNSEEN], DROP))
        places = (self.pose.place(marks.points) / REPEAT).round()
        cells = ((marks.layer * _SIDE + places.real % _SIDE) * _SIDE + places.imag % _SIDE).astype(np.intp)
        if self._cells is not None:
            marks.state[~self._cells.take(cells)] = FLEETING
        self._cells = np.zeros((DROP + 1) * _SIDE**2, bool)
        self._cells.put(cells + _NEIGHBOURS, True, "wrap")
        return marks

    def _is_frozen(self, pose: Pose, sample: np.ndarray) -> bool:
        """Whether a noisy sensor repeats itself exactly, though the robot has moved."""
        last, self._sample = self._sample, sample
        if len(sample) != len(last) or len(sample) < NOISY_READINGS or sample[0] != last[0] or (sample != last).any():
            self._changes, self._changed_at = self._changes + 1 if len(sample) >= NOISY_READINGS else 0, pose
            return False
        self._changes *= self._changes >= NOISY_READINGS
        moved = pose.seen_from(self._changed_at)
        return bool(self._changes) and abs(moved.position) + abs(moved.facing - 1) > NOISE / 2
