"""`obedience gazebo`: a shaky operator drives the course without and with help, and a stop halts the robot."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rich.console import Console
from rich.table import Table

from obedience_ros.cli import options


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seeds", type=options.seed, nargs="+", default=[0], metavar="N", help="one operator each (default: 0)"
    )
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="for gazebo.png (default: out)")


def run(arguments: Namespace) -> None:
    from obedience_ros.demos.gazebo import session
    from obedience_ros.gazebo.course import read_course

    arguments.out.mkdir(parents=True, exist_ok=True)
    course, progress, drives = read_course(), Console(stderr=True), []
    table = Table("Seed", "Unaided", "Assisted", "A stop at 0.5 m/s", title="A simulated, shaky operator in Gazebo")
    for seed in arguments.seeds:
        progress.print(f"Seed {seed}: driving unaided")
        with session(assisted=False) as gazebo:
            unaided = gazebo.drive(course, seed)
        progress.print(f"Seed {seed}: driving with the assistant")
        with session() as gazebo:
            assisted = gazebo.drive(course, seed)
            picture = gazebo.picture()
        progress.print(f"Seed {seed}: stopping the robot while orders go on")
        with session() as gazebo:
            halt = gazebo.stop_by_service()
        table.add_row(*map(str, (seed, unaided, assisted, halt)))
        drives += [(assisted, "deepskyblue"), (unaided, "red")]
    Console().print(table)
    for drive, colour in drives:
        drive.draw(picture, colour)
    picture.save(path := arguments.out / "gazebo.png")
    print(f"Saved {path}: unaided in red, assisted in blue.")
