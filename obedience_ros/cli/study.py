"""`obedience study`: check a plan, run a participant's session of it, or analyse the results."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from obedience_ros.cli.options import add_shared
from obedience_ros.cli.output import plain_console, remark
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.schema import dumps
from obedience_ros.studies.user_study.analysis import StudyAnalysis, analyse
from obedience_ros.studies.user_study.graphs import task_graphs
from obedience_ros.studies.user_study.plan import SHIPPED, find_plan, read_plan
from obedience_ros.studies.user_study.schedule import sequences
from obedience_ros.studies.user_study.session import SessionRecord, enrol


def configure(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("plan", nargs="?", metavar="PLAN", help=f"a YAML file, or a shipped plan: {', '.join(SHIPPED)}")
    what.add_argument("--analyse", "--analyze", type=Path, metavar="FOLDER", help="analyse a study's results")
    add = parser.add_argument
    add("--participant", metavar="CODE", help="such as P01, and never a name; without it, the plan is only checked")
    add("--folder", type=Path, help="where the results go; default: the plan's name with _results")
    add("--sequence", type=int, default=0, metavar="N", help="the order of conditions; default: the least used")
    add("--robot", nargs="*", type=_launch_argument, metavar="NAME:=VALUE", help="a real robot's launch arguments")
    add_shared(
        parser,
        port=f"the console's; default: {ConsoleSettings.port}",
        no_browser="only print the console's address",
        plot="the picture of an analysis; default: analysis.png in the folder",
        json="print an analysis as JSON, with each participant's scores",
    )


def run(arguments: Namespace) -> None:
    if arguments.analyse:
        _analyse(arguments)
        return
    plan = read_plan(path := find_plan(arguments.plan))
    record = SessionRecord(str(path), None if arguments.robot is None else dict(arguments.robot), arguments.sequence)
    task_graphs(plan, record)  # A bad world must be refused now, and not in the middle of a session.
    if arguments.participant is None:
        print(f"{path} can be run. Its orders of conditions are:")
        print(*(f"{number}: {', '.join(names)}" for number, names in sequences(plan).items()), sep="\n")
        return
    from obedience_ros.cli.study_session import serve  # Only a session needs ROS.

    folder = (arguments.folder or Path(f"{path.stem}_results")).expanduser().absolute()
    serve(enrol(folder, arguments.participant, plan, record), arguments.port, not arguments.no_browser)


def _launch_argument(text: str) -> tuple[str, str]:
    name, separator, value = text.partition(":=")
    if not separator:
        raise ArgumentTypeError(f"must look like preset:=jackal, unlike {text}")
    return name, value


def _analyse(arguments: Namespace) -> None:
    from obedience_ros.studies.user_study.picture import draw_study  # Only an analysis needs Matplotlib.

    analysis, picture = analyse(arguments.analyse), arguments.plot or arguments.analyse / "analysis.png"
    if arguments.json:
        print(dumps(analysis))
    else:
        _report(analysis, plain_console(soft_wrap=True, width=1000))
    draw_study(analysis, picture)
    remark(arguments, f"Picture: {picture}")


def _report(analysis: StudyAnalysis, console: Console) -> None:
    counts, first = list(analysis.sequences.values()), next(iter(analysis.measures.values()))
    console.print(
        f"Participants who finished, on {'the simulator' if analysis.simulated else 'a real robot'}: {sum(counts)}"
    )
    console.print(f"Left out as unfinished: {', '.join(analysis.unfinished) or 'nobody'}")
    console.print(f"Interrupted trials, which were run again: {analysis.interrupted}")
    balance = "" if len(set(counts)) == 1 else ". These differ, so practice or fatigue may pass for an effect."
    console.print(f"Participants in each order of conditions: {', '.join(map(str, counts))}{balance}")
    means = Table("Mean", "n", *analysis.conditions, box=box.SIMPLE_HEAD)
    pairs = (f"{one.condition} - {one.baseline}" for one in first.differences)
    differences = Table("Difference", *pairs, box=box.SIMPLE_HEAD)
    for name, summary in analysis.measures.items():
        means.add_row(name, str(len(summary.participants)), *(f"{mean:.2f}" for mean in summary.means.values()))
        differences.add_row(
            name, *(one.interval.text(2) if one.interval else f"{one.mean:.2f}" for one in summary.differences)
        )
    console.print(means, differences)
    console.print("Intervals are 95%, across participants. A difference that is the same for all of them has none.")
    console.print("They are not corrected for the number of comparisons: choose your main measure beforehand.")
