"""A bag's commands and odometry, on the robot's clock."""

from collections.abc import Sequence

import numpy as np

from obedience_ros.commissioning.calibration.windows import Series
from obedience_ros.errors import InputError
from obedience_ros.records.bag import Bag
from obedience_ros.records.journal import stamp_of
from obedience_ros.records.replay.topics import ODOMETRY, ORDERS
from obedience_ros.teleop.base.kinematics import read_twist
from obedience_ros.teleop.sensing.stamps import LATEST

MAX_VELOCITY = 100.0
"""No command or odometry that works has this speed or turn rate."""


class Clock:
    """The robot's clock. It differs from the recorder's if a simulator ran fast or slow, as one topic's stamps show.

    Attributes:
        pace: The robot's seconds in one of the recorder's.
    """

    def __init__(self, arrivals: np.ndarray, stamps: np.ndarray) -> None:
        pace = _pace(arrivals, stamps)
        self.pace, self._origin, self._table = 1.0, 0.0, Series(np.array([-1e12, 1e12]), np.array([-1e12, 1e12]))
        if 0.01 < pace < 100 and abs(pace - 1) > 0.02:
            self.pace, self._origin = pace, stamps[0]
            self._table = Series(arrivals, np.maximum.accumulate(stamps - stamps[0]))

    @staticmethod
    def read(bag: Bag, topic: str, kind: str) -> np.ndarray:
        """Two rows: the arrival and the stamp of each message on a topic, in seconds from the start of the bag.

        Args:
            bag: An open bag.
            topic: A topic of stamped messages.
            kind: The full name of their type.
        """
        rows = [(time, (stamp_of(message) - bag.start) / 1e9) for time, _, message in bag.messages([topic], kind)]
        return np.reshape(rows, (-1, 2)).T

    def time(self, arrivals: np.ndarray) -> np.ndarray:
        """The robot's time at each of these times of the bag."""
        return np.interp(arrivals, *self._table)

    def date(self, arrivals: np.ndarray, stamps: np.ndarray) -> tuple[np.ndarray, float]:
        """When each message was measured, and the usual seconds from then to its arrival.

        Stamps from a clock that is off still give the intervals. Missing or disordered stamps give nothing.
        """
        arrivals, stamps = self.time(arrivals), stamps - self._origin
        if not abs(_pace(arrivals, stamps) - 1) < 0.05:
            return arrivals, 0.0
        least_age = float(np.percentile(arrivals - stamps, 10))
        times = stamps + (0.0 if 0 <= least_age <= LATEST else least_age)
        return times, float(np.median(arrivals - times))


def read_commands(bag: Bag, topic: str, clock: Clock) -> tuple[Series, Series]:
    """The speed and the turn rate that the base was told. Raises `InputError` if too few messages are usable.

    Args:
        bag: An open bag.
        topic: What the base was sent.
        clock: Dates the messages.
    """
    rows = [(time, *read_twist(twist)[:2]) for time, _, twist in bag.messages([topic], *ORDERS)]
    arrivals, speed, turn = _columns(rows, topic)
    return Series(clock.time(arrivals), speed), Series(clock.time(arrivals), turn)


def read_odometry(bag: Bag, topic: str, clock: Clock, notes: list[str]) -> tuple[Series, Series]:
    """The speed and the turn rate, from the twist or, where that contradicts it, from the pose.

    Args:
        bag: An open bag.
        topic: Its `Odometry` topic.
        clock: Dates the messages.
        notes: What is wrong with the odometry is added to it.

    Raises:
        InputError: If too few messages are usable.
    """
    rows: list[tuple[float, ...]] = []
    for time, _, message in bag.messages([topic], ODOMETRY):
        place, turn = message.pose.pose.position, message.pose.pose.orientation
        stamp = (stamp_of(message) - bag.start) / 1e9
        rows.append((time, *read_twist(message.twist)[:2], stamp, place.x, place.y, turn.z, turn.w))
    arrivals, speed, turn, stamps, x, y, sine, cosine = _columns(rows, topic)
    times, _ = clock.date(arrivals, stamps)
    kept = times > np.maximum.accumulate(np.append(-np.inf, times[:-1])) + 1e-4
    if kept.sum() < 3:
        raise InputError(f"{topic} has too few usable messages")
    times, place, yaw = times[kept], (x + 1j * y)[kept], np.unwrap(2 * np.arctan2(sine, cosine)[kept])
    travel = np.diff(place) * np.exp(-0.5j * (yaw[1:] + yaw[:-1]))
    by_pose = [Series(times[1:] - np.diff(times) / 2, step / np.diff(times)) for step in (travel.real, np.diff(yaw))]
    measured = [Series(times, speed[kept]), Series(times, turn[kept])]
    for axis, name in enumerate(("speed", "turn")):
        if _contradicts(by_pose[axis].values, measured[axis].values[1:]):
            measured[axis] = by_pose[axis]
            notes.append(f"The {name} in {topic}'s twist contradicts its pose, so the pose was used. Fix the driver.")
    return measured[0], measured[1]


def _columns(rows: Sequence[tuple[float, ...]], topic: str) -> np.ndarray:
    """The columns of the rows that are finite, with a believable speed and turn."""
    table = np.array(rows, float).reshape(len(rows), -1 if rows else 3)
    table = table[np.isfinite(table).all(axis=1) & (np.abs(table[:, 1:3]) < MAX_VELOCITY).all(axis=1)]
    if len(table) < 2:
        raise InputError(f"{topic} has too few usable messages")
    return table.T


def _pace(arrivals: np.ndarray, stamps: np.ndarray) -> float:
    """The seconds of the stamps in one second of the arrivals; 0 if the stamps are missing or out of order."""
    if len(stamps) < 2 or np.mean(np.diff(stamps) > 0) < 0.8:
        return 0.0
    span = max(len(arrivals) // 10, 1)
    return float(np.median((stamps[span:] - stamps[:-span]) / (arrivals[span:] - arrivals[:-span] + 1e-9)))


def _contradicts(by_pose: np.ndarray, twist: np.ndarray) -> bool:
    """Whether the twist is near zero, or has the wrong sign, while the pose moves."""
    moving = np.abs(by_pose) > max(0.5 * np.percentile(np.abs(by_pose), 90), 0.05)
    return bool(moving.sum() > 10 and np.median(twist[moving] / by_pose[moving]) < 0.3)
