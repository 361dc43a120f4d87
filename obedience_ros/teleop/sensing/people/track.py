"""One thing that moves: a Kalman filter for a point with a nearly constant velocity."""

from dataclasses import dataclass

AGILITY = 0.5
"""The spectral density of a person's acceleration, in m²/s³."""
BOTH_LEGS, ONE_RUN = 0.04, 0.15
"""The standard deviation in metres of a body's place from the middle of its two legs, and from a single run."""
CUT_OFF = 3 * ONE_RUN
"""The same for a run at the rim of a view, where a leg is seen only during a part of its swing."""
HIPS = 0.2
"""The radius in metres of a body at the hips."""
WALKING = 0.3
"""The speed in m/s above which someone walks."""


@dataclass(slots=True)
class Track:
    """Its position and velocity are complex, in the odometry frame, and hold at `time`.

    Both axes have the same covariance, so three numbers describe it.

    Attributes:
        seen: When a reading last showed it.
        lifelike: When it last walked, or showed two legs.
        moves: The number of readings in which it had moved.
        arrived: Whether it has ever been seen, as wide as a leg, where there had just been nothing.
        is_person: Whether it has moved often and far enough to be believed.
        rested: Where it was first seen, or last stood still.
        cleared: Where it was when the map was last cleared of it.
    """

    position: complex
    time: float
    seen: float
    lifelike: float
    rested: complex
    cleared: complex
    velocity: complex = 0j
    position_variance: float = ONE_RUN**2
    covariance: float = 0.0
    velocity_variance: float = 1.0
    moves: int = 1
    arrived: bool = False
    is_person: bool = False

    @property
    def walks(self) -> bool:
        return abs(self.velocity) > WALKING

    def at(self, time: float) -> complex:
        return self.position + self.velocity * (time - self.time)

    def predict(self, time: float) -> None:
        """Move on to this time, unless it is past. It may be, since sensors are late by different amounts."""
        seconds = max(time - self.time, 0.0)
        wander = AGILITY * seconds
        self.position_variance += seconds * (2 * self.covariance + seconds * (self.velocity_variance + wander / 3))
        self.covariance += seconds * (self.velocity_variance + wander / 2)
        self.velocity_variance += wander
        self.position, self.time = self.at(self.time + seconds), self.time + seconds

    def correct(self, time: float, place: complex, deviation: float) -> None:
        """Take in a measurement.

        Args:
            time: When it was made, which is no later than the last `predict`.
            place: Where it puts the body.
            deviation: Its standard deviation in metres.
        """
        error, variance = place - self.at(time), self.position_variance + deviation**2
        position_gain, velocity_gain = self.position_variance / variance, self.covariance / variance
        self.position += position_gain * error
        self.velocity += velocity_gain * error
        self.velocity_variance -= velocity_gain * self.covariance
        self.position_variance *= 1 - position_gain
        self.covariance *= 1 - position_gain
        self.seen = self.time
