"""One map of the surroundings, which every sensor feeds.

The map is a table of marks, which odometry carries along. Heights are above the local ground, so flat odometry is
enough on a ramp. A mark stays until one of these happens:

- its own sensor looks at that place again;
- another sensor that could have seen it sees through it;
- it was in only one reading, and the next does not repeat it;
- the robot leaves it behind.
"""

from collections.abc import Callable

import numpy as np

from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import NOTHING, distances
from obedience_ros.teleop.sensing.marks import DROP, FLEETING, HIGH, LOW, REMEMBERED, Marks
from obedience_ros.teleop.sensing.reading import Fan, Reading
from obedience_ros.teleop.sensing.situation import Layer

CELL = 0.015
"""Metres within which two marks of one sensor and layer are one."""
SPARE = 100
"""Remembered marks are thinned once they have doubled in number, and grown by this many more."""
SAME_PLANE, GONE = 0.05, 0.1
"""A lidar clears a mark that was seen within so many metres of its own height, if it sees so many metres past it."""


class Map:
    """The marks within `horizon` metres of the base. They are held in the base frame as it was at `pose`.

    Args:
        footprint: The outline of the whole robot.
        upper: The outline of what is above `upper_height`.
        horizon: Metres.
    """

    def __init__(self, footprint: Footprint, upper: Footprint, horizon: float) -> None:
        self._outlines, self._horizon = (footprint, upper, footprint), horizon
        self._empty = [Layer(NOTHING, NOTHING.real, outline) for outline in self._outlines]
        self.pose, self.marks, self._thinned = Pose(), Marks.of(NOTHING), 0
        self._layers: tuple[Pose, list[Layer]] | None = None

    def add(self, sensor: int, pose: Pose, new: Marks, reading: Reading, fan: Fan | None) -> None:
        """Drop the marks that a reading shows to be gone, and add its own.

        Args:
            sensor: The sensor's number.
            pose: The base's pose by odometry when the reading was measured.
            new: The marks that it makes.
            reading: What it shows to be gone.
            fan: The same from above, if the sensor has one.
        """
        new.sensor[:] = sensor
        own = self.marks.sensor == sensor
        if reading.sees or reading.clears or not own.all():
            step = self.pose.seen_from(pose)
            moved = self.marks.moved + (abs(step.position) + abs(step.facing - 1))
            old = Marks(step.place(self.marks.points), *self.marks[1:-1], moved)
            gone = _cleared(old, own, reading, fan) | (np.abs(old.points) > self._horizon)
            gone |= own & (old.state == FLEETING)
            old.state[own] = REMEMBERED
            new = self._thin(new.joined(old.where(~gone)), pose)
        self.pose, self.marks, self._layers = pose, new, None

    def points(self, pose: Pose) -> np.ndarray:
        """Every mark's place in the base frame at this pose."""
        return self.marks.points if pose == self.pose else self.pose.seen_from(pose).place(self.marks.points)

    def layers(self, pose: Pose) -> list[Layer]:
        """The `LOW`, `HIGH` and `DROP` layers in the base frame at this pose."""
        if self._layers is None or self._layers[0] != pose:
            points, layers, found = self.points(pose), self.marks.layer, list(self._empty)
            parts = [points[layers == layer] for layer in (LOW, HIGH, DROP)] if layers.any() else [points]
            for layer, (part, outline) in enumerate(zip(parts, self._outlines, strict=False)):
                found[layer] = Layer(part, outline.gap(part), outline) if len(part) else found[layer]
            self._layers = pose, found
        return self._layers[1]

    def discard(self, gone: np.ndarray) -> None:
        """Drop the marks that this mask picks."""
        self.marks, self._layers = self.marks.where(~gone), None

    def forget(self, places: np.ndarray, radius: float, keep: Callable[[np.ndarray], np.ndarray], fresh: bool) -> None:
        """Drop the obstacles near some places, as where someone has walked on.

        Args:
            places: Complex, in the odometry frame.
            radius: Metres.
            keep: Takes points of the odometry frame, and gives the mask of those to spare.
            fresh: Whether to drop what a sensor's latest reading shows too, and not only what is remembered.
        """
        if len(places) and (gone := ((self.marks.state == REMEMBERED) | fresh) & (self.marks.layer != DROP)).any():
            gone[gone] = distances(self.pose.place(self.marks.points[gone]), places) < radius
            gone[gone] = ~keep(self.pose.place(self.marks.points[gone]))
            self.discard(gone)

    def _thin(self, marks: Marks, pose: Pose) -> Marks:
        """Keep only the newest of the remembered marks in each cell, so that the map stays small."""
        kept = marks.state != REMEMBERED
        remembered = (~kept).nonzero()[0]
        self._thinned = min(self._thinned, len(remembered))
        if len(remembered) <= 2 * self._thinned + SPARE:
            return marks
        kinds = (marks.sensor * len(self._outlines) + marks.layer + 1)[remembered] / (1 << 10)
        cells = (pose.place(marks.points[remembered]) / CELL).round() + kinds
        newest = remembered[np.unique(cells, return_index=True)[1]]
        kept[newest], self._thinned = True, len(newest)
        return marks.where(kept)


def _cleared(marks: Marks, own: np.ndarray, reading: Reading, fan: Fan | None) -> np.ndarray:
    """The mask of the marks that a reading shows to be gone. What another sensor shows now is spared."""
    others = ~own & (marks.state == REMEMBERED)
    if reading.clears:
        return reading.clears(marks, own) & (own | others)
    gone = own.copy()
    if reading.sees:
        gone[own] = reading.sees(marks.points[own], marks.moved[own])
    others &= np.abs(marks.plane - reading.plane) < SAME_PLANE
    if fan and others.any():
        gone[others] = fan.beyond(marks.points[others]) > GONE
    return gone
