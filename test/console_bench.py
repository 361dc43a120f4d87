"""A console's controller, with a robot that only records what it is explained."""

import json

from obedience_ros.console.controller import Controller
from obedience_ros.console.frame import frame
from obedience_ros.console.messages import SummaryMessage
from obedience_ros.console.requests import PageRequest
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.console.state import RobotState
from obedience_ros.switch.rules import Stop
from obedience_ros.switch.status import Status

RELEASED = Status(False, None, [], False, "silent", [])
ENGAGED = Status(True, Stop("service", 0.0), [], True, "silent", [])
SUMMARY = {
    **{"burn_in": 1.0, "in_doubt": False, "need": 0.1, "steering": True, "obedience": 0.9, "rounds": 50},
    **{"weights": {"order": 2.0}, "operator": "ada", "footprint": [[1, 0], [0, 1], [0, -1]], "shadow": False},
    **{"max_speed": 2.0, "max_reverse": 0.5, "max_turn": 3.0},
}


class Bench:
    """Its clock moves only in `wait`, while the switch and the assistant keep reporting, unless set to None."""

    def __init__(self, **settings):
        self.orders, self.calls, self.now = [], [], 100.0
        self.status, self.summary = RELEASED, SummaryMessage.read(json.dumps(SUMMARY))
        self.state = RobotState()
        self.controller = Controller(ConsoleSettings(**settings), self.state, self)
        self.report(self.now)

    def order(self, *order):
        self.orders.append(order)

    def __getattr__(self, name):
        return lambda *arguments: self.calls.append((name, *arguments))

    def report(self, now):
        for latest, value in ((self.state.status, self.status), (self.state.summary, self.summary)):
            if value:
                latest.put(value, now)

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
        return frame(self.controller, page, self.now)

    @property
    def moving(self):
        return bool(self.orders) and any(self.orders[-1])
