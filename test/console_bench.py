"""A console's controller, with a robot that only records what it is told."""

import json
from dataclasses import replace

from obedience_ros.console.controller import ConsoleController
from obedience_ros.console.frame import frame
from obedience_ros.console.requests import PageRequest
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.console.state import RobotState
from obedience_ros.schema import plain
from obedience_ros.switch.state import Stop
from obedience_ros.switch.status import Status
from obedience_ros.teleop import Assistant

STOP = ("trigger", "off_switch/stop")
RELEASED = Status(False, None, [], False, "silent", [])
ENGAGED = Status(True, Stop("service", 0.0), [], True, "silent", [], last_stop=50.0)
SUMMARY = {
    **plain(Assistant(radius=1).summary()),
    **{"holds_orders": False, "blocked": ""},
    **{"burn_in": 1.0, "in_doubt": False, "steering": True, "weights": {"order": 2.0}, "operator": "ada"},
    **{"footprint": [[1, 0], [0, 1], [0, -1]], "shadow": False, "max_speed": 2.0, "max_reverse": 0.5, "max_turn": 3.0},
}
DECISION = {"order": [1, 0], "command": [0.5, 0.1], "mode": "assisting", "obeyed": False, "reason": "a wall is near"}
DECISION |= {"time": 0, "sideways": [0, 0], "blocked": False, "shadow": False, "vetoed": False}
SUPERVISOR = {
    **{"ready": True, "halted": None, "policy": "consent", "operator": "ada", "standing": "asking", "earned": False},
    **{"may_act_unasked": False, "obeyed": 0, "overridden": 0, "asked": 1, "refused": 0, "features": ["risk"]},
    "asks": True,
}
REPLY = {"id": 1, "operator": "ada", "policy": "consent", "reason": "less risk"}
PROPOSAL = REPLY | {"order": "left", "proposal": "right", "differences": {}, "timeout": 5, "deadline": 0}
ACTION = REPLY | {"order": "left", "action": "left", "proposed": "right", "answer": None}
ACTION |= {"obeyed": True, "outcome": "obeyed"}
RUN = {
    **{"run": 0, "pose": [0, 0, 0], "seconds": 0, "arrived": False, "contacts": 0, "falls": 0, "touching": False},
    **{"last_contact": None, "walkers": []},
}


class Bench:
    """Its clock moves only in `wait`, while the switch and the other nodes keep reporting, unless set to None."""

    def __init__(self, **settings):
        self.orders, self.calls, self.now = [], [], 100.0
        self.status, self.summary, self.supervisor = RELEASED, dict(SUMMARY), None
        self.run = dict(RUN) if settings.get("simulated") else None
        self.state = RobotState(now=0.0)
        self.controller = ConsoleController(ConsoleSettings(**settings), self.state, self)
        self.report(self.now)

    def order(self, *order):
        self.orders.append(order)

    def __getattr__(self, name):
        return lambda *arguments: self.calls.append((name, *arguments))

    def publish(self, topic, content, **changes):
        self.state.receive(topic, json.dumps(content | changes), self.now)

    def report(self, now):
        if self.status:
            self.state.receive("off_switch/status", replace(self.status, clock=now).to_json(), now)
        topics = {"assistant/summary": self.summary, "supervisor/summary": self.supervisor, "simulator/state": self.run}
        for topic, content in topics.items():
            if content:
                self.state.receive(topic, json.dumps(content), now)

    def wait(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.now += 0.05
            self.report(self.now)
            self.controller.tick(self.now)

    def ask(self, do, page="a", age=0.0, **fields):
        self.controller.handle(page, PageRequest(do=do, seen=self.now - age, **fields), self.now)

    def push(self, page="a", **fields):
        """Move the stick from neutral."""
        self.ask("order", page)
        self.ask("order", page, **{"ahead": 1, **fields})

    def hold(self, seconds, page="a", **fields):
        for _ in range(round(seconds / 0.05)):
            self.wait(0.05)
            self.ask("order", page, **{"ahead": 1, **fields})

    def frame(self, page="a"):
        return json.loads(json.dumps(frame(self.controller, page, self.now), default=vars, allow_nan=False))

    def banner(self, page="a"):
        return "{title}: {detail}".format_map(self.frame(page)["headline"])

    @property
    def moving(self):
        return bool(self.orders) and any(self.orders[-1])
