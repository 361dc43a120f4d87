"""A base's braking and delays, each moved to the safe side of its error.

The scans are believed before the odometry, which may be only the commands, or count wheels that skid. Odometry that
passes against them tells the base's delay from the lidar's. Without it only their sum can be measured.
"""

import math
from collections.abc import Mapping

import numpy as np

from obedience_ros.commissioning.calibration.alignment import align
from obedience_ros.commissioning.calibration.response import Response, fit_response
from obedience_ros.commissioning.calibration.result import Calibration
from obedience_ros.commissioning.calibration.scans import ScanTrack
from obedience_ros.commissioning.calibration.windows import Series

AXES = {"speed": "max_accel", "turn": "max_turn_accel"}
RESERVE, SPARE_TIME = 0.96, 0.015
"""Besides two standard errors, braking is cut to this share, and delays grow by these seconds."""
MAX_BRAKING_ERROR, MAX_TIME_ERROR, MAX_MISFIT = 0.25, 0.06, 0.5
"""A fit that is worse than these gives no setting."""
PRECISE = 0.04
"""The scans' braking is used if its error is under this share, even if the odometry's is smaller."""
TOLERANCE = 0.1
"""The share by which two measures of one thing may differ, besides their errors."""
INSTANT = 0.04
"""No motor answers within so many seconds."""

Fits = dict[str, Response]
"""By the keys of `AXES`."""


def measure_dynamics(result: Calibration, tracks: Mapping[str, ScanTrack], ceilings: Mapping[str, float]) -> None:
    """Add the braking and the delays to a calibration.

    Args:
        result: Its `motion` has the commands and, if there is any, the odometry.
        tracks: The base's motion by each lidar. The first is fitted.
        ceilings: The most that `max_accel` and `max_turn_accel` may be set to.
    """
    by_scans: Fits = {}
    if first := next(iter(tracks.values()), None):
        result.motion["scans"] = first.velocity()
        by_scans = _fit_axes(result, "scans", float(np.median(np.diff(first.times))))
    elif "odometry" not in result.motion:
        result.notes.append("No braking or delays: neither scans nor odometry show how the robot moved.")
        return
    by_odometry = _fit_odometry(result, tracks, by_scans) if "odometry" in result.motion else {}
    for axis, word in enumerate(AXES):
        if fits := [source[word] for source in (by_scans, by_odometry) if word in source]:
            result.responses[word] = min(fits, key=lambda fit: max(fit.braking_error, PRECISE) + (not fit.stops))
            _set_braking(result, word, ceilings.get(AXES[word], math.inf))
        elif np.ptp(result.motion["commands"][axis].values):
            why = "was the robot pushed, carried, or driven on another topic?"
            result.notes.append(f"No {AXES[word]}: the measured {word} does not follow the commands; {why}")
        else:
            result.notes.append(f"No {AXES[word]}: the drive never changed its {word}")
    for word, fit in by_scans.items():
        if word not in by_odometry:
            result.add(f"{word}_gain", fit.gain, fit.gain)
        if abs(fit.gain - 1) > TOLERANCE:
            result.notes.append(f"The base's {word} is {fit.gain:.2f} times its command: correct its driver's scale.")
    _set_reaction_time(result, (by_odometry if result.latencies else {}) or by_scans or by_odometry)
    _set_scan_latency(result, tracks)


def _fit_axes(result: Calibration, source: str, span: float = 0.0) -> Fits:
    """The fit of each axis that follows its commands."""
    pairs = zip(AXES, result.motion["commands"], result.motion[source], strict=True)
    fits = {word: fit_response(told, done, span) for word, told, done in pairs if np.ptp(done.values)}
    return {word: fit for word, fit in fits.items() if fit and fit.misfit < MAX_MISFIT}


