"""Plays an ordinary bag to an assistant as the node would. It is in shadow mode, since the motion is recorded."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from obedience_ros.bringup.parameter_files import Robot
from obedience_ros.control.orders import TICK, OrderCache, Request
from obedience_ros.control.outcome import answer
from obedience_ros.errors import InputError
from obedience_ros.records.bag import TRANSFORMS, Bag
from obedience_ros.records.replay.tally import Tally
from obedience_ros.records.replay.topics import INSIST, ODOMETRY, ORDERS, SENSORS, Topics, place_sensors
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.kinematics import STILL, read_twist
from obedience_ros.teleop.sensing.kinds.depth import CAMERA_INFO
from obedience_ros.teleop.sensing.sensors import ODOM, TF

FOLLOWING = 0.1
"""The share of an order that odometry must show, for the recorded robot to count as still following it."""
FOLLOW_DELAY = 2.0
"""Seconds for which a base may fail to follow an order, as in starting from rest, and still take it up."""
MAX_NOTES = 10


def make_assistant(robot: Robot, state: Any) -> Assistant:
    """What the node would build, for an operator with this stored `state`, or a new one if it is None."""
    assistant = Assistant(**asdict(robot.assistant), **asdict(robot.sensors))
    if state is not None:
        assistant.restore(state)
    return assistant


class OrderPlayer:
    """Does the work of the node's subscriptions and its timer.

    Args:
        robot: The assistant's settings.
        topics: What to play.
        state: A stored profile to start from, or None.
    """

    matches = None

    def __init__(self, robot: Robot, topics: Topics, state: Any) -> None:
        self.assistant = make_assistant(replace(robot, sensors=topics.settings), state)
        self.inputs = OrderCache(STILL, robot.inputs)
        self.topics, self.tally, self.notes = topics, Tally(), list[str]()
        self._order = self._velocity = STILL
        self._ordered = self._followed = self._heard = self._held = 0.0
        self._due = math.inf

    def play(self, bag: Bag, progress: Callable[[float], object]) -> None:
        """Raises `InputError` if a sensor cannot be placed, or none has a usable reading."""
        topics, sensors, skipped = self.topics, self.assistant.sensors, Counter[str]()
        moving = dict.fromkeys(place_sensors(bag, sensors, topics), TF)
        names, start = {topic: name for name, topic in topics.sensors.items()} | moving, bag.start / 1e9
        wanted = [*names, topics.orders, topics.insist or ""]
        for time, topic, message in bag.messages(wanted, *ORDERS, *SENSORS, CAMERA_INFO, TRANSFORMS, ODOMETRY, INSIST):
            self._advance(time)
            self._heard = time
            try:
                if topic == topics.orders:
                    self._order, self._ordered, self._followed = read_twist(message), time, time
                    self._record(time, self.inputs.order(time, self._order))
                    progress(time / (bag.seconds or 1))
                elif topic == topics.insist:
                    self.inputs.insist(time, message.data)
                else:
                    self.assistant.receive(time, names[topic], message, start + time)
                    if names[topic] == ODOM:
                        self._follow(time, message)
            except InputError as error:
                if str(error) in skipped or len(skipped) < MAX_NOTES:
                    skipped[str(error)] += 1
        self._advance(bag.seconds)
        if unread := [row for row in sensors.status(self._heard) if not row.readings and row.topic != ODOM]:
            raise InputError(f"{topics.sensors[unread[0].topic]} has no usable reading: {unread[0].problem}")
        if self._held > 1:
            self.notes.append(
                f"The recorded robot kept following orders older than order_timeout, so they were held here too, for "
                f"{self._held:.0f} s. The node would stop instead, unless order_heartbeat is set."
            )
        self.notes += [f"Skipped {count} messages: {cause}" for cause, count in skipped.items()]

    def _advance(self, until: float) -> None:
        while (time := self._due) < until:
            if time > self._heard + 60:  # The recorder was paused, or its clock was set.
                self._due = until
                return
            if time + 2 * TICK > self._ordered + self.inputs.settings.order_timeout and self._is_followed():
                self.inputs.heartbeat(time)
                self._held += TICK
            self._record(time, self.inputs.tick(time))

    def _follow(self, time: float, odometry: Any) -> None:
        self._velocity = read_twist(odometry.twist)
        if time - self._followed < FOLLOW_DELAY and self._is_followed():
            self._followed = time
            if self._due == math.inf:
                self._record(time, self.inputs.order(time, self._order))

    def _is_followed(self) -> bool:
        """Whether the recorded robot still follows the last order, which a keyboard or a pad may have sent once."""
        if ODOM not in self.topics.sensors:
            return bool(self.inputs.settings.order_heartbeat) and self._order != STILL
        (speed, turn, sideways), moved = self._order, self._velocity
        along = speed * moved.speed + turn * moved.turn + sideways * moved.sideways
        return along > FOLLOWING * (speed * speed + turn * turn + sideways * sideways)

    def _record(self, time: float, request: Request | None) -> None:
        self._due = time + TICK if request else math.inf
        if request:
            decision = answer(self.assistant, request, shadow=True)
            if decision.teaches:
                self.assistant.reflect()
            self.tally.add(time, decision, self.assistant.sensors)
