"""What clouds and walkers cost, each beside its peer in one run. Exits with 1 if a target is missed.

python -m benchmarks.sensing [--quick]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from types import SimpleNamespace as Message

import numpy as np
from rich.console import Console
from rich.table import Table

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.teleop import Assistant

CHAIR = {"footprint": [0.7, 0.32, -0.35, 0.32, -0.35, -0.32, 0.7, -0.32], "max_speed": 1.0, "max_accel": 0.8}
CAMERA, POLE, WALL = (0.3, 0.0, 1.0, 0.0, 0.35, 0.0), (2.3, 0.1, 0.03), 4.5
BEAMS = np.exp(1j * np.radians(np.arange(-180, 180)))


def room(width: int, height: int, rng: np.random.Generator) -> Message:
    """A noisy depth image of a floor, a wall, and a 3 cm pole 2 m from the camera, with 2% of its pixels missing."""
    up, left = np.mgrid[0.63 : -0.63 : height * 1j, 0.84 : -0.84 : width * 1j].reshape(2, -1)
    rays = np.stack([np.ones_like(up), left, up])
    x, y, z = pose_from_angles(*CAMERA)[:3, :3] @ rays
    to_pole = (POLE[0] - CAMERA[0]) / x
    depth = np.minimum((WALL - CAMERA[0]) / x, CAMERA[2] / np.maximum(-z, 1e-9))
    depth = np.where(np.abs(y * to_pole - POLE[1]) < POLE[2] / 2, np.minimum(depth, to_pole), depth)
    depth *= np.where(rng.random(len(depth)) < 0.02, np.nan, rng.normal(1, 0.004, len(depth)))
    fields = [Message(name=name, offset=4 * index, datatype=7) for index, name in enumerate("xyz")]
    data = np.c_[(rays * depth).T, depth].astype("<f4").tobytes()
    layout = {"width": width, "height": height, "point_step": 16, "row_step": 16 * width, "is_bigendian": False}
    return Message(fields=fields, data=data, **layout)


def plain_numpy(cloud: Message, pose: np.ndarray) -> np.ndarray:
    """View, transform, filter by height."""
    points = np.frombuffer(cloud.data, np.float32).reshape(-1, 4)[:, :3] @ pose[:3, :3].T + pose[:3, 3]
    return points[(points[:, 2] > 0.05) & (points[:, 2] < 1.8)]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.thread_time()
    work(*arguments)
    return 1e3 * (time.thread_time() - start)


def time_clouds(width: int, height: int, repeats: int) -> tuple[float, float, bool]:
    """The mean CPU time of the plain way and of ours, and whether ours found the pole."""
    rng = np.random.default_rng(0)
    assistant = Assistant(**CHAIR, scan_topics=(), cloud_topics=("points",), cloud_pose=CAMERA)
    clouds, pose = [room(width, height, rng) for _ in range(3)], pose_from_angles(*CAMERA).astype(np.float32)
    times = [
        (
            milliseconds(plain_numpy, clouds[n % 3], pose),
            milliseconds(assistant.receive, n / 15, "points", clouds[n % 3 - 1]),
        )
        for n in range(repeats)
    ]
    return *np.mean(times[3:], 0), abs(assistant.perception.gap() - (POLE[0] - 0.7)) < 0.06


def scan_among(legs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows of x, y from the middle of a hall that is 8 m wide."""
    along = legs[:, None] * BEAMS.conj()
    to_legs = np.where((np.abs(along.imag) < 0.06) & (along.real > 0), along.real, np.inf).min(0, initial=np.inf)
    ranges = np.minimum(to_legs, 4 / np.maximum(np.abs(BEAMS.imag), 1e-9)) + rng.normal(0, 0.01, len(BEAMS))
    return (ranges * BEAMS)[ranges < 8].view(float).reshape(-1, 2)


def time_walkers(counts: Sequence[int], steps: int) -> np.ndarray:
    """For each count, the mean CPU time of a step, and the mean number of people tracked.

    The chair drives down a hall, with walkers in lanes on both sides. Every step has a new scan.
    """
    rng, rows = np.random.default_rng(0), []
    helpers, states = [Assistant(**CHAIR) for _ in counts], np.zeros((len(counts), 2))
    starts = rng.uniform(0, 12, max(counts)) + 1j * rng.uniform(0.75, 3.5, max(counts)) * rng.choice(
        [-1, 1], max(counts)
    )
    speeds = rng.uniform(0.8, 1.5, max(counts)) * np.sign(starts.imag)
    for now in (np.arange(steps) * 0.05).tolist():
        for count, helper, state in zip(counts, helpers, states, strict=True):
            people = ((starts.real + speeds * now - state[0]) % 12 - 6 + 1j * starts.imag)[:count]
            stride = 0.22 * np.sin(5.6 * now + starts.real[:count]) + 0.1j
            points = scan_among(np.r_[people + stride, people - stride], rng)
            spent = milliseconds(helper.step, now, (0.8, 0.01 * np.sin(now)), (state[1], 0.0), points)
            state[1] += np.clip(helper.perception.command.speed - state[1], -0.04, 0.04)
            state[0] += 0.05 * state[1]
            rows.append((spent, len(helper.perception.surroundings().people)))
    return np.reshape(rows, (steps, len(counts), 2))[40:].mean(0)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a fifth of the repeats")
    share = 1 if parser.parse_args(argv).quick else 5
    clouds, met = Table("Cloud", "Plain NumPy", "Ours", "Ratio", "Pole found", title="Mean CPU ms"), []
    for size in ((320, 240), (640, 480), (1280, 800)):
        plain, ours, found = time_clouds(*size, 20 * share)
        clouds.add_row("{} × {}".format(*size), f"{plain:.2f}", f"{ours:.2f}", f"{ours / plain:.2f}", str(found))
        met += [found, size != (640, 480) or ours <= plain / 2]
    counts, walkers = (0, 5, 10, 50), Table("Walkers", "Tracked", "Step", "Ratio to none", title="Mean CPU ms")
    steps, tracked = time_walkers(counts, 200 * share).T
    for count, step, people in zip(counts, steps, tracked, strict=True):
        walkers.add_row(str(count), f"{people:.1f}", f"{step:.3f}", f"{step / steps[0]:.2f}")
    Console().print(
        clouds, walkers, "Targets: 640 × 480 in half the plain time; ten walkers in twice the time of none."
    )
    return int(not all(met) or steps[2] > 2 * steps[0])


if __name__ == "__main__":
    raise SystemExit(main())
