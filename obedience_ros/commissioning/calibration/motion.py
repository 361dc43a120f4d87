"""A bag's commands and odometry, on one clock."""

from dataclasses import dataclass

import numpy as np

from obedience_ros.commissioning.calibration.windows import Series
from obedience_ros.errors import InputError
from obedience_ros.records.bag import Bag
from obedience_ros.records.journal import stamp_of
from obedience_ros.records.replay.topics import ODOMETRY, ORDERS
from obedience_ros.teleop.base.kinematics import read_twist
from obedience_ros.teleop.sensing.stamps import LATEST

ABSURD = 100.0


@dataclass(frozen=True)
class RecordedMotion:
    """`commands` and `measured` each hold the speed and the turn."""

    commands: tuple[Series, Series]
    measured: tuple[Series, Series]
    clock: Series
    """From the bag's seconds to the robot's, which differ if a simulator ran fast or slow."""
    notes: list[str]

    def time(self, arrivals: np.ndarray) -> np.ndarray:
        """The robot's time at each of these times of the bag."""
        return np.interp(arrivals, *self.clock)


def read_motion(bag: Bag, commands: str, odometry: str) -> RecordedMotion:
    """Raises `InputError` if either topic has too few usable messages."""
    sent = _table([(time, *read_twist(twist)[:2]) for time, _, twist in bag.messages([commands], *ORDERS)], commands)
    rows: list[tuple[float, ...]] = []
    for time, _, message in bag.messages([odometry], ODOMETRY):
        place, turn = message.pose.pose.position, message.pose.pose.orientation
        stamp = (stamp_of(message) - bag.start) / 1e9
        rows.append((time, *read_twist(message.twist)[:2], stamp, place.x, place.y, turn.z, turn.w))
    arrivals, speed, turn, stamps, x, y, sine, cosine = _table(rows, odometry)
    clock, times, notes = _date(arrivals, stamps)
    kept = times > np.maximum.accumulate(np.append(-np.inf, times[:-1])) + 1e-4
    if kept.sum() < 3:
        raise InputError(f"{odometry} has too few usable messages")
    times, place, yaw = times[kept], (x + 1j * y)[kept], np.unwrap(2 * np.arctan2(sine, cosine)[kept])
    travel = np.diff(place) * np.exp(-0.5j * (yaw[1:] + yaw[:-1]))
    by_pose = [Series(times[1:] - np.diff(times) / 2, step / np.diff(times)) for step in (travel.real, np.diff(yaw))]
    measured = [Series(times, speed[kept]), Series(times, turn[kept])]
    for axis, name in enumerate(("speed", "turn")):
        if _contradicts(by_pose[axis].values, measured[axis].values[1:]):
            measured[axis] = by_pose[axis]
            notes.append(
                f"The {name} in {odometry}'s twist contradicts its pose, so the pose was used. Fix the driver."
            )
    when = np.interp(sent[0], *clock)
    return RecordedMotion((Series(when, sent[1]), Series(when, sent[2])), (measured[0], measured[1]), clock, notes)


def _table(rows: list[tuple[float, ...]], topic: str) -> np.ndarray:
    """The columns of the rows that are finite, with a believable speed and turn."""
    table = np.array(rows, float).reshape(len(rows), -1 if rows else 3)
    table = table[np.isfinite(table).all(axis=1) & (np.abs(table[:, 1:3]) < ABSURD).all(axis=1)]
    if len(table) < 2:
        raise InputError(f"{topic} has too few usable messages")
    return table.T


def _date(arrivals: np.ndarray, stamps: np.ndarray) -> tuple[Series, np.ndarray, list[str]]:
    """The robot's clock, and the time of each measurement on it."""
    same = Series(np.array([-1e12, 1e12]), np.array([-1e12, 1e12]))
    span = max(len(arrivals) // 10, 1)
    pace = np.median((stamps[span:] - stamps[:-span]) / (arrivals[span:] - arrivals[:-span] + 1e-9))
    if not 0.01 < pace < 100:
        return same, arrivals, []
    if abs(pace - 1) > 0.02:
        note = f"The stamps ran at {pace:.2f} times the recorder's clock, as a simulator's may. Times are theirs."
        return Series(arrivals, np.maximum.accumulate(stamps - stamps[0])), stamps - stamps[0], [note]
    least_age = float(np.percentile(arrivals - stamps, 10))
    return same, stamps + (0.0 if 0 <= least_age <= LATEST else least_age), []


def _contradicts(by_pose: np.ndarray, twist: np.ndarray) -> bool:
    moving = np.abs(by_pose) > max(0.5 * np.percentile(np.abs(by_pose), 90), 0.05)
    return bool(moving.sum() > 10 and np.median(twist[moving] / by_pose[moving]) < 0.3)
