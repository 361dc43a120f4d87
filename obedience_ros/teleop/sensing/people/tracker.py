"""One tracker for all sensors. A blob that has moved starts a track, which then follows the blobs that are near it."""

from collections import defaultdict, deque

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import distances, least
from obedience_ros.teleop.sensing.map import Map
from obedience_ros.teleop.sensing.people.bystanders import Bystanders
from obedience_ros.teleop.sensing.people.person import Person
from obedience_ros.teleop.sensing.people.silhouette import CHANGE, LEG_RADIUS, STANCE, Silhouette
from obedience_ros.teleop.sensing.people.track import BOTH_LEGS, ONE_BLOB, Track
from obedience_ros.teleop.sensing.people.walls import Walls
from obedience_ros.teleop.sensing.source import Source

PERIOD = 0.09
"""The least seconds between the readings that are taken from one sensor."""
STEP = 0.35
"""Seconds that a step takes. A reading is compared with one at least so old, to find what has moved."""
KEPT = 15
"""The readings that are kept of each sensor. What matches the oldest is fixed."""
HIPS = 0.2
"""The radius in metres of a body at the hips."""
STRIDE = 0.5
"""Metres from a walker's body within which a blob may be their leg."""
MOVES = 3
"""The readings in which a track must have moved before it is a person."""
_AHEAD = np.linspace(0, 1, 2 * KEPT)


