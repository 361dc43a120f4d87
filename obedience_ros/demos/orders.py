"""A simulated person gives noisy orders to supervisors, and answers their proposals."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String

from obedience_ros.bringup import graph
from obedience_ros.bringup.processes import Processes
from obedience_ros.demos.results import Episode, Veto
from obedience_ros.errors import ObedienceError
from obedience_ros.ros.probe import PATIENCE, Probe
from obedience_ros.ros.qos import LATCHED
from obedience_ros.schema import loads
from obedience_ros.studies.repeated_game import Episodes
from obedience_ros.supervisor.replies import Action, Proposal, Refusal, SupervisorSummary

ROUNDS = 300
CASES = (("burn_in", 10), ("burn_in", 1), ("burn_in", 4), ("consent", 4))
"""A policy, and how many of the ten features it sees."""
_OPTIONS = [f"route {letter}" for letter in "ABCDEFGHIJ"]
_FEATURES = ("time", "slope", "crowds", "shade", "noise", "bumps", "view", "doors", "wind", "stairs")


def give_orders(seed: int, progress: Callable[[float], None]) -> list[Episode]:
    """Play the first paper's game, with the same orders for each case."""
    random, policies = np.random.default_rng(seed), dict(CASES)
    game = Episodes.draw(random, 1, ROUNDS)
    nodes = [
        replace(node, namespace=policy)
        for policy in policies
        for node in graph.supervisor(policy=policy, seed=seed, answer_timeout=PATIENCE, switch_timeout=PATIENCE)
    ]
    with Processes(*nodes) as processes, Probe(processes.check) as probe:
        people, episodes = {policy: _Person(probe, policy, game, random) for policy in policies}, []
        for policy, seen in CASES:
            episodes.append(people[policy].play(seen))
            progress(len(episodes) / len(CASES))
    return episodes


class _Person:
    """Gives one supervisor its orders, and answers its proposals.

    Args:
        probe: Carries the messages.
        policy: The supervisor's policy, which is also its namespace.
        game: One episode, with the true values and the orders.
        random: Draws the answers.
    """

    def __init__(self, probe: Probe, policy: str, game: Episodes, random: np.random.Generator) -> None:
        self._probe, self._policy, self._game, self._random = probe, policy, game, random
        self._ids, self._replies = count(), SimpleQueue[Any]()
        summaries = probe.listen(
            String, f"{policy}/supervisor/summary", LATCHED, read=partial(_read, SupervisorSummary)
        )
        for topic in ("proposals", "actions"):
            probe.listen(
                String,
                f"{policy}/{topic}",
                read=lambda message: self._replies.put(_read(Proposal | Action | Refusal, message)),
            )
        # A summary sent a second later shows that the supervisor has had time to find our subscriptions too.
        probe.wait(lambda: sum(summary.ready for summary in summaries) > 1, "the supervisor")

    def play(self, seen: int) -> Episode:
        """Give every order to a robot that has learnt nothing yet, and is told only `seen` features."""
        self._set_operator(f"sees_{seen}")
        values, orders = self._game.values[0], self._game.orders[0]
        actions, asked, vetoes = np.empty_like(orders), 0, []
        for round, order in enumerate(orders):
            reply = self._order(self._game.features[0, round, :, :seen], order)
            if isinstance(reply, Proposal):
                pair = values[round, [order, _OPTIONS.index(reply.proposal)]]
                allow, asked = bool(self._game.person(pair, self._random)), asked + 1
                if not allow:
                    vetoes.append(Veto(round + 1, reply.order, reply.reason, pair[1] - pair[0]))
                reply = self._send("answers", id=reply.id, allow=allow)
            actions[round] = _OPTIONS.index(reply.action)
        outcome = self._game.outcome(actions[None])
        return Episode(self._policy, seen, outcome.advantage[0], outcome.obedience.mean(), asked / ROUNDS, vetoes)

    def _set_operator(self, operator: str) -> None:
        request = SetParameters.Request(parameters=[Parameter("operator", value=operator).to_parameter_msg()])
        (result,) = self._probe.call(f"{self._policy}/supervisor/set_parameters", request, SetParameters).results
        if not result.successful:
            raise ObedienceError(f"the supervisor refused a new operator: {result.reason}")

    def _order(self, table: np.ndarray, order: int) -> Any:
        rows = [dict(zip(_FEATURES, row, strict=False)) for row in table.tolist()]
        options = dict(zip(_OPTIONS, rows, strict=True))
        return self._send("orders", id=next(self._ids), order=_OPTIONS[order], options=options)

    def _send(self, topic: str, **content: Any) -> Action | Proposal:
        """Publish a message to the supervisor, and wait for the reply that has its id."""

        def reply() -> Any:
            with suppress(Empty):
                if (heard := self._replies.get(timeout=0.1)).id == content["id"]:
                    return heard
            return None

        self._probe.publish(f"{self._policy}/{topic}", String(data=json.dumps(content)))
        if isinstance(heard := self._probe.wait(reply, "the supervisor's reply"), Refusal):
            raise ObedienceError(f"the supervisor refused an order: {heard.reason}")
        return heard


def _read(kind: Any, message: String) -> Any:
    return loads(kind, message.data, "a message from the supervisor")
