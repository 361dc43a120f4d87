"""Means over worlds, with 95% confidence intervals."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float

    def text(self, places: int) -> str:
        """Such as "1.2 [0.9, 1.5]"."""
        mean, low, high = (f"{round(number, places) + 0:.{places}f}" for number in (self.mean, self.low, self.high))
        return f"{mean} [{low}, {high}]"


def interval(samples: np.ndarray, least: float = -math.inf, most: float = math.inf) -> Interval:
    """Student's interval for the mean of two or more independent samples, cut to what is possible."""
    mean, count = float(samples.mean()), len(samples)
    half = float(stdtrit(count - 1, 0.975) * samples.std(ddof=1) / math.sqrt(count))
    return Interval(mean, max(mean - half, least), min(mean + half, most))


def event_interval(counts: np.ndarray, most: float = math.inf) -> Interval:
    """The same for events a run, from a table of worlds by operators.

    Few events make Student's interval too short, and none make it a point. So it reaches at least as high as the
    chance of an event that would still leave one study in twenty with none.
    """
    found = interval(counts.mean(axis=1), 0, most)
    return Interval(found.mean, found.low, min(max(found.high, found.mean + 1 - 0.05 ** (1 / counts.size)), most))
