"""How near `obedience calibrate` comes to the truth, on simulated bases whose limits it is not told.

python -m benchmarks.calibrate [--bases 30]
"""

import argparse
import math
import tempfile
import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.bags import recording
from obedience_ros.commissioning.calibration.calibration import UNITS, calibrate
from obedience_ros.teleop import Assistant

STEP = 0.005
BEARINGS = np.linspace(-math.pi, math.pi, 360, endpoint=False)


@dataclass(frozen=True)
class Base:
    """The first four fields are the truth of the settings with those names."""

    max_accel: float = 0.8
    max_turn_accel: float = 2.0
    reaction_time: float = 0.15
    scan_latency: float = 0.1
    speed: float = 0.8
    turn: float = 1.2
    speeding: float = 1.0
    """How hard it speeds up, as a share of its braking."""
    lag: float = 0.0
    """The share of the reaction time that is a first-order lag."""
    gain: float = 1.0
    noise: float = 0.01
    """Of the odometry, as a share of the top speeds."""
    odometry_rate: int = 20
    stick: float = 0.0
    """Seconds over which the operator's stick moves; 0 for a keyboard."""

    @classmethod
    def random(cls, seed: int) -> "Base":
        rng = np.random.default_rng(seed)
        speed, turn, ramps = rng.uniform(0.3, 1.5), rng.uniform(0.8, 2.0), rng.uniform(0.35, 1.8, 2)
        truth = (speed / ramps[0], turn / ramps[1], rng.uniform(0.02, 0.4), rng.uniform(0, 0.3))
        faults = (rng.uniform(0.6, 1.2), rng.choice((0, 0.4)), rng.uniform(0.9, 1.1), rng.uniform(0, 0.03))
        return cls(*truth, speed, turn, *faults, int(rng.choice((10, 20, 50))), rng.choice((0, 0.05, 0.1)))


def write_drive(path: Path, base: Base, seconds: float = 60.0, seed: int = 0, worn_after: float = math.inf) -> None:
    """Starts, turns and stops at random. From `worn_after` seconds on, the base brakes 0.6 times as hard."""
    rng, tops = np.random.default_rng(seed), np.array([base.speed, base.turn])
    wish, stick, command, ramp, velocity = np.zeros((5, 2))
    position, yaw, next_change = 0j, 0.0, 1.0
    sent = deque([command] * round(base.reaction_time * (1 - base.lag) / STEP))
    poses = deque([(position, yaw)], maxlen=round(base.scan_latency / STEP) + 1)
    with recording(path) as bag:
        for step in range(round(seconds / STEP)):
            now = step * STEP
            if now >= next_change:
                wish = tops * (rng.choice((0, 0, 1, 1, 0.6, -0.4)), rng.choice((0, 0, 1, -1, 0.4)))
                next_change = now + rng.uniform(1, 3)
            stick = stick + (wish - stick) * STEP / (base.stick + STEP)
            if step % 10 == 0:
                command = stick
                bag.order(now, *command)
            if step % round(1 / base.odometry_rate / STEP) == 0:
                bag.odometry(now, *velocity + tops * rng.normal(0, base.noise, 2), (position.real, position.imag, yaw))
            if step % 20 == 0:
                bag.scan(now, _room(*poses[0]) + rng.normal(0, 0.01, len(BEARINGS)))
            sent.append(command)
            change = base.gain * sent.popleft() - ramp
            share = np.where(change * ramp < 0, 0.6 if now > worn_after else 1, base.speeding)
            most = np.array([base.max_accel, base.max_turn_accel]) * share * STEP
            ramp = ramp + np.minimum(np.maximum(change, -most), most)
            velocity = velocity + (ramp - velocity) * STEP / (base.lag * base.reaction_time + STEP)
            yaw += velocity[1] * STEP
            position += velocity[0] * STEP * complex(math.cos(yaw), math.sin(yaw))
            poses.append((position, yaw))


def _room(position: complex, yaw: float) -> np.ndarray:
    """The ranges to the walls of a square room. A robot that drives out of it is in the next, just like it."""
    beams = np.exp(1j * (BEARINGS + yaw + 1e-9))
    x, y = (math.remainder(position.real, 10), math.remainder(position.imag, 10))
    return np.minimum((5.5 * np.sign(beams.real) - x) / beams.real, (5.5 * np.sign(beams.imag) - y) / beams.imag)


def wall_gap(base: Base, settings: Mapping[str, float]) -> float:
    """The least metres to a wall at which the stick is held, for an assistant with these settings."""
    limits = {name: value for name, value in settings.items() if name != "scan_latency"}
    assistant = Assistant(**{"radius": 0.3, "max_speed": base.speed, **limits})
    start = 0.3 + 1.5 * base.speed**2 / base.max_accel + base.speed
    ramp, speed, command, walls = 0.0, 0.0, 0.0, [start] * (round(base.scan_latency / STEP) + 1)
    sent = deque([0.0] * round(base.reaction_time * (1 - base.lag) / STEP))
    for step in range(round(10 / STEP)):
        if step % 10 == 0:
            points = np.column_stack((np.full(81, walls[step]), np.linspace(-1, 1, 81)))
            age = settings.get("scan_latency", 0.0)
            command = assistant.step(step * STEP, (base.speed, 0), (speed, 0), points, scan_age=age).command[0]
        sent.append(command)
        most = base.max_accel * STEP
        ramp += min(max(base.gain * sent.popleft() - ramp, -most), base.speeding * most)
        speed += (ramp - speed) * STEP / (base.lag * base.reaction_time + STEP)
        walls.append(walls[-1] - speed * STEP)
    return min(walls) - 0.3


def verdict(name: str, found: float | None, truth: float) -> str:
    """Good is within 15% or 0.1 s, and unsafe is over 3% on the wrong side."""
    if found is None:
        return "missing"
    if found > 1.03 * truth if "accel" in name else found < 0.97 * truth:
        return "unsafe"
    return "good" if abs(found - truth) <= (0.15 * truth if "accel" in name else 0.1) else "far"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bases", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="three bases")
    arguments = parser.parse_args(argv)
    errors: dict[str, list[float]] = {name: [] for name in UNITS}
    failures, spent, count = 0, 0.0, 3 if arguments.quick else arguments.bases
    gaps = []
    for seed in range(arguments.seed, arguments.seed + count):
        base = Base.random(seed)
        with tempfile.TemporaryDirectory() as folder:
            write_drive(Path(folder, "drive"), base, seed=seed)
            began = time.process_time()
            settings = calibrate(Path(folder, "drive")).settings
            spent += time.process_time() - began
        gaps.append(wall_gap(base, settings))
        for name, value in {**dict.fromkeys(UNITS), **settings}.items():
            truth = getattr(base, name)
            if (word := verdict(name, value, truth)) != "good":
                failures += 1
                print(f"seed {seed}: {name} is {word}: {value} for {truth:.3f}")
            if value is not None:
                errors[name].append(100 * (value / truth - 1) if "accel" in name else value - truth)
    for name, found in errors.items():
        print(f"{name:15} error {min(found):+.3g} to {max(found):+.3g} {'%' if 'accel' in name else 's'}")
    print(f"driven at a wall, they kept {100 * min(gaps):.1f} to {100 * max(gaps):.1f} cm")
    failures += sum(gap <= 0 for gap in gaps)
    print(f"{failures} failures on {count} bases; {spent / count:.1f} CPU s for a minute's bag")
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
