"""From the fits to settings, each moved to the safe side of its error."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros.commissioning.calibration.latency import MIN_PAIRS, Latency, choose_pairs, fit_latency, match
from obedience_ros.commissioning.calibration.motion import RecordedMotion, read_motion
from obedience_ros.commissioning.calibration.response import Response, fit_response
from obedience_ros.errors import InputError
from obedience_ros.records.bag import Bag
from obedience_ros.records.replay.topics import ODOMETRY, ORDERS, SCANS, choose_topic, find_lidars, find_odometry
from obedience_ros.settings import specs
from obedience_ros.teleop import AssistantSettings

UNITS = {"max_accel": "m/s²", "max_turn_accel": "rad/s²", "reaction_time": "s", "scan_latency": "s"}
AXES = {"max_accel": "speed", "max_turn_accel": "turn"}
RESERVE, SPARE_TIME = 0.97, 0.01
"""Besides two standard errors, braking is cut to this share, and delays grow by these seconds."""
MAX_BRAKING_ERROR, MAX_TIME_ERROR, MAX_MISFIT = 0.25, 0.06, 0.5
"""A fit that is worse than these gives no setting."""


@dataclass
class Calibration:
    motion: RecordedMotion
    settings: dict[str, float] = field(default_factory=dict)
    """The safe values, by parameter name. What the drive did not show is left out, and `notes` say why."""
    measured: dict[str, float] = field(default_factory=dict)
    """The best estimates."""
    responses: dict[str, Response] = field(default_factory=dict)
    latencies: dict[str, Latency] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def calibrate(
    path: Path, ceilings: Mapping[str, Any] | None = None, commands: str | None = None, odometry: str | None = None
) -> Calibration:
    """Measure a base from a bag. Braking is never set above its value in `ceilings`.

    Raises:
        InputError: If the bag cannot be read, or lacks commands or odometry.
    """
    with Bag(path) as bag:
        for role, kinds in (("commands", ORDERS), ("odometry", (ODOMETRY,))):
            if not bag.topics(*kinds):
                raise InputError(f"{bag.path} has no {role}, so it cannot show braking: record cmd_vel, odom and scan")
        commands = choose_topic("commands", commands, bag.topics(*ORDERS), "cmd_vel", "cmd_vel_assisted")
        result = Calibration(read_motion(bag, commands, find_odometry(bag, commands, odometry)))
        result.notes += result.motion.notes
        for axis, name in enumerate(AXES):
            _measure_braking(result, axis, name, specs(AssistantSettings)[name].read((ceilings or {}).get(name, 99)))
        _measure_reaction(result)
        _measure_latency(result, bag, find_lidars(bag, commands))
        result.notes += bag.notes
    return result


def _measure_braking(result: Calibration, axis: int, name: str, ceiling: float) -> None:
    commands, measured, word = result.motion.commands[axis], result.motion.measured[axis], AXES[name]
    fit = fit_response(commands, measured)
    if fit is None:
        why = f"the drive never changed its {word}"
    elif np.ptp(measured.values) and np.isin(measured.values.round(5), commands.values.round(5)).mean() > 0.995:
        why = f"the odometry's {word} only repeats the commands, as when a base has no wheel encoders"
    elif fit.misfit > MAX_MISFIT or not np.ptp(measured.values):
        why = f"the odometry's {word} does not follow the commands; was the robot pushed, or driven on another topic?"
    else:
        result.responses[word] = fit
        why = f"the drive was too gentle, or the odometry too coarse, to show it; let go at full {word} a few times"
        if fit.stops and fit.braking_error < MAX_BRAKING_ERROR:
            safe = RESERVE * min(fit.braking * math.exp(-2 * fit.braking_error), fit.weakest)
            result.measured[name], result.settings[name] = fit.braking, min(float(f"{safe:.3g}"), ceiling)
            if fit.weakest < 0.85 * fit.braking:
                result.notes.append(f"{name} is that of the weakest stop, which was clearly worse than the rest.")
            if safe > ceiling:
                result.notes.append(f"{name} stays at your {ceiling:g}: one drive shows one floor and one load.")
            return
    result.notes.append(f"No {name}: {why}")


def _measure_reaction(result: Calibration) -> None:
    fits = [fit for fit in result.responses.values() if fit.reaction_error < MAX_TIME_ERROR]
    if not fits:
        result.notes.append("No reaction_time: the odometry shows no sharp answer to a command")
        return
    # An axis counts for its own delay only if that is clearly longer than the better measured one's.
    fits.sort(key=lambda fit: fit.reaction_error)
    fit = fits[-1] if fits[-1].reaction_time - 2 * fits[-1].reaction_error > fits[0].reaction_time else fits[0]
    result.measured["reaction_time"] = fit.reaction_time
    result.settings["reaction_time"] = min(round(fit.reaction_time + 2 * fit.reaction_error + SPARE_TIME, 3), 2.0)


def _measure_latency(result: Calibration, bag: Bag, topics: list[str]) -> None:
    motion = result.motion
    for topic in topics:
        times = motion.time(np.array([time for time, *_ in bag.raw_messages([topic], SCANS)]))
        pairs = choose_pairs(times, *motion.measured)
        wanted, raw = set(pairs.ravel().tolist()), enumerate(bag.raw_messages([topic], SCANS))
        scans = {index: bag.decode(*message[1:]) for index, message in raw if index in wanted}
        matches = {(a, b): match(scans[a], scans[b]) for a, b in pairs.tolist() if scans[a] and scans[b]}
        found = {pair: moved for pair, moved in matches.items() if moved is not None}
        if len(found) < MIN_PAIRS:
            result.notes.append(f"No scan_latency for {topic}: too few of its scans could be matched with the next")
            continue
        fit = fit_latency(times[np.array(list(found))], np.array(list(found.values())), *motion.measured)
        if fit.high - fit.low > 3 * MAX_TIME_ERROR or fit.costs.min() > 0.8 * np.median(fit.costs):
            result.notes.append(f"No scan_latency for {topic}: no one delay fits; turn left and right near some walls")
        else:
            result.latencies[topic] = fit
    if not topics:
        result.notes.append("No scan_latency: the bag has no LaserScan")
    if fits := result.latencies.values():
        result.measured["scan_latency"] = max(0.0, *(fit.best for fit in fits))
        result.settings["scan_latency"] = round(max(0.0, *(fit.high for fit in fits)) + SPARE_TIME, 3)
