"""What is learnt about a depth sensor itself: which way it looks, its noise, and small errors of its tilt."""

import math
from collections import deque

import numpy as np

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.teleop.sensing.depth.floor import Floor, fit_floor
from obedience_ros.teleop.sensing.depth.noise import BANDS, WORST, CameraNoise
from obedience_ros.teleop.sensing.reading import Unusable

TO_OPTICAL = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]], np.float32)
"""Turns ahead, left and up into an optical frame's right, down and ahead."""
AHEAD = 0.3
"""A sensor is a camera if the cosine from its x axis, or from its z axis, to every return is above this."""
NOISELESS = 0.0004
"""The noise under which a camera is simulated, and may rightly send the same frame twice."""
LIDAR_NOISE = 0.008
"""The deviation in metres of a return that is not a camera's."""

FIT_EVERY, FIT_POINTS = 5, 800
"""The floor is fitted in every so-many-th frame, to about so many points."""
SAME_HEIGHT = 0.03
"""Metres by which the fitted plane may miss the wheels, and still be the floor that they stand on."""
SAME_TILT = 0.02
"""Radians within which each half of the view must give the tilt that the whole gives."""
SAMPLES, SPACING = 25, 0.4
"""The tilt is the median of so many fits, so many metres of driving apart. The ends of ramps are then outvoted."""
AT_REST = 5
"""The first so many fits count without any driving. Most of them must succeed to outvote the supposed pose."""
MAX_TILT = 0.1
"""The most radians by which a pose is corrected."""
FLOOR_SHARE = 0.15
"""The share of the returns that it takes to show that the floor is in view."""


class Optics:
    """Call `look` with each frame, then `calibrate` if the points are those of one sensor, and then `errors`.

    Attributes:
        axis: 0 for a camera that looks along x, 2 for one in an optical frame, and None for any other sensor.
        rotation: From the sensor's frame to the base's axes, with the correction of its tilt.
        noisy: Whether the floor has shown that the sensor has noise.
    """

    def __init__(self) -> None:
        self.axis: int | None = None
        self.noisy, self._axes_are_right, self._frames = False, False, 0
        self._noise, self._widest = CameraNoise(), 0.5
        self._tilts, self._tilt, self._due = deque([np.zeros(3)] * (AT_REST // 2), SAMPLES), np.zeros(3), 0.0
        self._correction = np.eye(3)

    def look(self, points: np.ndarray, lengths: np.ndarray, pose: np.ndarray, fused: bool) -> None:
        """Work out `axis` and `rotation` for one frame.

        Args:
            points: Its returns, with the shape (3, n), in the sensor's frame.
            lengths: Their distances from the sensor.
            pose: The sensor's 4 × 4 pose in the base frame.
            fused: Whether they come from several sensors, and so from no one camera.
        """
        some = slice(None, None, len(lengths) // FIT_POINTS | 1)
        ahead = (points[::2, some] / lengths[some]).min(1)
        self.axis = 2 * int(ahead.argmax()) if ahead.max() > AHEAD and not fused else None
        self.rotation = (pose[:3, :3] @ self._correction).astype(np.float32)
        if self.axis is not None:
            self._depths = np.maximum(points[self.axis], AHEAD * lengths)
            across = points[0 if self.axis else 1] / self._depths
            self._widest = max(self._widest, across.max(), -across.min())
            self._bands = ((across / self._widest + 1) * (len(BANDS) // 2) + 0.5).astype(np.intp)

    def errors(self, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's deviation along its ray, as a share of its length; and the mask of those that are not garbled.

        Raises:
            Unusable: If the camera is too noisy to show the floor.
        """
        if self.axis is None:
            return LIDAR_NOISE / np.maximum(lengths, AHEAD), np.ones(len(lengths), bool)
        if self._noise.middle > WORST:
            raise Unusable(f"its depths scatter by {400 * self._noise.middle:.0f} cm at 2 m: check its lens and light")
        return self._noise.of(self._bands) * self._depths, self._noise.is_clear(self._bands)

    def calibrate(self, points: np.ndarray, elevation: float, travelled: float) -> None:
        """Learn from the floor, if it is in view.

        Args:
            points: As they were given to `look`.
            elevation: The sensor's supposed height above the floor, in metres.
            travelled: The metres that the robot has driven in all.

        Raises:
            Unusable: If the points have other axes than the frame that places them.
        """
        self._frames += 1
        if self.axis is not None and not self._axes_are_right:
            self._check_axes(points, elevation)
        if self._frames % FIT_EVERY != 1:
            return
        some = slice(None, None, points.shape[1] // FIT_POINTS | 1)
        turned, side = self.rotation @ points[:, some], points[0 if self.axis else 1, some] > 0
        if self.axis is not None and elevation > SAME_HEIGHT:  # From floor level, the floor's roughness does not show.
            self._noise.learn_grain(self._bands[some], self._depths[some], 1 + turned[2] / elevation)
        parts = slice(None), side, ~side
        floor, *halves = (fit_floor(turned[:, part], elevation, self._noise.middle) for part in parts)
        # One tilted plane can nearly fit both sides of a kerb, and would then hide it. The two halves would not agree.
        if not (floor and all(_agree(half, floor, elevation) for half in halves)):
            return
        self.noisy = floor.noise > NOISELESS
        if self._frames < AT_REST * FIT_EVERY or travelled >= self._due:
            self._tilts.append(self._tilt + self.rotation.T @ (floor.roll, floor.pitch, 0))
            self._tilt, self._due = np.median(self._tilts, 0).clip(-MAX_TILT, MAX_TILT), travelled + SPACING
            self._correction = pose_from_angles(0, 0, 0, *self._tilt)[:3, :3]
        if self.axis is not None:
            # Points over the floor may be the feet of walls.
            under = (floor.errors < 0) & (turned[2] < 0)
            errors = floor.errors[under] / (self._depths[some] * turned[2])[under]
            self._noise.learn_bands(self._bands[some][under], errors)

    def _check_axes(self, points: np.ndarray, elevation: float) -> None:
        """See whether far more points would lie on the floor with the other convention for a camera's axes."""
        ups = np.array([self.rotation[2], self.rotation[2] @ (TO_OPTICAL.T if self.axis else TO_OPTICAL)])
        placed, other = (np.abs(ups @ points + elevation) < 2 * SAME_HEIGHT).mean(1)
        if other > max(3 * placed, FLOOR_SHARE):
            looks, expected = "zx" if self.axis else "xz"
            raise Unusable(
                f"its points look along {looks}, but it is placed as a frame that looks along {expected}: "
                "correct its frame_id or its pose"
            )
        self._axes_are_right = placed > max(3 * other, FLOOR_SHARE)


def _agree(half: Floor | None, whole: Floor, elevation: float) -> bool:
    """Whether half of the view shows the same plane as the whole, and that plane passes under the wheels."""
    if half is None or abs(whole.height - elevation) > SAME_HEIGHT:
        return False
    return math.hypot(half.roll - whole.roll, half.pitch - whole.pitch) < SAME_TILT
