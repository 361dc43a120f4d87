"""Findings about the sensors. Those that the assistant acts on come from its own `Sensors`; the rest are statistics."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from obedience_ros.commissioning.check.beams import beam_findings
from obedience_ros.commissioning.check.coverage import Coverage, View
from obedience_ros.commissioning.check.robot_setup import ODOMETRY, SCAN, Setup
from obedience_ros.control.transforms import frame_name
from obedience_ros.errors import InputError
from obedience_ros.records.journal import stamp_of
from obedience_ros.ros.diagnostics import ERROR, OK, WARN, Health
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.sensing.sensors import ODOM, SensorStatus
from obedience_ros.teleop.sensing.situation import Lookout
from obedience_ros.teleop.sensing.stamps import LATEST

KEPT = 200
"""The most messages of a lidar or of the odometry that are kept."""
CAMERAS = ("cloud", "depth")
LATE, NEAR = 0.08, 0.3
"""Seconds of delay that are worth a warning, and metres within which a return may be the robot's own."""
JUMP = 0.05
"""Metres by which odometry's pose may differ from its twist in one step."""


class SensorSurvey:
    """Takes a few seconds of sensor messages, and judges them.

    Args:
        setup: The robot's sensors and size.
        resolve: Gives the full name of one of the assistant's topics.

    Attributes:
        topics: The full name of each of those.
        frames: Each `frame_id` that has been heard on each of those.
        coverage: Set by `findings`, if the robot's size is known.
    """

    def __init__(self, setup: Setup, resolve: Callable[[str], str]) -> None:
        self.sensors = Assistant(**asdict(setup.robot.assistant), **asdict(setup.robot.sensors)).sensors
        self._setup, self.topics = setup, {name: resolve(name) for name in self.sensors.topics}
        self.coverage: Coverage | None = None
        self.frames = defaultdict[str, set[str]](set)
        self._kept = defaultdict[str, deque[tuple[float, Any]]](lambda: deque(maxlen=KEPT))
        self._arrivals = defaultdict[tuple[str, str], list[tuple[float, float]]](list)
        self._problems: deque[dict[str, str]] = deque(maxlen=5)

    def hear(self, time: float, name: str, kind: str, message: Any, clock: float) -> None:
        """Take in a message.

        Args:
            time: Its arrival, in seconds on a steady clock.
            name: Its topic, as the settings name it.
            kind: Its ROS type.
            message: The message.
            clock: Its arrival on the ROS clock.
        """
        if kind == self.sensors.topics[name]:
            self.frames[name].add(frame := frame_name(message.header.frame_id))
            for sensor in {(name, frame), (name, "")}:
                self._arrivals[sensor].append((time, clock - stamp_of(message) / 1e9))
            if kind not in (SCAN, ODOMETRY):
                self._kept[name].clear()
            self._kept[name].append((time, message))
            with suppress(InputError):  # `problems` names it.
                self.sensors.receive(time, name, message, clock)

    def sample(self, time: float) -> None:
        """A problem counts if most of the last few samples have it, so that a stall of this process is none."""
        self._problems.append(self.sensors.problems(time))

    def findings(self, time: float) -> Iterator[Health]:
        """What is right and wrong with each sensor, and then with their view as a whole."""
        rows = [self._timed(row) for row in self.sensors.status(time)]
        counted = Counter(name for one in self._problems for name in one)
        problems = {
            name: why for one in self._problems for name, why in one.items() if counted[name] > len(self._problems) / 2
        }
        for row in rows:
            found = [(ERROR, problems[row.topic])] if row.topic in problems else []
            found += [*self._timing(row), *(self._odometry() if row.topic == ODOM else self._returns(row))]
            if row.readings and not any(level == ERROR for level, _ in found):
                found.append((OK, _describe(row)))
            yield from (Health(level, f"{self.topics[row.topic]}: {words}") for level, words in found)
        if wide := [row for row in rows if row.kind in ("lidar", *CAMERAS) and row.readings]:
            yield from (Health(WARN, words) for words in self._view(wide))
        if self._setup.has_size:
            self.coverage = self._cover([row for row in rows if row.position and row.topic not in problems])
            for sight in [sight for sight in self.coverage.sights() if sight.verdict == "too late"]:
                seen = "{hazard} {direction}: seen to {reach:.2f} m, but a stop takes {needed:.2f} m"
                cure = "aim the sensor farther out, calibrate, or lower the speed"
                yield Health(WARN, f"{seen.format(**sight._asdict())}: {cure}")

    def odometry_offset(self) -> float | None:
        """The least seconds from a stamp of the odometry to its arrival, if it has any."""
        stamped = self._kept[ODOM] and stamp_of(self._kept[ODOM][-1][1])
        return min((offset for _, offset in self._arrivals[ODOM, ""]), key=abs) if stamped else None

    def unplaced(self) -> list[str]:
        """The sensors that neither TF nor a setting places."""
        wired = self.sensors.settings.wiring()
        heard = {name: min(frames) for name, frames in self.frames.items() if frames and name in wired}
        return [
            name
            for name, frame in heard.items()
            if self.sensors.mount(name, frame) is None and not self.sensors.mounting(name, frame)
        ]

    def _cover(self, rows: list[SensorStatus]) -> Coverage:
        views, cliffs, floor, delay = [], [], 0.0, 0.0
        for row in rows:
            if not (mounting := self.sensors.mounting(row.topic, row.frame)):
                continue
            floor = mounting.floor or 0.0
            late = 1 / (row.rate or 1) + max(row.delay or 0, self.sensors.settings.scan_latency or 0)
            if row.kind in CAMERAS:
                views.append(View.of(self._kept[row.topic][-1][1], mounting))
            elif lookout := self.sensors.perception.sources[row.topic, row.frame].reading.lookout:
                cliffs.append(Lookout(*lookout, late))
            else:
                continue
            delay = max(delay, late)
        return Coverage(self._setup.robot.assistant, floor, views, cliffs, delay)

    def _timed(self, row: SensorStatus) -> SensorStatus:
        """With the timing of the whole survey, since that of the last message may be a stall of this process."""
        if len(heard := self._arrivals[row.topic, row.frame]) < 2:
            return row
        times, offsets = np.transpose(heard)
        offset = None if row.offset is None else float(np.percentile(offsets, 25))
        delay = max(offset, 0.0) if offset is not None and -LATE < offset <= LATEST else None
        return replace(row, rate=(len(times) - 1) / max(np.ptp(times), 1e-3), offset=offset, delay=delay)

    def _timing(self, row: SensorStatus) -> Iterator[tuple[int, str]]:
        timeout = self.sensors.timeout
        if row.rate and row.topic != ODOM and 1 / row.rate + (row.delay or 0.0) > timeout:
            yield ERROR, f"at {row.rate:.1f} Hz, its readings grow older than scan_timeout ({timeout:g} s): speed it up"
        if row.offset is not None and row.delay is None:
            side = "behind" if row.offset > 0 else "ahead of"
            yield WARN, f"its stamps are {abs(row.offset):.1f} s {side} this clock: synchronise the computers' clocks"
        elif row.delay and row.delay > LATE:
            yield WARN, f"it arrives {row.delay:.2f} s late, so the robot must slow earlier: check its driver and link"
        elif row.offset is None and row.readings and row.topic != ODOM and self.sensors.settings.scan_latency is None:
            yield WARN, "it has no stamps, so its delay is unknown: measure scan_latency with obedience calibrate"

    def _odometry(self) -> Iterator[tuple[int, str]]:
        if len(kept := self._kept[ODOM]) < 2:
            yield WARN, "there is no odometry, so no stop can be confirmed: if the base has any, set odom_topic"
            return
        places = np.array([complex(one.pose.pose.position.x, one.pose.pose.position.y) for _, one in kept])
        speeds = np.array([abs(complex(one.twist.twist.linear.x, one.twist.twist.linear.y)) for _, one in kept])
        steps, seconds = np.abs(np.diff(places)), kept[-1][0] - kept[0][0]
        if steps.max() > JUMP + speeds.max():
            yield ERROR, f"its pose jumps by {steps.max():.2f} m: use the wheels' odometry, not a localiser's"
        elif abs(steps.sum() - speeds.mean() * seconds) > 2 * JUMP * seconds + steps.sum() / 2:
            yield ERROR, "its twist and its pose disagree about how fast the robot moves: fix its driver"

    def _returns(self, row: SensorStatus) -> Iterator[tuple[int, str]]:
        if len(frames := sorted(self.frames[row.topic])) > 1:
            yield WARN, f"its frame_id varies ({', '.join(map(repr, frames))}): give each sensor a topic and one frame"
        if row.warning:
            yield WARN, row.warning
        if row.own_returns and row.kind not in CAMERAS:  # A camera is meant to look past the rider's knees.
            yield WARN, f"{row.own_returns} returns inside the footprint are taken for the robot: see that they are"
        scans = [scan for _, scan in self._kept[row.topic] if row.kind == "lidar"]
        yield from beam_findings(scans, row, self.sensors, self._setup.has_size)

    def _view(self, rows: list[SensorStatus]) -> Iterator[str]:
        """Warn of bearings that no sensor sees, and of returns so near that they may be the robot's own."""
        bearings, seen = np.radians(np.arange(-179.5, 180)), np.zeros(360, bool)
        for row in rows:
            low, high = np.reshape(row.blind_sectors, (-1, 2)).T[..., None]
            seen |= ~((low < bearings) & (bearings < high)).any(axis=0)
        edges = np.flatnonzero(np.diff(np.r_[True, seen, True])).reshape(-1, 2) - 180
        if spans := ", or ".join(f"{start}° to {end}°" for start, end in edges):
            yield f"no sensor sees from {spans} (0° is ahead, 90° left): add one, or drive there with care"
        gap, margin = self.sensors.perception.gap(), self._setup.robot.assistant.margin
        if gap < (margin if self._setup.has_size else NEAR):
            place = "the outline" if self._setup.has_size else "the base frame"
            yield f"something is {gap:.2f} m from {place}: if it is part of the robot, the footprint must cover it"


def _describe(row: SensorStatus) -> str:
    words = [f"{row.kind} at {row.rate:.0f} Hz"]
    if row.delay is not None:
        words.append(f"{1000 * row.delay:.0f} ms late")
    if row.position:
        words.append("at x {:.2f}, y {:.2f}, z {:.2f} m".format(*row.position))
    return ", ".join(words)
