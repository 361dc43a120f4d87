"""What the parts that protect a rider's purpose are worth, each in the scene that it is there for.

python -m benchmarks.purposes [--runs 40] [--quick]

The operators of `obedience evaluate` only ever want to get past things, so its ablation cannot show this. These
simulated riders have earned help, and want something else. Exits with 1 unless every part lowers its figure.
"""

import argparse
import cmath
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from obedience_ros.sim.courses import PERIOD
from obedience_ros.sim.hands import Hand, HandSettings
from obedience_ros.sim.lidar import ScanSettings, SimulatedLidar
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.world import Shape, World
from obedience_ros.studies.intervals import interval
from obedience_ros.teleop import Assistant, Step
from obedience_ros.teleop.base.kinematics import Motion, Pose

FRONT, SIDE = 0.7, 0.32
CHAIR = {"footprint": [FRONT, SIDE, -0.35, SIDE, -0.35, -SIDE, FRONT, -SIDE], "max_speed": 1.0, "max_accel": 0.8}
Aim = Callable[[Pose], tuple[float, float]]
Random = np.random.Generator


def ride(
    chair: Assistant, shapes: list[Shape], aim: Aim, hand: HandSettings, seconds: float, rng: Random
) -> Iterator[tuple[SimulatedRobot, Step]]:
    """The robot and the assistant's step, after each order."""
    world, seed = World.of(shapes, 0.1), int(rng.integers(2**31))
    robot, shake = SimulatedRobot(world, Body(chair.settings), Pose()), Hand(hand, 1.0, 1.0, seed)
    lidar = SimulatedLidar(world, ScanSettings(beams=360), seed)
    while robot.time < seconds and not robot.contacts:
        step = chair.step(robot.time, shake(robot.time, aim(robot.pose)), robot.velocity[:2], lidar.points(robot.pose))
        robot.command = Motion(*step.command)
        robot.advance(PERIOD)
        yield robot, step


def along(line: float, speed: float) -> Aim:
    """Keep to the line y = `line`."""
    return lambda pose: (speed, 2 * cmath.phase((1 + 1j * (line - pose.position.imag)) / pose.facing))


def strays_from_a_bin(chair: Assistant, rng: Random) -> float:
    """Centimetres towards the kerb, for a shaky hand that drives up to a bin"""
    shapes = [Shape(3 + 0.85j, 8, 0.1), Shape(complex(3.3, 0.4 + rng.uniform(-0.1, 0.1)), 0.6, 0.8)]
    steps = ride(chair, shapes, along(0.0, 0.6), HandSettings(tremor=0.5, tremor_hz=4), 6, rng)
    return 100 * max(-robot.pose.position.imag for robot, _ in steps)


def pull_in(chair: Assistant, rng: Random) -> list[tuple[float, Step]]:
    """The rider pulls in to 5 cm from a bed. Gives the metres by which the chair is farther out, and the step."""
    line = rng.uniform(0.5, 0.8)
    bed = Shape(complex(4, line + SIDE + 0.05 + 0.5), 10, 1)
    steps = ride(chair, [bed], along(line, 0.7), HandSettings(tremor=0.3, tremor_hz=4), 5, rng)
    return [(line - robot.pose.position.imag, step) for robot, step in steps]


def kept_from_a_bed(chair: Assistant, rng: Random) -> float:
    """Centimetres by which a rider who pulls in beside a bed is kept from it"""
    return 100 * float(np.mean([max(off, 0.0) for off, _ in pull_in(chair, rng)[40:]]))


def steered_again(chair: Assistant, rng: Random) -> float:
    """Seconds of being steered off that bed, on a fourth visit"""
    last = [pull_in(chair, rng) for _ in range(4)][-1]
    return PERIOD * sum("keep clear" in step.reason for _, step in last)


def cannot_turn(chair: Assistant, rng: Random) -> float:
    """Per cent of runs in which a rider who sees a wall late has no room left to turn"""
    wall, noticed = rng.uniform(3, 3.5), rng.uniform(0.2, 0.8)

    def aim(pose: Pose) -> tuple[float, float]:
        return (0.9, 0.0) if wall - FRONT - pose.position.real > noticed else (0.0, 0.8)

    *_, (robot, _) = ride(chair, [Shape(wall + 0.05, 0.1, 6)], aim, HandSettings(delay=0.5), 7, rng)
    return 100.0 * (abs(cmath.phase(robot.pose.facing)) < 0.8)


SCENES = {"game": strays_from_a_bin, "veto": kept_from_a_bed, "detector": steered_again, "standoff": cannot_turn}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_const", const=8, dest="runs")
    arguments, missed = parser.parse_args(argv), False
    for part, scene in SCENES.items():
        whole, without = (
            np.array(
                [
                    scene(
                        Assistant(**CHAIR, steering="always", without=parts),
                        np.random.default_rng([arguments.seed, run]),
                    )
                    for run in range(arguments.runs)
                ]
            )
            for parts in ((), (part,))
        )
        worth = interval(without - whole)
        print(f"{part}: {scene.__doc__}: {whole.mean():.1f}, and {without.mean():.1f} without; {worth.text(1)} more")
        missed |= worth.low <= 0
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
