"""What has been heard from the robot, and for how long it stays true.

The node's thread writes and the server's reads, so every value is replaced whole and never changed in place.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np

from obedience_ros.console.offers import Offer
from obedience_ros.console.orders import OrderLog
from obedience_ros.control.modes import Mode
from obedience_ros.reach.messages import ReachDecisionMessage, ReachSummaryMessage
from obedience_ros.schema import loads
from obedience_ros.sim.arm_world import ArmRunState
from obedience_ros.sim.messages import RunMessage, SceneMessage
from obedience_ros.supervisor.replies import Action, Proposal, Refusal, SupervisorSummary
from obedience_ros.switch.status import Status
from obedience_ros.teleop.messages import DecisionMessage, SummaryMessage, SurroundingsMessage

T = TypeVar("T")
HISTORY = 120  # s of driving in the chart.
READING_TIME = 0.7  # s
REACH_PAUSE = 2.0  # s between an arm's orders over which the banner stays as it is.
DISCOVERY_TIME = 10.0  # s after the console starts in which a node that it has not heard may yet be found.
SETTLING_TIME = 3.0  # s in which nodes that have just started find each other, and hear their sensors.
MISSED_FOR = 30.0  # s for which a node that has gone is still shown beside those that run.
MAX_POINTS = 1500
MAX_RANGE = 30.0  # m


class Expiring(Generic[T]):
    """A value that is forgotten `life` seconds after it was heard."""

    def __init__(self, life: float) -> None:
        self._life = life
        self._heard: tuple[float, T | None] = (-math.inf, None)
        self.first_heard = math.inf

    @property
    def time(self) -> float:
        return self._heard[0]

    @property
    def last(self) -> T | None:
        """The newest value, however old it is."""
        return self._heard[1]

    def put(self, value: T, now: float) -> None:
        self._heard, self.first_heard = (now, value), min(self.first_heard, now)

    def get(self, now: float, since: float = -math.inf) -> T | None:
        time, value = self._heard
        return value if time >= max(since, now - self._life) else None


class ObedienceChart:
    """For each of the last seconds of driving, the share of decisions that obeyed."""

    def __init__(self) -> None:
        self.shares: tuple[float, ...] = ()
        self._second, self._obeyed, self._decided = -1, 0, 0

    def add(self, obeyed: bool, now: float) -> None:
        earlier = self.shares[:-1]
        if int(now) != self._second:
            earlier, self._second, self._obeyed, self._decided = self.shares[1 - HISTORY :], int(now), 0, 0
        self._obeyed, self._decided = self._obeyed + obeyed, self._decided + 1
        self.shares = (*earlier, round(self._obeyed / self._decided, 2))


class RobotState:
    def __init__(self, now: float) -> None:
        self._started = now
        self.status = Expiring[Status](1.0)
        self.refusal = Expiring[str](8.0)
        """Why the last request to a node was not carried out."""
        self.summary = Expiring[SummaryMessage](3.0)
        self.decision = Expiring[DecisionMessage](0.6)
        self.explained = Expiring[DecisionMessage](0.6 + READING_TIME)
        """A recent decision, kept long enough to be read. Only a correction may cut in."""
        self.surroundings = Expiring[dict[str, Any]](1.5)
        self.chart = ObedienceChart()
        self.supervisor = Expiring[SupervisorSummary](3.0)
        self.orders = OrderLog()
        self.reacher = Expiring[ReachSummaryMessage](3.0)
        self.reach_decision = Expiring[ReachDecisionMessage](0.6)
        self.reach_explained = Expiring[ReachDecisionMessage](REACH_PAUSE)
        """The decision that speaks for the motion under way."""
        self.arm_run = Expiring[ArmRunState](1.5)
        self.scene = Expiring[SceneMessage](math.inf)
        self.run = Expiring[RunMessage](1.5)
        self.put_back = -math.inf
        """When the simulated robot was last put back at its start."""
        self.topics: dict[str, tuple[Any, Callable[[Any, float], None]]] = {
            "off_switch/status": (Status, self._put_status),
            "assistant/summary": (SummaryMessage, self._put_summary),
            "assistant/decisions": (DecisionMessage, self._put_decision),
            "assistant/surroundings": (SurroundingsMessage, self._put_surroundings),
            "supervisor/summary": (SupervisorSummary, self._put_supervisor),
            "offers": (Offer, self.orders.put_offer),
            "proposals": (Proposal, self.orders.put_proposal),
            "actions": (Action | Refusal, self.orders.put_action),
            "reacher/summary": (ReachSummaryMessage, self.reacher.put),
            "reacher/decisions": (ReachDecisionMessage, self._put_reach_decision),
            "arm_simulator/state": (ArmRunState, self.arm_run.put),
            "simulator/scene": (SceneMessage, self.scene.put),
            "simulator/state": (RunMessage, self.run.put),
        }

    def receive(self, topic: str, text: str, now: float) -> None:
        """Keep a message, or raise an `InputError`.

        Args:
            topic: One of `topics`.
            text: Its JSON.
            now: Seconds on the steady clock.
        """
        kind, keep = self.topics[topic]
        keep(loads(kind, text, f"a message from {topic}"), now)

    @property
    def simulates_arm(self) -> bool:
        """Whether the arm's simulator has been heard, and more lately than the base's."""
        return self.arm_run.time > self.run.time

    def is_awaited(self, value: Expiring[Any], now: float) -> bool:
        """Whether it is too early to call a node that has never been heard absent."""
        return value.time == -math.inf and now < self._started + DISCOVERY_TIME

    def is_settling(self, now: float) -> bool:
        """Whether a node has only just started, or the simulated robot has only just been put back."""
        events = (
            self.put_back,
            self.status.first_heard,
            self.summary.first_heard,
            self.run.first_heard,
            self.arm_run.first_heard,
        )
        return any(0 <= now - event < SETTLING_TIME for event in events)

    def nodes(self) -> list[str]:
        """The nodes that the page is about: those that run or have just gone, or else the last that ran."""
        times = {"assistant": self.summary.time, "reacher": self.reacher.time, "supervisor": self.supervisor.time}
        return [name for name, time in times.items() if time > max(times.values()) - MISSED_FOR]

    def _put_status(self, status: Status, now: float) -> None:
        # The switch takes the jump back to the start for motion, but the simulator leaves the robot at rest there.
        jumped = status.motion == "moving" and now < self.put_back + SETTLING_TIME
        self.status.put(replace(status, motion="at rest") if jumped and status.engaged else status, now)

    def _put_summary(self, summary: SummaryMessage, now: float) -> None:
        if (last := self.summary.get(now)) and last.operator != summary.operator:
            self.chart = ObedienceChart()
        self.summary.put(summary, now)

    def _put_decision(self, decision: DecisionMessage, now: float) -> None:
        if (summary := self.summary.get(now)) and summary.shadow and not decision.blocked:  # The order was sent.
            decision = replace(decision, command=decision.order, sideways=(decision.sideways[0],) * 2, obeyed=True)
        self.decision.put(decision, now)
        if decision.ordered and not decision.blocked:
            self.chart.add(decision.obeyed, now)
            explained = self.explained.get(now, since=now - READING_TIME)
            if explained is None or explained.obeyed > decision.obeyed:
                self.explained.put(decision, now)

    def _put_reach_decision(self, decision: ReachDecisionMessage, now: float) -> None:
        self.reach_decision.put(decision, now)
        if decision.mode is not Mode.IDLE and any(decision.order):
            # Help comes and goes with the room there is for it, so it is shown for as long as a goal is believed in.
            last, plain = self.reach_explained.get(now), decision.mode is Mode.OBEYING and decision.unlisted < 0.9
            self.reach_explained.put(last if last and last.mode is Mode.ASSISTING and plain else decision, now)

    def _put_surroundings(self, seen: SurroundingsMessage, now: float) -> None:
        points = {"scan": _thin(seen.points), "drops": _thin(seen.drops)}
        self.surroundings.put({**points, "people": seen.people, "distrusted": seen.distrusted}, now)

    def _put_supervisor(self, summary: SupervisorSummary, now: float) -> None:
        if (last := self.supervisor.get(now)) and summary.asked < last.asked:
            self.orders.abandon()  # It has restarted.
        self.orders.keep_only(summary.operator)
        self.supervisor.put(summary, now)


def _thin(coordinates: Any) -> list[int]:
    """Points as a flat list of centimetres. Thinning keeps a point in every cell, so no pole is lost."""
    points = np.reshape(coordinates, (-1, 2))
    near, cell = points[np.abs(points).max(axis=1) < MAX_RANGE], 0.01
    while len(near) > MAX_POINTS:
        cell *= 2
        near = near[np.sort(np.unique(np.floor(near / cell) @ (1, 1j), return_index=True)[1])]
    return np.rint(near * 100).astype(int).ravel().tolist()
