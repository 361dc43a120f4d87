"""The supervisor of discrete tasks. The rules are in `obedience_ros.supervisor`; this only connects them."""

import secrets
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Bool, String

from obedience_ros.irl import Laplace, is_undominated
from obedience_ros.policy import PolicySettings
from obedience_ros.policy.registry import find_policy
from obedience_ros.ros.allocator import share_one_arena
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health, worst
from obedience_ros.ros.loop import WithInfo, every
from obedience_ros.ros.operators import OperatorSettings, keep_profiles, profile_health
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED, latched
from obedience_ros.ros.runtime import run
from obedience_ros.ros.twists import lag
from obedience_ros.schema import dumps
from obedience_ros.supervisor.liveness import NO_SWITCH, STOPPED
from obedience_ros.supervisor.operator_policy import MIGRATIONS, OperatorPolicy
from obedience_ros.supervisor.prior import read_prior
from obedience_ros.supervisor.replies import Proposal, Reply, SupervisorSummary
from obedience_ros.supervisor.rules import Supervisor
from obedience_ros.supervisor.settings import SupervisorSettings
from obedience_ros.supervisor.study_log import StudyLog

SETTINGS = (SupervisorSettings, PolicySettings, OperatorSettings)
QUEUE = 2000  # Messages that may wait, each way.
TICK = 0.05  # s
_HALTS = {
    STOPPED: Health(WARN, "stopped: orders are refused until a resume"),
    NO_SWITCH: Health(ERROR, f"{NO_SWITCH}, so orders are refused: start off_switch in this namespace"),
}


class SupervisorNode(Node):
    """Turns `orders` into `actions`, asking on `proposals` and hearing `answers`."""

    def __init__(self) -> None:
        super().__init__("supervisor")
        live: dict[str, Any] = {"operator": self._change_operator, "may_act_unasked": self._grant}
        settings, policy, operator = declare(
            self, *SETTINGS, live=live, in_force=lambda: {"may_act_unasked": self._profiles.learner.may_act_unasked}
        )
        if policy.seed is None:  # So that a log can be replayed.
            policy = replace(policy, seed=secrets.randbits(32))
        prior = read_prior(settings.prior_file) if settings.prior_file else None
        log = StudyLog(Path(settings.log_file).expanduser()) if settings.log_file else None
        # Import SciPy and claim the buffers of BLAS now, and not in the middle of an order or of a flood.
        is_undominated([[0], [1], [2]], 1)
        Laplace([0.0], 1.0)
        make = partial(OperatorPolicy, settings.policy, policy, prior)
        self._profiles = profiles = keep_profiles(self, operator, make, migrations=MIGRATIONS)
        self._rules = rules = Supervisor(settings, profiles, self._send, lambda it: self.get_logger().warning(it), log)
        self._asks = find_policy(settings.policy).asks
        self._actions = self.create_publisher(String, "actions", QUEUE)
        self._proposals = self.create_publisher(String, "proposals", QUEUE)
        self._summary = self.create_publisher(String, "~/summary", LATCHED)
        # Served in this order, so a stop outranks an answer, and an answer the next order.
        self.create_subscription(Bool, "off_switch/engaged", self._switch, latched(10))
        self.create_subscription(String, "answers", lambda heard: rules.answer(time.monotonic(), heard.data), QUEUE)
        self.create_subscription(String, "orders", WithInfo(self._order), QUEUE)
        self._diagnostics = Diagnostics(self, self._health)
        every(self, TICK, lambda: rules.tick(time.monotonic()))
        every(self, 1.0, self._announce)

    def on_shutdown(self) -> None:
        """Leave no order hanging, and the profile on the disk."""
        self._rules.close()

    def _switch(self, engaged: Bool) -> None:
        before = self._rules.halted
        self._rules.switch(time.monotonic(), engaged.data)
        if self._rules.halted != before:
            self._announce()

    def _order(self, order: String, info: Any) -> None:
        before, listening = time.thread_time(), self._proposals.get_subscription_count() > 0
        self._rules.order(time.monotonic(), order.data, listening, lag(info))
        self._rules.liveness.worked(time.thread_time() - before)

    def _change_operator(self, name: str) -> None:
        self._profiles.switch(name)
        self._announce()

    def _grant(self, granted: bool) -> None:
        self._profiles.learner.grant(granted)
        self._profiles.flush()  # A crash must not bring back a grant that was taken away.
        self._announce()

    def _send(self, reply: Reply) -> None:
        publisher = self._proposals if isinstance(reply, Proposal) else self._actions
        publisher.publish(String(data=dumps(reply)))

    def _announce(self) -> None:
        self._summary.publish(String(data=dumps(self._summarise())))

    def _summarise(self) -> SupervisorSummary:
        learner = self._profiles.learner
        return SupervisorSummary(
            ready=self._rules.halted is None,
            halted=self._rules.halted,
            policy=self._rules.settings.policy,
            operator=self._profiles.operator,
            standing=learner.policy.standing if learner.policy else "",
            asks=self._asks,
            earned=bool(learner.policy and learner.policy.earned),
            may_act_unasked=learner.may_act_unasked,
            features=tuple(learner.features),
            **self._rules.counts,
        )

    def _health(self) -> Health:
        rules, findings = self._rules, [_HALTS.get(self._rules.halted or ""), profile_health(self._profiles)]
        if self._asks and not self._proposals.get_subscription_count():
            findings.append(Health(WARN, "nobody is listening to proposals, so it obeys whenever it would ask"))
        elif rules.unanswered:
            findings.append(Health(WARN, "no answer came in time to the last proposal, so the order was obeyed"))
        if rules.log and rules.log.problem:
            findings.append(Health(WARN, rules.log.problem))
        values = {name: value for name, value in vars(self._summarise()).items() if name != "features"}
        return worst(findings, "taking orders", values)


def main() -> int:
    """Run the node."""
    share_one_arena()
    return run(SupervisorNode)


if __name__ == "__main__":
    raise SystemExit(main())