def _fit_odometry(result: Calibration, tracks: Mapping[str, ScanTrack], by_scans: Fits) -> Fits:
    """The fits of the odometry's axes that can be believed. Each lidar's delay is measured against it."""
    fits, odometry = _fit_axes(result, "odometry"), result.motion["odometry"]
    measures = False
    for word, told, done in zip(AXES, result.motion["commands"], odometry, strict=True):
        # A simulated base may really answer at once, and then the scans show that too.
        instant = word in by_scans and by_scans[word].reaction_time < INSTANT
        if _echoes(told, done, None if instant else fits.get(word)):
            result.notes.append(f"The odometry's {word} only repeats the commands, so it was not used.")
            result.odometry_misleads = True
            fits.pop(word, None)
        else:
            measures |= bool(np.ptp(done.values))
    for word in [word for word in fits if word in by_scans]:
        wheels, scans = fits[word], by_scans[word]
        scale, error = wheels.gain / scans.gain, math.hypot(wheels.braking_error, scans.braking_error)
        if math.log(ratio := wheels.braking / scale / scans.braking) > TOLERANCE + 2 * error:
            why = f"whose {word} falls {ratio:.1f} times as fast: it is open-loop, or the wheels skid"
            result.notes.append(f"The scans disagree with the odometry, {why}. It was not used.")
            result.odometry_misleads = True
            return {}
        if abs(scale - 1) > TOLERANCE:
            result.notes.append(f"The odometry's {word} is {scale:.2f} times the scans': correct its driver's scale.")
        fits[word] = wheels.divided_by(scale)
    alignments = {topic: align(track, *odometry) for topic, track in tracks.items() if measures}
    result.latencies = {topic: fit for topic, fit in alignments.items() if fit.is_sharp}
    if fits and not tracks:
        result.notes.append("No scans confirm the odometry, which cannot show a skid.")
    # The wheels of a robot on blocks follow their commands too.
    return {word: fit for word, fit in fits.items() if result.latencies or word in by_scans or not tracks}


def _echoes(commands: Series, measured: Series, fit: Response | None) -> bool:
    """Whether odometry is a copy of the commands: their very values, or a ramp that has no noise and no delay."""
    moving = measured.values[measured.values != 0]
    if len(moving) < 3:
        return False
    smooth = np.median(np.abs(np.diff(moving, 2))) < 1e-4 * np.abs(moving).max()
    copied = np.isin(measured.values.round(5), commands.values.round(5)).mean() > 0.995
    return bool(copied or (smooth and fit and fit.reaction_time < INSTANT))


def _set_braking(result: Calibration, word: str, ceiling: float) -> None:
    name, fit = AXES[word], result.responses[word]
    if not fit.stops or fit.braking_error > MAX_BRAKING_ERROR:
        why = "the drive was too gentle, or its measurements too coarse, to show it"
        result.notes.append(f"No {name}: {why}; let go at full {word} a few times")
        return
    safe = RESERVE * min(fit.braking * math.exp(-2 * fit.braking_error), fit.weakest)
    result.add(name, fit.braking, min(safe, ceiling))
    if fit.weakest < 0.85 * fit.braking:
        result.notes.append(f"{name} is that of the weakest stop, which was clearly worse than the rest.")
    if safe > ceiling:
        result.notes.append(f"{name} stays at your {ceiling:g}: one drive shows one floor and one load.")


def _set_reaction_time(result: Calibration, responses: Fits) -> None:
    fits = [fit for fit in responses.values() if fit.reaction_error < MAX_TIME_ERROR]
    if not fits:
        result.notes.append("No reaction_time: the measured motion shows no sharp answer to a command")
        return
    # An axis counts for its own delay only if that is clearly longer than the better measured one's.
    fits.sort(key=lambda fit: fit.reaction_error)
    fit = fits[-1] if fits[-1].reaction_time - 2 * fits[-1].reaction_error > fits[0].reaction_time else fits[0]
    result.add("reaction_time", fit.reaction_time, min(fit.reaction_time + 2 * fit.reaction_error + SPARE_TIME, 2.0))


def _set_scan_latency(result: Calibration, tracks: Mapping[str, ScanTrack]) -> None:
    if delays := [np.add((fit.delay, fit.high), tracks[topic].age) for topic, fit in result.latencies.items()]:
        best, high = np.max(delays, axis=0).clip(0).tolist()
        result.add("scan_latency", best, high + SPARE_TIME)
    for topic in [topic for topic in tracks if topic not in result.latencies]:
        result.notes.append(
            f"No scan_latency for {topic}: it takes real odometry, and turns both ways, to time a lidar."
            + " Any delay that its stamps do not show is counted in reaction_time." * (not delays)
        )
