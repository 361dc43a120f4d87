"""A depth camera's noise, as it is learnt from the floor.

A depth d has the standard deviation noise · d², so the noise is the deviation of 1/d, in 1/m. It is the product of the
camera's grain, which is 1 for a good camera, and a figure for each band of columns, since the sides are far worse.
"""

from collections import deque

import numpy as np

from obedience_ros.teleop.sensing.depth.floor import LEAST_POINTS, MEDIAN

USUAL = 0.004
"""The noise in the middle of a good stereo camera's image."""
BANDS = USUAL * (1 + 9 * np.linspace(-1, 1, 21) ** 8)
"""The same, from one side of the image to the other."""
GARBLED = 0.015
"""The noise above which a band at the side marks nothing, since a real camera's errors there are far from normal."""
WORST = 0.025
"""The noise in the middle of the image above which a kerb cannot be told from the floor in time."""
RATE, HALF_RATE = 0.2, 40
"""One frame changes a band's noise by at most this share, or by half as much if the band has so many points."""
FRAMES = 25
"""The grain is the median of so many frames' estimates."""
QUARTILE = 0.4506
"""A quarter of the differences between two normal errors are smaller than so many standard deviations."""
_IS_MIDDLE = BANDS < 1.2 * USUAL


class CameraNoise:
    """Every method takes `bands`: the index into `BANDS` of each point.

    Attributes:
        middle: The noise in the middle of the image, if the camera is worse than a good one. Otherwise it is 0.
    """

    def __init__(self) -> None:
        self._bands, self._grains = BANDS.astype(np.float32), deque[float](maxlen=FRAMES)
        self._grain, self.middle = 1.0, 0.0

    def of(self, bands: np.ndarray) -> np.ndarray:
        """Each point's noise."""
        return (self._grain * self._bands).take(bands)

    def is_clear(self, bands: np.ndarray) -> np.ndarray:
        """The mask of the points that are not garbled."""
        return (_IS_MIDDLE | (self._grain * self._bands < GARBLED)).take(bands)

    def learn_grain(self, bands: np.ndarray, depths: np.ndarray, heights: np.ndarray) -> None:
        """Learn from how rough the floor looks. A slope or a kerb moves neighbouring points alike, and noise does not.

        Args:
            bands: Of a sample of the image, in the order of its pixels.
            depths: Theirs, in metres.
            heights: Above the supposed floor, as shares of the camera's own height.
        """
        on_floor = (np.abs(heights) < 1 / 3) & _IS_MIDDLE.take(bands)
        errors = heights[on_floor] / depths[on_floor]
        # Noise falls on both sides of the floor, and clutter lies only on top of it.
        if np.count_nonzero(errors < 0) >= max(len(errors) / 4, LEAST_POINTS):
            self._grains.append(float(np.quantile(np.abs(np.diff(errors)), 1 / 4)) / (QUARTILE * USUAL))
            self._grain = max(float(np.median(self._grains)), 1.0)
            self.middle = USUAL * self._grain if self._grain > 1 else 0.0

    def learn_bands(self, bands: np.ndarray, errors: np.ndarray) -> None:
        """Move each band's noise towards the median size of its errors, which are given in 1/m."""
        votes = np.bincount(bands, np.sign(errors - MEDIAN * self.of(bands)), len(BANDS))
        self._bands *= np.exp(RATE * votes / (np.bincount(bands, minlength=len(BANDS)) + HALF_RATE))
        self._bands[:] = self._bands.clip(BANDS / 2, BANDS * 2)
