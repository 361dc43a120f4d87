"""What the demo saw."""

from dataclasses import dataclass

import numpy as np

from obedience_ros.sim.courses import Course


@dataclass(frozen=True)
class Veto:
    """A proposal that the person refused, and the reward that it would have gained."""

    round: int
    order: str
    reason: str
    gain: float


@dataclass(frozen=True)
class Episode:
    """One policy's rounds. `gains` are the true reward of each action less that of its order."""

    policy: str
    features_seen: int
    gains: np.ndarray
    obeyed: float
    asked: float
    vetoes: list[Veto]


@dataclass(frozen=True)
class Trace:
    """Odometry, in seconds from some event."""

    times: np.ndarray
    places: np.ndarray
    speeds: np.ndarray


@dataclass(frozen=True)
class Trip:
    """A drive to the goal and back. `steering_from` is when the assistant first had the right to steer."""

    trace: Trace
    contacts: np.ndarray
    finished: bool
    steering_from: float | None = None

    @property
    def seconds(self) -> float:
        return float(self.trace.times[-1])


@dataclass(frozen=True)
class StopTrace:
    """Odometry and the ordered speed, in seconds from the call of the stop service."""

    trace: Trace
    order_times: np.ndarray
    order_speeds: np.ndarray

    @property
    def speed(self) -> float:
        return float(np.interp(0, self.trace.times, self.trace.speeds))

    @property
    def seconds(self) -> float:
        """Until the robot moved for the last time."""
        return float(self.trace.times[1:][np.diff(self.trace.places) != 0][-1])

    @property
    def distance(self) -> float:
        return float(np.abs(np.diff(self.trace.places))[self.trace.times[1:] > 0].sum())

    @property
    def orders_ignored(self) -> int:
        """Orders to drive that came once it was at rest."""
        return int(np.count_nonzero(self.order_speeds[self.order_times > self.seconds]))


@dataclass(frozen=True)
class Drives:
    """The course, the trip without and with the assistant, and the stop that followed."""

    course: Course
    unaided: Trip
    helped: Trip
    stop: StopTrace
