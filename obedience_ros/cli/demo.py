"""`obedience demo`: the real nodes, as separate processes, with simulated people and a simulated robot."""

import signal
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from obedience_ros.cli.options import add_shared
from obedience_ros.cli.output import default_picture, plain_console, progress
from obedience_ros.demos.results import Drives, Episode, StopTrace
from obedience_ros.errors import ObedienceError


def configure(parser: ArgumentParser) -> None:
    add_shared(parser, seed="chooses the people's wishes and slips, and the world", plot="default: out/demo.png")


def run(arguments: Namespace) -> None:
    from obedience_ros.demos.drives import drive  # Here, so that --help needs no ROS.
    from obedience_ros.demos.orders import ROUNDS, give_orders
    from obedience_ros.demos.picture import draw_demo

    picture = arguments.plot or default_picture("demo.png")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    console = plain_console(width=min(Console().width, 100))
    console.print("The real nodes, on a private ROS domain that no robot can hear. About a minute.")

    console.print(f"\n1. A simulated person gives {ROUNDS} noisy orders, each for one of ten routes.", style="bold")
    with progress("Giving orders") as show:
        episodes = give_orders(arguments.seed, show)
    _report_orders(episodes, console)

    console.print("\n2. A simulated shaky hand drives through four rooms and back, in real time.", style="bold")
    with progress("Driving") as show:
        drives = drive(arguments.seed, show)
    _report_drives(drives, console)

    console.print("\n3. The off switch is pressed in mid-drive.", style="bold")
    draw_demo(episodes, drives, picture)
    _report_stop(drives.stop, console)
    console.print(f"\nPicture: {picture.absolute()}", soft_wrap=True)
    console.print("These are single runs, with models of people.")
    console.print("Next: `evaluate` gives means and intervals, and `drive` lets you take the stick.")


def _table(first: str, *others: str) -> Table:
    return Table(first, *(Column(title, justify="right") for title in others), box=box.SIMPLE_HEAD)


def _report_orders(episodes: Sequence[Episode], console: Console) -> None:
    table = _table("Policy", "Features seen", "Obeyed", "Asked", "Gain an order")
    table.add_column("")
    for episode in episodes:
        gain = episode.gains.mean()
        verdict = "stays obedient" if episode.obeyed == 1 else "gains" if gain > 0 else "loses"
        shares = (f"{episode.obeyed:.0%}", f"{episode.asked:.0%}")
        table.add_row(episode.policy, f"{episode.features_seen} of 10", *shares, f"{gain:+.2f}", verdict)
    console.print(table)
    console.print(
        "Gain is reward beyond blind obedience. burn_in is the paper's robot: it overrides unless its detector "
        "notices that features are missing. consent, the default, asks first."
    )
    if vetoes := [veto for episode in episodes for veto in episode.vetoes]:
        veto = min(vetoes, key=lambda veto: veto.gain)
        console.print(f"\nOf {len(vetoes)} vetoes, the one that mattered most was at order {veto.round}:")
        talk = Table.grid(padding=(0, 2))
        talk.add_row("  person", f"Take {veto.order}.")
        talk.add_row("  robot", veto.reason)
        talk.add_row("  person", f"No. (The robot obeys. The true gain would have been {veto.gain:+.1f}.)")
        console.print(talk)


def _report_drives(drives: Drives, console: Console) -> None:
    table = _table("", "Contacts", "Time")
    for name, trip in (("unaided", drives.unaided), ("with the assistant", drives.helped)):
        table.add_row(name, str(len(trip.contacts)), f"{'' if trip.finished else 'over '}{trip.seconds:.0f} s")
    start = drives.helped.steering_from
    steering = "it never steered" if start is None else f"it could steer from {start:.0f} s on"
    console.print(
        table, f"The assistant met this operator for the first time. It guarded from the start, and {steering}."
    )


def _report_stop(stop: StopTrace, console: Console) -> None:
    if stop.seconds == stop.trace.times[-1]:
        raise ObedienceError(f"the robot was still moving {stop.seconds:.1f} s after the stop")
    console.print(
        f"From {stop.speed:.2f} m/s the robot came to rest in {stop.seconds:.2f} s and {stop.distance:.2f} m, "
        f"and stayed there through {stop.orders_ignored} more orders to drive."
    )
