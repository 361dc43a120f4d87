"""Driving among simulated people, with help and without. Exits with 1 if a target is missed.

python -m benchmarks.people [--quick] [--seed N] [--robots NAME ...]

Pursuit: the driver steers at full speed after each walker of `hall`, from 20 starting times, with a lidar and a camera.
Crowd: a steady driver goes to and fro for 180 s through `clutter` with eight walkers, in four worlds, with a lidar.
"""

import argparse
import cmath
from collections import Counter
from dataclasses import asdict

import numpy as np
from rich.console import Console
from rich.table import Table

from obedience_ros.bringup.parameter_files import read_values
from obedience_ros.sim.courses import PERIOD
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.rig import full_rig, odometry, placed
from obedience_ros.sim.simulation import Simulation, SimulationSettings
from obedience_ros.studies.evaluation import EXAMPLE_ROBOT
from obedience_ros.teleop import Assistant, AssistantSettings
from obedience_ros.teleop.base.kinematics import STILL, Motion, Pose
from obedience_ros.teleop.sensing.sensors import ODOM, SensorSettings

ROBOTS = {"disc": {"radius": 0.2}, "example": EXAMPLE_ROBOT, "wheelchair": read_values(["whill"])}
EPOCH = 1000.0
GENTLE = 0.1
"""In a pursuit, a touch counts if the robot was moving faster than so many m/s at its farthest point."""
CHASE, LOOK = 12.0, 1.0
"""Seconds of each pursuit, and for which the sensors run before it."""


class Drive:
    """A simulated robot, whose orders go through an assistant if `helped`."""

    def __init__(self, robot: dict, helped: bool, camera: bool = False, **world: object) -> None:
        limits = AssistantSettings.parse(robot)
        sensors = SensorSettings.parse(full_rig(limits) if camera else {})
        self.simulation = Simulation(SimulationSettings(**world), limits, ScanSettings(), sensors)
        self.robot, self._sensors = self.simulation.robot, placed(sensors, self.simulation.course.body)
        self._assistant = Assistant(**robot, **asdict(self._sensors)) if helped else None

    def step(self, order: Motion) -> None:
        robot, now = self.robot, EPOCH + self.robot.time
        if assistant := self._assistant:
            assistant.receive(now, ODOM, odometry(robot.pose, robot.velocity, now, self._sensors.base_frame))
            for measurement in self.simulation.rig.poll(robot):
                for topic, message in measurement.messages(EPOCH + measurement.time):
                    assistant.receive(now, topic, message)
            order = assistant.step(now, order[:2]).motion
        robot.command = order
        robot.advance(PERIOD)


def pursue(robot: dict, helped: bool, walker: int, start: float, seed: int) -> bool:
    """Whether the robot touches anyone at more than `GENTLE`, setting off from just inside the hall's door."""
    drive = Drive(robot, helped, camera=True, world="hall", seed=seed)
    body, limits = drive.robot.body, drive.robot.body.limits
    drive.robot.pose = Pose(max(0.8, body.size) * (4.8 + 4.5j), 1j)
    drive.robot.advance(start)
    for tick in range(round((LOOK + CHASE) / PERIOD)):
        bearing = cmath.phase(Pose(drive.robot.walkers[walker].position).seen_from(drive.robot.pose).position)
        turn = float(np.clip(2 * bearing, -limits.max_turn, limits.max_turn))
        pace, known = drive.robot.velocity.pace(body.reach * (not limits.radius)), len(drive.robot.contacts)
        drive.step(Motion(limits.max_speed * max(np.cos(bearing), 0), turn) if tick * PERIOD > LOOK else STILL)
        if pace > GENTLE and any(contact.kind == "person" for contact in drive.robot.contacts[known:]):
            return True
    return False


def shuttle(robot: dict, helped: bool, seed: int) -> Counter[str]:
    """The arrivals and contacts in three minutes."""
    drive = Drive(robot, helped, world="clutter", walkers=8, driver="steady", seed=seed)
    while drive.robot.time < 180:
        drive.step(drive.simulation.order())
    return Counter(arrivals=drive.simulation.arrivals, contacts=len(drive.robot.contacts))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two starting times, and one world")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--robots", nargs="+", choices=ROBOTS, default=ROBOTS)
    given = parser.parse_args()
    starts, worlds = (range(2), range(1)) if given.quick else (range(20), range(4))
    chases = [(walker, start, given.seed) for walker in range(3) for start in starts]
    table = Table("Robot", f"Touches in {len(chases)} pursuits", "Arrivals", "Contacts", title="Unaided / helped")
    met = []
    for name in given.robots:
        robot = ROBOTS[name]
        touches = [sum(pursue(robot, helped, *chase) for chase in chases) for helped in (False, True)]
        totals = [sum((shuttle(robot, helped, given.seed + n) for n in worlds), Counter()) for helped in (False, True)]
        arrivals, contacts = ([total[figure] for total in totals] for figure in ("arrivals", "contacts"))
        table.add_row(name, *("{} / {}".format(*pair) for pair in (touches, arrivals, contacts)))
        met += [not touches[1], arrivals[1] >= arrivals[0] / 2, contacts[1] <= contacts[0] / 10]
    Console().print(table, "Targets: no touch in a pursuit; half the arrivals, with a tenth of the contacts.")
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
