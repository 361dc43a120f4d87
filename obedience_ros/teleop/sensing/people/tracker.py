"""One tracker for all sensors. A run of returns that has moved starts a track, which then follows the runs near it."""

from collections import defaultdict, deque

import numpy as np

from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.sensing.geometry import distances, least
from obedience_ros.teleop.sensing.map import Map
from obedience_ros.teleop.sensing.people.association import associate
from obedience_ros.teleop.sensing.people.bystanders import Bystanders
from obedience_ros.teleop.sensing.people.person import Person
from obedience_ros.teleop.sensing.people.scenery import MEMORY, STEP, STRIDE, Changes, Scenery
from obedience_ros.teleop.sensing.people.silhouette import CHANGE, LEG_RADIUS, STANCE, Silhouette
from obedience_ros.teleop.sensing.people.track import BOTH_LEGS, CUT_OFF, HIPS, ONE_RUN, Track
from obedience_ros.teleop.sensing.source import FAN_PERIOD, Source

KEPT = 15
"""The readings that are kept of each sensor. They are at least `FAN_PERIOD` apart."""
_ALONG = np.linspace(0, 1, 2 * KEPT)
"""The shares of the way ahead of a track that are searched for a wall."""


class Tracker:
    """Follows people in the odometry frame, and clears the map of the marks that they leave behind."""

    def __init__(self, world: Map) -> None:
        self._map, self._scenery, self._bystanders, self._tracks = world, Scenery(), Bystanders(), list[Track]()
        self._views = defaultdict[int, deque[Silhouette]](lambda: deque(maxlen=KEPT))
        self._marks = defaultdict[int, deque[np.ndarray]](lambda: deque(maxlen=KEPT))
        """The map's marks as they were after each of those readings."""

    def people(self, time: float, pose: Pose) -> list[Person]:
        """Everyone at this time, as seen from this pose.

        While people are about, any other leg that steps into free space counts at once. It is most likely
        another of them, and in a crowd there is no time to wait for proof.
        """
        origin, back = pose.position, pose.facing.conjugate()
        company = any(one.is_person for one in self._tracks)
        tracks = [one for one in self._tracks if one.is_person or (company and one.arrived)]
        people = []
        for track in tracks:
            until = min(time, track.time + STEP)
            place, velocity = (track.at(until) - origin) * back, track.velocity * back
            people.append(Person(place, velocity, unseen=until - track.seen))
        return people + [Person((place - origin) * back, 0j, company) for place in self._bystanders.places]

    def see(self, source: Source) -> None:
        """Take in the latest reading of a lidar or a camera, which is on the map already."""
        views, marks = self._views[source.number], self._marks[source.number]
        if not source.fan or (views and source.time < views[-1].time + FAN_PERIOD):
            return
        views.append(view := Silhouette(source.time, source.pose, source.fan, source.reading.marks))
        marks.append(self._map.points(Pose()))
        changes = self._scenery.see(views)
        still = changes.loose & ~changes.moved
        if self._tracks or changes.moved.any():
            legs = self._follow(view, changes)
            still[legs] = False
            self._stop_at_walls(view.time)
            self._drop_lost(view.time, marks[-1])
            self._clear_trails(marks[0], view.surfaces[legs][view.widths[legs] < STANCE + CHANGE])
        if view.flat:
            tracked = [one.position for one in self._tracks if one.is_person]
            self._bystanders.see(view, still, marks[-1], tracked)

    def _follow(self, view: Silhouette, changes: Changes) -> list[int]:
        """Correct each track by its runs, and start one at each run that is left, or between two of them.

        Returns:
            The indices of the runs that are walkers' legs.
        """
        for track in self._tracks:
            track.predict(view.time)
        (owned, unowned), centres = associate(self._tracks, view, changes), view.centres.tolist()
        for track, runs in zip(self._tracks, owned, strict=True):
            if runs:
                place, is_pair = sum(centres[run] for run in runs) / len(runs), view.flat and len(runs) == 2
                alone = CUT_OFF if view.cut_off.item(runs[0]) else ONE_RUN
                track.correct(view.time, place, BOTH_LEGS if is_pair else alone)
                track.moves += changes.moved.item(runs[0])
                track.arrived |= changes.arrived.item(runs[0])
                _judge(track, view, shows_legs=is_pair and all(map(view.slim.item, runs)))
        while unowned:
            place, arrived = centres[unowned[-1]], changes.arrived.item(unowned.pop())
            if unowned and abs(centres[unowned[-1]] - place) < STRIDE:
                place = (place + centres[unowned.pop()]) / 2
            # Someone who sets off has left marks where they stood, before their legs showed any move.
            stood = next((one for one in self._bystanders.places if abs(one - place) < STRIDE), place)
            self._tracks.append(Track(place, view.time, view.time, view.time, stood, stood, arrived=arrived))
        return [
            run for one, runs in zip(self._tracks, owned, strict=False) if one.is_person and one.walks for run in runs
        ]

    def _stop_at_walls(self, time: float) -> None:
        """Slow each track that heads for a wall, so that its body would still be clear after another step."""
        if tracks := [one for one in self._tracks if one.velocity]:
            starts, velocities = np.array([(one.position, one.velocity) for one in tracks]).T
            ways = velocities * (STEP + HIPS / np.abs(velocities))
            blocked = self._scenery.has_wall(time, starts[:, None] + ways[:, None] * _ALONG)
            for index in np.flatnonzero(blocked.any(axis=1)).tolist():
                room = abs(ways.item(index)) * _ALONG.item(blocked[index].argmax()) - HIPS
                tracks[index].velocity *= max(room, 0.0) / STEP / abs(tracks[index].velocity)

    def _drop_lost(self, time: float, marks: np.ndarray) -> None:
        """Drop the tracks that are not seen, that have long looked like no person, or that double another."""
        tracks, self._tracks = sorted(self._tracks, key=lambda one: not one.is_person), []
        for track in tracks:
            lasts = time - track.seen < (2 * STEP if track.is_person else STEP)
            if not lasts and track.is_person and not track.walks:
                # Someone who has stopped out of sight is there for as long as the map holds any part of them.
                track.velocity, lasts = 0j, least(np.abs(marks - track.position)) < HIPS
            if (
                lasts
                and time - track.lifelike < MEMORY
                and all(abs(one.position - track.position) > HIPS for one in self._tracks)
            ):
                self._tracks.append(track)

    def _clear_trails(self, earlier: np.ndarray, legs: np.ndarray) -> None:
        """Clear the map where people have walked, and of the legs that their tracks now stand for.

        What the map held `earlier` is not theirs, unless they stood there.
        """
        walkers = [one for one in self._tracks if one.is_person and one.walks]

        def keep(points: np.ndarray) -> np.ndarray:
            rested = np.array([one.rested for one in walkers])
            return (distances(points, earlier) < LEG_RADIUS) & (distances(points, rested) > STRIDE)

        trails = [(one.cleared, one.at(one.time - STEP), one.position) for one in walkers]
        self._map.forget(np.ravel(trails), STANCE + LEG_RADIUS, keep, fresh=False)
        self._map.forget(legs, HIPS, keep, fresh=True)
        for walker in walkers:
            walker.cleared = walker.position


def _judge(track: Track, view: Silhouette, shows_legs: bool) -> None:
    """Decide whether a track that this reading showed is a person. Two legs need to go less far to prove it."""
    if not track.is_person and track.moves > 2 and track.walks:
        travel = abs(track.position - track.rested)
        # Something that comes into view bit by bit seems to move too, but it never leaves its first place.
        has_left = travel > STANCE and least(np.abs(view.returns - track.rested)) > CHANGE
        track.is_person = has_left or (shows_legs and travel > CHANGE)
    if shows_legs or (track.is_person and track.walks):
        track.lifelike = view.time
    if track.is_person and not track.walks:
        track.rested = track.position
