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
    """Student's 95% interval for a mean.

    Args:
        samples: Two or more independent values.
        least: The lowest possible mean, to which the interval is cut.
        most: The highest possible mean.
    """
    mean, count = float(samples.mean()), len(samples)
    half = float(stdtrit(count - 1, 0.975) * samples.std(ddof=1) / math.sqrt(count))
    return Interval(mean, max(mean - half, least), min(mean + half, most))


def event_interval(counts: np.ndarray, most: float = math.inf) -> Interval:
    """The 95% interval for the mean number of events in a run, from a table of worlds by operators.

    With few events Student's interval is too short, and with none it is a point. So the upper end is at least the mean
    plus 1 − 0.05^(1/n): the chance of an event at which n runs would have none, one time in twenty.
    """
    found = interval(counts.mean(axis=1), 0, most)
    return Interval(found.mean, found.low, min(max(found.high, found.mean + 1 - 0.05 ** (1 / counts.size)), most))
