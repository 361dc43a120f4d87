"""`replay`: what the assistant would have done on a recorded drive."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from obedience_ros.bringup.parameter_files import Robot
from obedience_ros.errors import InputError
from obedience_ros.profiles import read_state
from obedience_ros.records.bag import Bag
from obedience_ros.records.incident import TEXT, read_description
from obedience_ros.records.replay.journal import JournalPlayer
from obedience_ros.records.replay.orders import OrderPlayer
from obedience_ros.records.replay.tally import Tally
from obedience_ros.records.replay.topics import ORDERS, SCANS, SENSORS, Topics, find_topics
from obedience_ros.schema import plain
from obedience_ros.settings import specs
from obedience_ros.teleop import Summary
from obedience_ros.teleop.base.kinematics import read_twist
from obedience_ros.teleop.sensing.sensors import SensorSettings
from obedience_ros.teleop.steering.operator_model import MIGRATIONS

DEFAULT_RADIUS = 0.1


@dataclass(frozen=True)
class Replay:
    topics: Topics
    seconds: float
    tally: Tally
    learnt: Summary
    notes: list[str]
    matches: float | None
    """The share of the recorded commands that were reproduced, if the bag has the assistant's journal."""
    incident: dict[str, Any] | None
    """The time, operator and causes, if the bag is one."""


def replay(
    path: Path,
    values: Mapping[str, Any] | None = None,
    *,
    profile: Path | None = None,
    orders: str | None = None,
    odometry: str | None = None,
    progress: Callable[[float], object] = lambda share: None,
) -> Replay:
    """Replay a bag or an incident.

    Args:
        path: The bag.
        values: The assistant's parameters. They override an incident's own.
        profile: A stored profile to start from.
        orders: The topic of the orders. With this or `odometry`, the bag's journal is not used.
        odometry: The topic of the odometry.
        progress: Called with the share that is done.

    Raises:
        ObedienceError: If the bag, the values or the profile cannot be used.
    """
    values, notes, state = dict(values or {}), [], read_state(profile, MIGRATIONS) if profile else None
    if profile and state is None:
        raise InputError(f"there is no profile {profile}")
    with Bag(path) as bag:
        description = read_description(bag)
        journals = [topic for topic in bag.topics(TEXT) if topic.endswith("/assistant/journal")]
        player: JournalPlayer | OrderPlayer
        if len(journals) == 1 and not (orders or odometry):
            player = JournalPlayer(journals[0], values, state)
        else:
            named = {name: values[name] for name in specs(SensorSettings) if name in values}
            topics = find_topics(bag, SensorSettings.parse(named), orders, odometry)
            if values == named:
                values = _default_robot(bag, topics.orders)
                notes.append(
                    f"No robot was given, so this is for a disc of radius {DEFAULT_RADIUS} m with the largest orders "
                    "as its limits. Give your own with --params: a larger robot is helped more often."
                )
            player = OrderPlayer(Robot.of(values), topics, state)
            if unused := sorted({*bag.topics(*{*SENSORS} - {SCANS})} - {*topics.sensors.values()}):
                notes.append(f"Not used: {', '.join(unused)}. Use --clouds, --depths, --ranges or --cliffs.")
        player.play(bag, progress)
        notes += player.notes + bag.notes
    incident = (
        {key: plain(getattr(description, key)) for key in ("time", "operator", "causes")} if description else None
    )
    learnt = player.assistant.summary()
    return Replay(player.topics, bag.seconds, player.tally, learnt, notes, player.matches, incident)


def _default_robot(bag: Bag, topic: str) -> dict[str, Any]:
    speed = turn = 0.01
    for _, _, message in bag.messages([topic], *ORDERS):
        order = read_twist(message)
        if math.hypot(order.speed, order.sideways) <= 10 and abs(order.turn) <= 20:
            speed, turn = max(speed, math.hypot(order.speed, order.sideways)), max(turn, abs(order.turn))
    return {"radius": DEFAULT_RADIUS, "max_speed": speed, "max_reverse": speed, "max_turn": turn}
