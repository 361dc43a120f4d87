"""The assistant's inputs, in the order and at the times at which it took them, so that a drive replays exactly.

A page of the journal is a JSON object with its `number` and its `entries`. Each entry is a list:

    ["snapshot", {"settings", "topics", "operator", "state", "state_version", "changed"}]
    ["take", time, topic, the message's stamp in ns, the ROS clock in s]
    ["place", frame, the 16 numbers of its pose]: before the "take" of a sensor that /tf places
    ["decide", time, order, insist, latched, blocked, instructive, command]
    ["veto"]
"""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from obedience_ros.control.orders import OrderCache
from obedience_ros.control.outcome import Outcome
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.steering.operator_model import MIGRATIONS

SNAPSHOT_PERIOD = 1.0
WARM_UP = 5.0
"""Seconds from a snapshot in which a replay only fills the assistant's short-term memory, which no snapshot holds.
Its slowest average, of the sustained turn, takes about that long to settle."""


def stamp_of(message: Any) -> int:
    """A message's header stamp, in nanoseconds."""
    stamp = message.header.stamp
    return int(stamp.sec * 10**9 + stamp.nanosec)


def state_of(snapshot: Mapping[str, Any]) -> dict[str, Any]:
    """A snapshot's profile, brought up to date."""
    state = snapshot["state"]
    for migrate in MIGRATIONS[snapshot["state_version"] - 1 :]:
        state = migrate(state)
    return dict(state)


class Journal:
    """Collects the entries of the present page.

    Args:
        assistant: Gives the settings and the profile for a snapshot.
        inputs: Gives the settings of the orders.
        topics: The full name of each of the assistant's topics, by its own name for it.
    """

    def __init__(self, assistant: Assistant, inputs: OrderCache, topics: Mapping[str, str]) -> None:
        self._assistant, self._inputs, self._topics = assistant, inputs, topics
        self._entries: list[tuple[Any, ...]] = []
        self._number, self._snapshot_time = 0, -math.inf

    def take(self, time: float, topic: str, message: Any, clock: float) -> None:
        """Note a call of `Assistant.receive`.

        Args:
            time: The message's arrival, on the steady clock.
            topic: As the settings name it.
            message: Only its stamp is kept, by which a replay finds it in the bag.
            clock: Its arrival on the ROS clock.
        """
        if (pose := self._assistant.sensors.joint_pose(topic, message)) is not None:
            self._entries.append(("place", message.header.frame_id, pose.ravel().tolist()))
        self._entries.append(("take", time, topic, stamp_of(message), clock))

    def decide(self, made: Outcome) -> None:
        """Note a request, and the command that answered it."""
        asked = made.request
        inputs = (asked.time, asked.order, asked.insist, asked.latched, asked.blocked, asked.instructive)
        self._entries.append(("decide", *inputs, made.step.motion))

    def veto(self) -> None:
        self._entries.append(("veto",))

    def snapshot(self, operator: str, changed: bool = False) -> None:
        """Note where a replay can start. If `changed`, somebody has just set a parameter, or the profile."""
        settings = asdict(self._assistant.settings) | asdict(self._inputs.settings)
        content = {"settings": settings, "topics": self._topics, "operator": operator, "changed": changed}
        state = {"state": self._assistant.state(), "state_version": len(MIGRATIONS) + 1}
        self._entries.append(("snapshot", content | state))

    def turn_page(self, time: float, operator: str) -> str:
        """The entries since the last page. The next one begins with a snapshot, if one is due."""
        page = json.dumps({"number": self._number, "entries": self._entries})
        self._number, self._entries = self._number + 1, []
        if time - self._snapshot_time >= SNAPSHOT_PERIOD:
            self._snapshot_time = time
            self.snapshot(operator)
        return page

    def discard(self) -> None:
        """Drop a page that nobody would read."""
        self._number, self._entries, self._snapshot_time = self._number + 1, [], -math.inf