class Tracker:
    """Follows people in the odometry frame, and clears the map of the marks that they leave behind."""

    def __init__(self, world: Map) -> None:
        self._map, self._walls, self._bystanders = world, Walls(), Bystanders()
        self._views = defaultdict[int, deque[Silhouette]](lambda: deque(maxlen=KEPT))
        self._maps = defaultdict[int, deque[np.ndarray]](lambda: deque(maxlen=KEPT))
        self._tracks, self._standing = list[Track](), list[complex]()

    def people(self, time: float, pose: Pose) -> list[Person]:
        """Everyone at this time, as seen from this pose."""
        origin, back = pose.position, pose.facing.conjugate()
        return [
            Person((one.at(min(time, one.time + STEP)) - origin) * back, one.velocity * back)
            for one in self._tracks
            if one.is_person
        ] + [Person((place - origin) * back, 0j) for place in self._standing]

    def see(self, source: Source) -> None:
        """Take in the latest reading of a lidar or a camera, which is on the map already."""
        time, sensor, views = source.time, source.number, self._views[source.number]
        if not source.fan or (views and time < views[-1].time + PERIOD):
            return
        views.append(view := Silhouette(time, source.pose, source.fan, source.reading.marks))
        obstacles = self._map.pose.place(self._map.marks.points)
        recent = next((one for one in reversed(views) if time - one.time > STEP), views[0])
        if view.flat:
            self._walls.add(time, view.walls[~(recent.seen_past(view.walls) > CHANGE)])
        loose = ~self._walls.at(time, view.surfaces)
        moved, fixed = _compare(view, recent, views[0])
        self._start(time, view.blobs[moved & loose & ~self._follow(view, loose, moved, fixed)].tolist())
        self._stop_at_walls(time)
        self._review(view, obstacles)
        self._maps[sensor].append(obstacles)
        self._clear_trails(self._maps[sensor][0])
        if view.flat:
            self._bystanders.see(view, loose & ~moved, obstacles)
        taken, self._standing = [one.position for one in self._tracks if one.is_person], []
        for place in self._bystanders.places.tolist():
            if all(abs(place - other) > HIPS / 2 for other in taken + self._standing):
                self._standing.append(place)

    def _follow(self, view: Silhouette, loose: np.ndarray, moved: np.ndarray, fixed: np.ndarray) -> np.ndarray:
        """Give each blob to the nearest track that may own it, and correct the tracks. Returns which were given."""
        claimed = np.zeros(len(view.blobs), bool)
        if not self._tracks:
            return claimed
        for track in self._tracks:
            track.predict(view.time)
        places = [one.at(view.time) for one in self._tracks]
        stands = np.array([one.is_person and not one.walks for one in self._tracks])
        apart = np.abs(view.blobs[:, None] - places)
        # Only someone who stands on that very spot owns a fixed blob, so a track cannot jump to a post.
        apart[apart > np.where(fixed[:, None], HIPS * stands, np.where(stands, STANCE, STRIDE))] = np.inf
        # People have first claim, so that a stray track cannot take one of their legs.
        owners = (apart + [0 if one.is_person else CHANGE for one in self._tracks]).argmin(axis=1)
        gaps, claims = apart.min(axis=1), defaultdict[int, list[complex]](list)
        for index in sorted((loose & (gaps < np.inf)).nonzero()[0].tolist(), key=gaps.item):
            legs, blob = claims[owners.item(index)], view.blobs.item(index)
            claimed[index] = len(legs) < 2 or gaps.item(index) < HIPS  # A third leg is someone else's.
            if not legs or (len(legs) == 1 and abs(blob - legs[0]) > CHANGE):
                self._tracks[owners.item(index)].moves += moved.item(index) and not legs
                legs.append(blob)
        for owner, legs in claims.items():
            deviation = BOTH_LEGS if view.flat and len(legs) == 2 else ONE_BLOB
            self._tracks[owner].correct(view.time, sum(legs) / len(legs), deviation)
        return claimed

    def _start(self, time: float, blobs: list[complex]) -> None:
        """Start a track at each of these blobs, or between two that are a stride apart."""
        while blobs:
            place = blobs.pop()
            if blobs and abs(blobs[-1] - place) < STRIDE:
                place = (place + blobs.pop()) / 2
            self._tracks.append(Track(place, time, seen=time, rested=place, cleared=place))

    def _stop_at_walls(self, time: float) -> None:
        """Slow each track that heads for a wall, so that its body would still be clear after another step."""
        if tracks := [one for one in self._tracks if one.velocity]:
            ways = [(one.position, one.velocity * (STEP + HIPS / abs(one.velocity))) for one in tracks]
            starts, lengths = np.array(ways).T[..., None]
            blocked = self._walls.at(time, starts + lengths * _AHEAD)
            for index in np.flatnonzero(blocked.any(axis=1)).tolist():
                room = abs(ways[index][1]) * _AHEAD.item(blocked[index].argmax()) - HIPS
                tracks[index].velocity *= max(room, 0.0) / STEP / abs(tracks[index].velocity)

    def _review(self, view: Silhouette, obstacles: np.ndarray) -> None:
        """Find which tracks are people, and drop those that are lost or that double another."""
        tracks, self._tracks = sorted(self._tracks, key=lambda one: not one.is_person), []
        for track in tracks:
            has_come_far = track.moves >= MOVES and track.walks and abs(track.position - track.rested) > STANCE
            if has_come_far and not track.is_person and track.seen >= view.time:
                # Something that comes into view bit by bit seems to move too, but it never leaves its first place.
                track.is_person = least(np.abs(view.returns - track.rested)) > CHANGE
                track.rested = track.rested if track.is_person else track.position
            lasts = view.time - track.seen < (2 * STEP if track.is_person else STEP)
            if not lasts and track.is_person and not track.walks:
                # Someone who has stopped out of sight is there for as long as the map holds any part of them.
                track.velocity, lasts = 0j, least(np.abs(obstacles - track.position)) < HIPS
            if lasts and all(abs(one.position - track.position) > HIPS for one in self._tracks):
                self._tracks.append(track)

    def _clear_trails(self, earlier: np.ndarray) -> None:
        """Clear the map where people have walked. What it held `earlier` is not theirs, unless they stood there."""
        trail, stands = [], []
        for track in self._tracks:
            if track.is_person and not track.walks:
                track.rested = track.position
            elif track.is_person:
                trail += [track.cleared, track.at(track.time - STEP), track.position]
                track.cleared = track.position
                stands.append(track.rested)

        def keep(points: np.ndarray) -> np.ndarray:
            return (distances(points, earlier) < LEG_RADIUS) & (distances(points, np.array(stands)) > STRIDE)

        self._map.forget(np.array(trail), STANCE, keep)


def _compare(view: Silhouette, recent: Silhouette, oldest: Silhouette) -> tuple[np.ndarray, np.ndarray]:
    """The masks of the blobs that have moved, and of those that are fixed. A blob that was hidden is neither.

    A blob has moved if the sensor saw through its place a step ago, or if it is new and one near it has gone since.
    """
    past, gone = recent.seen_past(view.surfaces), recent.blobs[view.seen_past(recent.surfaces) > CHANGE]
    matches = np.abs(past) < CHANGE
    moved = (past > CHANGE) | (~matches & (distances(view.blobs, gone) < STRIDE))
    return moved, matches & (np.abs(oldest.seen_past(view.surfaces)) < CHANGE)
