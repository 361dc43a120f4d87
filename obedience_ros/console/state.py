"""What has been heard from the robot, and for how long it stays true.

The node's thread writes and the server's reads, so every value is replaced whole and never changed in place.
"""

import math
from itertools import count
from typing import Generic, TypeVar

import numpy as np

from obedience_ros.console.messages import DecisionMessage, ProposalMessage, SummaryMessage
from obedience_ros.switch.status import Status

T = TypeVar("T")
HISTORY = 120
READING_TIME = 0.7
MAX_PROPOSALS = 100
MAX_POINTS = 1500
MAX_RANGE = 30.0


class Expiring(Generic[T]):
    """A value that is forgotten `life` seconds after it was heard, since a latched topic outlives its node."""

    def __init__(self, life: float) -> None:
        self._life = life
        self._heard: tuple[float, T | None] = (-math.inf, None)

    def put(self, value: T, now: float) -> None:
        self._heard = (now, value)

    def get(self, now: float, since: float = -math.inf) -> T | None:
        time, value = self._heard
        return value if time >= max(since, now - self._life) else None


class RobotState:
    def __init__(self) -> None:
        self.status = Expiring[Status](1.0)
        self.summary = Expiring[SummaryMessage](3.0)
        self.decision = Expiring[DecisionMessage](0.6)
        self.explained = Expiring[DecisionMessage](0.6 + READING_TIME)
        """A recent decision, kept long enough to be read. Only a correction may cut in."""
        self.scan = Expiring[list[int]](1.0)
        self.refusal = Expiring[str](5.0)
        self.scan_problem = ""
        self.contacts = 0
        self.history: tuple[float, ...] = ()
        """For each of the last seconds of driving, the share of decisions that obeyed."""
        self._second, self._obeyed, self._decided = -1, 0, 0
        self._proposals: dict[int, tuple[float, ProposalMessage]] = {}
        self._keys = count(1)

    def put_decision(self, decision: DecisionMessage, now: float) -> None:
        self.decision.put(decision, now)
        if not any(decision.order):
            return
        if (
            explained := self.explained.get(now, since=now - READING_TIME)
        ) is None or explained.obeyed > decision.obeyed:
            self.explained.put(decision, now)
        earlier = self.history[:-1]
        if int(now) != self._second:
            earlier, self._second, self._obeyed, self._decided = self.history[1 - HISTORY :], int(now), 0, 0
        self._obeyed, self._decided = self._obeyed + decision.obeyed, self._decided + 1
        self.history = (*earlier, round(self._obeyed / self._decided, 2))

    def put_points(self, points: np.ndarray, now: float) -> None:
        """Keep rows of x, y as a flat list of centimetres. Thinning keeps a point in every cell, so no pole is lost."""
        near, cell = points[np.hypot(*points.T) < MAX_RANGE], 0.01
        while len(near) > MAX_POINTS:
            cell *= 2
            near = near[np.sort(np.unique(np.floor(near / cell) @ (1, 1j), return_index=True)[1])]
        self.scan.put(np.rint(near * 100).astype(int).ravel().tolist(), now)

    def put_proposal(self, proposal: ProposalMessage, now: float) -> None:
        """Each gets a key of its own, so that an answer to an old one cannot reach a new one of the same id."""
        self.settle(proposal.id, now)
        if len(self._proposals) < MAX_PROPOSALS:
            self._proposals = {**self._proposals, next(self._keys): (now + proposal.timeout, proposal)}

    def settle(self, id: str, now: float) -> None:
        self._proposals = {key: (end, one) for key, (end, one) in self._proposals.items() if one.id != id and now < end}

    def proposals(self, now: float) -> dict[int, ProposalMessage]:
        """The open ones by key, oldest first."""
        return {key: proposal for key, (end, proposal) in self._proposals.items() if now < end}
