"""An `Assistant` step beside the brake-only rule, on the same orders and scans, and the assistant's first start."""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Sequence

import numpy as np
from rich.console import Console
from rich.table import Table

from obedience_ros.sim.courses import PERIOD, make_course
from obedience_ros.sim.lidar import ScanSettings, SimulatedLidar
from obedience_ros.sim.operators import Operator
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.studies.braking import Braking
from obedience_ros.studies.evaluation import EXAMPLE_ROBOT
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.kinematics import Motion

FIRST_START = f"""
from obedience_ros.teleop import Assistant
Assistant(**{EXAMPLE_ROBOT}).step(0, (0.5, 0), (0, 0), [[1, 0]])
"""


def time_steps(beams: int, seconds: float, practice: float) -> np.ndarray:
    """CPU microseconds of the rule, of `respond` and of `reflect` for each order of a shaky drive through clutter.

    The assistant drives, and the rule is given the same inputs in turn. Every scan is new.
    """
    assistant = Assistant(**EXAMPLE_ROBOT)
    braking, course = Braking(assistant.settings), make_course(Body(assistant.settings), "clutter")
    robot, lidar = (
        SimulatedRobot(course.world, course.body, course.start),
        SimulatedLidar(course.world, ScanSettings(beams=beams)),
    )
    operator, routes, stamps = Operator("tremor", course.body, course.route), [course.way_back(), course.route], []
    for now in np.arange(-practice, seconds, PERIOD).tolist():
        if operator.arrived:
            operator.follow(routes[0])
            routes.reverse()
        inputs = (now, operator.order(now, robot.pose)[:2], robot.velocity[:2], lidar.points(robot.pose))
        started = time.thread_time_ns()
        braking(*inputs)
        braked = time.thread_time_ns()
        robot.command = Motion(*assistant.respond(*inputs).command)
        responded = time.thread_time_ns()
        assistant.reflect()
        stamps.append((started, braked, responded, time.thread_time_ns()))
        robot.advance(PERIOD)
    return np.diff(stamps[round(practice / PERIOD) :]) / 1e3


def time_first_start() -> tuple[float, float]:
    """CPU and wall seconds from starting Python to the first command."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_START], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - started


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beams", type=int, nargs="+", default=[180, 360, 720, 1440, 4000])
    parser.add_argument("--quick", action="store_true", help="time 5 s of driving for each, not 60")
    arguments = parser.parse_args(argv)
    table = Table("Beams", "Braking", "Step", "Ratio", "Of it respond", "Step, 99th percentile", title="Mean CPU µs")
    for beams in arguments.beams:
        braking, respond, reflect = time_steps(beams, *((5, 15) if arguments.quick else (60, 30))).T
        step = respond + reflect
        cells = (f"{braking.mean():.0f}", f"{step.mean():.0f}", f"{step.mean() / braking.mean():.1f}")
        table.add_row(str(beams), *cells, f"{respond.mean():.0f}", f"{np.percentile(step, 99):.0f}")
    Console().print(table, "First start: {:.2f} s of CPU, {:.2f} s in all".format(*time_first_start()))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
