"""Play a bag to the node's own `InputCache`, in shadow mode: the recorded robot goes where it went."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from obedience_ros.bringup.parameter_files import Robot
from obedience_ros.errors import InputError
from obedience_ros.records.bag import Bag
from obedience_ros.studies.replay.tally import Sample, Tally
from obedience_ros.studies.replay.topics import INSIST, ODOMETRY, ORDERS, SCANS, Topics, find_topics, place_lidars
from obedience_ros.teleop import Assistant, AssistantSettings, Summary
from obedience_ros.teleop.base.kinematics import STILL, read_twist
from obedience_ros.teleop.inputs import TICK, Decision, InputCache
from obedience_ros.teleop.sensing.sensors import Sensors

DEFAULT_RADIUS = 0.1
FOLLOWING = 0.1
"""The share of an order that odometry must show, for the recorded robot to count as still following it."""
FOLLOW_DELAY = 2.0
"""Seconds for which a base may fail to follow an order, as in starting from rest, and still take it up."""
MAX_NOTES = 10


@dataclass(frozen=True)
class Replay:
    topics: Topics
    seconds: float
    tally: Tally
    learnt: Summary
    notes: list[str]


def replay(
    path: Path,
    robot: Robot | None = None,
    *,
    orders: str | None = None,
    scans: Sequence[str] = (),
    odometry: str | None = None,
    progress: Callable[[float], object] = lambda share: None,
) -> Replay:
    """Replay a bag on `robot`, or on a small disc. Topics that are not named are found by type."""
    with Bag(path) as bag:
        if robot and not scans and robot.lidars.scan_topics != ("scan",):
            scans = robot.lidars.scan_topics
        topics = find_topics(bag, orders, scans, odometry)
        notes = []
        if robot is None:
            robot = _default_robot(bag, topics.orders)
            notes.append(
                f"No robot was given, so this is for a disc of radius {DEFAULT_RADIUS} m with the largest orders as "
                "its limits. Give your own with --params: a larger robot is helped more often."
            )
        player = _Player(robot, topics)
        place_lidars(bag, player.inputs.sensors.lidars, topics.orders)
        names = [name for name in (topics.orders, *topics.scans, topics.odometry, topics.insist) if name]
        for time, topic, message in bag.messages(names, *ORDERS, SCANS, ODOMETRY, INSIST):
            player.play(time, topic, message)
            progress(time / (bag.seconds or 1))
        player.advance(bag.seconds)
        skipped = player.skipped
    if player.inputs.sensors.lidars.view is None:
        raise InputError(next(iter(skipped), f"no scan on {' or '.join(topics.scans)} has a usable reading"))
    if player.held > 1:
        notes.append(
            f"The recorded robot kept following orders older than order_timeout, so they were held here too, for "
            f"{player.held:.0f} s. The node would stop instead, unless order_heartbeat is set."
        )
    notes += [f"Skipped {count} messages: {cause}" for cause, count in skipped.items()] + bag.notes
    return Replay(topics, bag.seconds, player.tally, player.inputs.assistant.summary(), notes)


def _default_robot(bag: Bag, topic: str) -> Robot:
    speed = turn = 0.01
    for _, _, message in bag.messages([topic], *ORDERS):
        order = read_twist(message)
        if math.hypot(order.speed, order.sideways) <= 10 and abs(order.turn) <= 20:
            speed, turn = max(speed, math.hypot(order.speed, order.sideways)), max(turn, abs(order.turn))
    return Robot(AssistantSettings(radius=DEFAULT_RADIUS, max_speed=speed, max_reverse=speed, max_turn=turn))


class _Player:
    """Does the work of the node's subscriptions and its timer."""

    def __init__(self, robot: Robot, topics: Topics) -> None:
        assistant = Assistant(**asdict(robot.assistant))
        sensors = Sensors(replace(robot.lidars, scan_topics=topics.scans), assistant.perception)
        self.inputs = InputCache(assistant, sensors, replace(robot.inputs, shadow=True))
        self.tally, self.skipped, self.held = Tally(), Counter[str](), 0.0
        self._topics, self._order, self._velocity = topics, STILL, STILL
        self._ordered = self._followed = self._heard = 0.0
        self._due = math.inf

    def play(self, time: float, topic: str, message: Any) -> None:
        self.advance(time)
        self._heard = time
        try:
            if topic == self._topics.orders:
                self._order, self._ordered, self._followed = read_twist(message), time, time
                self._record(time, self.inputs.order(time, self._order))
            elif topic == self._topics.odometry:
                self._follow(time, message)
            elif topic == self._topics.insist:
                self.inputs.insist(time, message.data)
            else:
                self.inputs.sensors.scan(time, topic, message)
        except InputError as error:
            if str(error) in self.skipped or len(self.skipped) < MAX_NOTES:
                self.skipped[str(error)] += 1

    def advance(self, until: float) -> None:
        while (time := self._due) < until:
            if time > self._heard + 60:  # The recorder was paused, or its clock was set.
                self._due = until
                return
            if time + 2 * TICK > self._ordered + self.inputs.settings.order_timeout and self._is_followed():
                self.inputs.heartbeat(time)
                self.held += TICK
            self._record(time, self.inputs.tick(time))

    def _follow(self, time: float, odometry: Any) -> None:
        self.inputs.sensors.odometry(time, odometry)
        self._velocity = read_twist(odometry.twist)
        if self._is_followed() and time - self._followed < FOLLOW_DELAY:
            self._followed = time
            if self._due == math.inf:
                self._record(time, self.inputs.order(time, self._order))

    def _is_followed(self) -> bool:
        """A keyboard or a pad may send each order once. That the robot still moves so shows that it still stands."""
        if self._topics.odometry is None:
            return bool(self.inputs.settings.order_heartbeat) and self._order != STILL
        along = sum(moved * ordered for moved, ordered in zip(self._velocity, self._order, strict=True))
        return along > FOLLOWING * sum(ordered * ordered for ordered in self._order)

    def _record(self, time: float, decision: Decision | None) -> None:
        self._due = time + TICK if decision else math.inf
        if decision:
            self.inputs.reflect()
            self.tally.add(Sample(time, decision, self.inputs.sensors.pose(time)))
