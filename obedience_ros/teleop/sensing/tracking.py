"""People, and whatever else moves.

A small cluster of returns that has moved starts a track. An alpha-beta filter follows the mean of each track's
clusters, which is the body between two legs.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from obedience_ros.teleop.base.kinematics import Motion, Pose
from obedience_ros.teleop.sensing.background import CHANGE, Background, clusters

PERIOD = 0.09
"""The least seconds between updates."""
LEG = 0.06
"""Metres from the side of a leg that is seen to its middle."""
LEG_SPANS_TWO_BEAMS = 3.3
"""Metres within which a single return starts no track."""
GATE, STRIDE = 0.5, 0.55
"""Metres from a track within which a cluster may be its own, and between one person's legs."""
PRIORITY = 0.15
SETTLED = 7
"""The updates after which the gains stop falling."""
WALKING, RUNNING = 0.3, 4.0
LEAST_TRAVEL, LEAST_SIGHTINGS = 0.25, 3
COAST, FORGET = 0.8, 0.25
"""Seconds for which a person, and a track that is not yet one, outlast their last return."""
STANDING = 30.0
"""Seconds after which one who stands still is an obstacle like any other."""


class Person(NamedTuple):
    """Complex numbers on the base frame's axes: the centre in metres, and the velocity over the ground in m/s."""

    id: int
    position: complex
    velocity: complex


@dataclass(slots=True)
class _Track:
    start: complex
    position: complex
    time: float
    moved: float
    velocity: complex = 0j
    updates: int = 1
    sightings: int = 1
    legs: float = 1
    id: int = 0
    confirmed: float = -math.inf

    def walks(self, doubt: float) -> bool:
        """Whether it has moved often, far and fast enough, given so many m/s of doubt."""
        travelled = self.sightings >= LEAST_SIGHTINGS and abs(self.position - self.start) > LEAST_TRAVEL
        return travelled and abs(self.velocity) > WALKING + doubt

    def lasts(self, time: float) -> bool:
        return time - self.time < (COAST if self.id else FORGET) and time - self.moved < STANDING

    def keeps(self, gap: float, fixed: bool) -> bool:
        """Whether a cluster that has not moved is this person's: one who walks away, or has come to rest there."""
        return bool(self.id) and (not fixed or (abs(self.velocity) < WALKING and gap < GATE / 2))

    def correct(self, time: float, legs: list[complex]) -> None:
        """With the gains of a least-squares line through the last `SETTLED` measurements."""
        self.updates = count = min(self.updates + 1, SETTLED)
        seconds, predicted = time - self.time, self.position + self.velocity * (time - self.time)
        error = (sum(legs) / len(legs) - predicted) / (count * (count + 1))
        if len(legs) < self.legs and self.id:  # One leg hides the other, and says less about the body.
            error /= 2
        self.legs = max(min(len(legs), 2), self.legs - 0.2)
        self.position, self.time = predicted + 2 * (2 * count - 1) * error, time
        self.velocity += min(6, count * (count + 1) / 3) * error / seconds
        self.velocity /= max(abs(self.velocity) / RUNNING, 1.0)


class Tracker:
    """Follows what one sensor sees. `ids` numbers the people."""

    def __init__(self, ids: Iterator[int]) -> None:
        self._ids, self._time, self.background = ids, -math.inf, Background()
        self._tracks: list[_Track] = []

    def due(self, time: float) -> bool:
        return time >= self._time + PERIOD

    def people(self, time: float, pose: Pose) -> list[Person]:
        """Where each is at this time, seen from this pose."""
        if not self._tracks:
            return []
        origin, back = pose.position, pose.facing.conjugate()
        return [
            Person(one.id, (one.position + one.velocity * (time - one.time) - origin) * back, one.velocity * back)
            for one in self._tracks
            if one.id and time - one.time < 2 * COAST
        ]

    def trails(self, time: float, pose: Pose) -> list[complex]:
        """Where those who have just been found to be people were before that, seen from this pose."""
        new = [one for one in self._tracks if one.id and time - one.confirmed < FORGET]
        places = [place for one in new for place in (one.start, (one.start + one.position) / 2)]
        return [(place - pose.position) / pose.facing for place in places]

    def update(self, time: float, sensor: Pose, rays: np.ndarray, known: tuple[np.ndarray, ...], doubt: Motion) -> None:
        """Take in returns in order of bearing, relative to the sensor's pose.

        Other `known` points are background too. The robot's velocity may be wrong by `doubt`.
        """
        self._time, background = time, self.background
        if len(rays):
            centres, single = clusters(rays)
            nearer = background.nearer(time, sensor, centres)
            if self._tracks or np.count_nonzero(nearer > CHANGE):
                ranges = np.abs(centres) + 1e-9
                may_start, fixed = ~single | (ranges > LEG_SPANS_TWO_BEAMS), background.fixed(sensor, centres)
                places = sensor.place(centres * (1 + LEG / ranges))
                self._follow(time, places, nearer > CHANGE, may_start, fixed, single)
                for track in self._tracks:
                    if not track.id and track.walks(doubt.pace(abs(track.position - sensor.position))):
                        aligned = background.aligned(time, sensor, rays)
                        track.id, track.sightings, track.confirmed = next(self._ids) if aligned else 0, 0, time
        if self._tracks:
            self._tracks = [one for one in self._tracks if one.lasts(time)]
        background.add(time, sensor, rays, *known)

    def _follow(
        self,
        time: float,
        centres: np.ndarray,
        moved: np.ndarray,
        may_start: np.ndarray,
        fixed: np.ndarray,
        single: np.ndarray,
    ) -> None:
        tracks, unclaimed = self._tracks, moved & may_start
        if tracks and len(centres):
            apart = np.abs(centres[:, None] - [one.position + one.velocity * (time - one.time) for one in tracks])
            # People have first claim, so that a stray track cannot take one of their legs.
            owners, gaps = (apart + [0.0 if one.id else PRIORITY for one in tracks]).argmin(1), apart.min(1)
            claims: dict[int, list[complex]] = {}
            columns = (
                column.tolist() for column in (gaps, np.arange(len(gaps)), owners, centres, moved, fixed, single)
            )
            for gap, index, owner, place, new, old, lone in sorted(zip(*columns, strict=True)):
                if gap > STRIDE:
                    break
                track, legs = tracks[owner], claims.setdefault(owner, [])
                if len(legs) == 2 and gap > STRIDE / 2:  # A third leg is someone else's.
                    continue
                unclaimed[index] = False
                # A wall that is seen at a slant breaks into single returns, along which a track would run on.
                if gap < GATE and (new or track.keeps(gap, old or (lone and time - track.moved > COAST))):
                    legs.append(place)
                    if new and track.moved < time:
                        track.sightings, track.moved = track.sightings + 1, time
            for owner, legs in claims.items():
                if legs:
                    tracks[owner].correct(time, legs)
        known = len(tracks)
        for place in centres[unclaimed].tolist():
            if other := next((one for one in tracks[known:][-3:] if abs(one.start - place) < STRIDE), None):
                other.start = other.position = (other.start + place) / 2
            else:
                tracks.append(_Track(place, place, time, time))
