"""Plays an incident, or any bag with the assistant's journal: each input at the time at which the node took it."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from obedience_ros.bringup.parameter_files import Robot
from obedience_ros.control.orders import Request
from obedience_ros.control.outcome import answer
from obedience_ros.errors import InputError, ObedienceError
from obedience_ros.records.bag import Bag, printable
from obedience_ros.records.incident import TEXT
from obedience_ros.records.journal import WARM_UP, stamp_of, state_of
from obedience_ros.records.replay.orders import make_assistant
from obedience_ros.records.replay.tally import Tally
from obedience_ros.records.replay.topics import ODOMETRY, SENSORS, Topics, place_sensors, transform_message
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.kinematics import STILL, Motion
from obedience_ros.teleop.sensing.kinds.depth import CAMERA_INFO

HOLD, KEEP = 2.0, 6.0
"""Seconds for which a page waits for the messages that it names, and for which a message waits for its page."""
TOLERANCE = 0.02
"""The share of the limits within which a command matches the recorded one."""


class JournalPlayer:
    """Gives an assistant each input at the time at which the node took it.

    Args:
        journal: The journal's topic in the bag.
        changes: Settings that override the recorded ones.
        state: A stored profile to use in place of the recorded one, or None.
    """

    assistant: Assistant
    topics: Topics

    def __init__(self, journal: str, changes: Mapping[str, Any], state: Any) -> None:
        self._journal, self._changes, self._state = journal, changes, state
        self.tally, self.notes = Tally(), list[str]()
        self._messages = defaultdict[str, deque[tuple[float, int, Any]]](deque)
        self._started: float | None = None
        self._page, self._offset, self._warm, self._ready = -1, 0.0, False, False
        self._matched, self._lost, self._found = Counter[tuple[bool, bool]](), Counter[str](), set[str]()

    @property
    def matches(self) -> float | None:
        """Of the moving orders, the share that got the recorded command. The warm-up counts only if nothing follows."""
        for warm in (True, False):
            if total := self._matched[warm, True] + self._matched[warm, False]:
                return self._matched[warm, True] / total
        return None

    def play(self, bag: Bag, progress: Callable[[float], object]) -> None:
        """Raises `InputError` if the journal is damaged, or has no snapshot to start from."""
        pages: deque[tuple[float, str]] = deque()
        self._bag, kinds = bag, (*SENSORS, CAMERA_INFO, ODOMETRY)
        for time, topic, message in bag.messages([self._journal, *bag.topics(*kinds)], TEXT, *kinds):
            while pages and pages[0][0] < time - HOLD:
                self._read_page(*pages.popleft())
                progress(time / (bag.seconds or 1))
            if topic == self._journal:
                pages.append((time, message.data))
                continue
            (waiting := self._messages[topic]).append((time, stamp_of(message), message))
            while waiting[0][0] < time - KEEP:
                waiting.popleft()
        for page in pages:
            self._read_page(*page)
        if not self._ready:
            raise InputError(f"{bag.path} is too short to replay: it ends before the assistant's first snapshot")
        self.notes += [f"The recording lacks {count} messages of {topic}." for topic, count in self._lost.items()]

    def _read_page(self, time: float, text: str) -> None:
        try:
            page = json.loads(text)
            if page["number"] <= self._page:  # The assistant was restarted.
                self._started = None
            elif self._started is not None and page["number"] > self._page + 1:
                self._lost[self._journal] += page["number"] - self._page - 1
            self._page = page["number"]
            for kind, *arguments in page["entries"]:
                if kind == "snapshot":
                    self._snapshot(time, *arguments)
                elif self._started is None:
                    continue
                elif kind == "take":
                    self._take(time, *arguments)
                elif kind == "place":
                    self._place(*arguments)
                elif kind == "decide":
                    self._decide(time, *arguments)
                elif kind == "veto" and not self._shadow:
                    self.assistant.veto()
        except ObedienceError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{self._journal} in {self._bag.path} is damaged: {error!r:.200}") from None

    def _snapshot(self, time: float, snapshot: Mapping[str, Any]) -> None:
        self._shadow = snapshot["settings"]["shadow"]
        if self._started is not None:
            if self._state is None:
                # Take up the recorded profile. Unless somebody changed it, keep the correction that is under way.
                (self.assistant if snapshot["changed"] else self.assistant.operator).restore(state_of(snapshot))
            return
        size = dict.fromkeys(("footprint", "radius")) if self._changes.keys() & {"footprint", "radius"} else {}
        robot = Robot.of({**snapshot["settings"], **size, **self._changes})
        self.assistant = make_assistant(robot, state_of(snapshot) if self._state is None else self._state)
        recorded = {name: printable(topic) for name, topic in snapshot["topics"].items()}
        for name in self.assistant.sensors.topics.keys() - recorded.keys():
            raise InputError(f"the recorded assistant had no sensor on {name!r}")
        names = {name: recorded[name] for name in self.assistant.sensors.topics}
        self.topics = Topics(recorded["cmd_vel_teleop"], names, robot.sensors)
        place_sensors(self._bag, self.assistant.sensors, self.topics)
        self._started, self._warm, self._offset, self._ready = time, False, 0.0, True

    def _place(self, frame: str, pose: list[float]) -> None:
        base = self.topics.settings.base_frame
        self.assistant.sensors.place([transform_message(base, frame, np.reshape(pose, (4, 4)))])

    def _take(self, page_time: float, time: float, name: str, stamp: int, clock: float) -> None:
        if (topic := self.topics.sensors.get(name)) is None:
            return
        arrival = clock - self._bag.start / 1e9
        if same_stamp := [heard for heard in self._messages[topic] if heard[1] == stamp]:
            self._found.add(topic)
            with suppress(InputError):  # The node refused it too.
                self.assistant.receive(time, name, min(same_stamp, key=lambda m: abs(m[0] - arrival))[2], clock)
        elif topic not in self._found and page_time < KEEP:  # The recorder had yet to find this topic.
            self._started, self.tally, self._matched = None, Tally(), Counter()
        else:
            self._lost[topic] += 1

    def _decide(self, page_time: float, time: float, order: list[float], *facts: Any) -> None:
        assistant, asked, recorded = self.assistant, Motion(*order), Motion(*facts[-1])
        made = answer(assistant, Request(time, asked, *facts[:-1]), self._shadow)
        if made.teaches:
            assistant.reflect()
        if not self._shadow:
            assistant.follow(recorded)  # The recorded sensors show the motion that the recorded command caused.
        self._offset = self._offset or page_time - time
        self.tally.add(time + self._offset, made, assistant.sensors)
        self._warm = self._warm or page_time - (self._started or 0.0) >= WARM_UP
        if asked != STILL and not made.request.blocked:
            self._matched[self._warm, assistant.kinematics.alike(made.step.motion, recorded, TOLERANCE)] += 1
