"""The supervisor of discrete tasks. The rules are in `obedience_ros.supervisor`; this only connects them."""

import json
import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Bool, String

from obedience_ros.irl import is_undominated
from obedience_ros.policy import PolicySettings
from obedience_ros.policy.registry import find_policy
from obedience_ros.ros.diagnostics import ERROR, WARN, Diagnostics, Health, worst
from obedience_ros.ros.loop import WithInfo, every
from obedience_ros.ros.operators import OperatorSettings, keep_profiles, profile_health
from obedience_ros.ros.parameters import declare
from obedience_ros.ros.qos import LATCHED, latched
from obedience_ros.ros.runtime import run
from obedience_ros.ros.twists import lag
from obedience_ros.supervisor.messages import Proposal, Reply
from obedience_ros.supervisor.operator_policy import OperatorPolicy
from obedience_ros.supervisor.rules import NO_SWITCH, STOPPED, Supervisor
from obedience_ros.supervisor.settings import SupervisorSettings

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
        settings, policy, operator = declare(self, *SETTINGS, live={"operator": self._change_operator})
        is_undominated([[0], [1], [2]], 1)  # Imports SciPy now, not in the middle of an order.
        self._profiles = keep_profiles(self, operator, lambda: OperatorPolicy(settings.policy, policy))
        self._rules = rules = Supervisor(settings, self._profiles, self._send, lambda it: self.get_logger().warning(it))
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
        self._rules.worked(time.thread_time() - before)

    def _change_operator(self, name: str) -> None:
        self._profiles.switch(name)
        self._announce()

    def _send(self, reply: Reply) -> None:
        publisher = self._proposals if isinstance(reply, Proposal) else self._actions
        publisher.publish(String(data=json.dumps(vars(reply))))

    def _announce(self) -> None:
        features = self._profiles.learner.features
        self._summary.publish(String(data=json.dumps({**self._describe(), "features": features})))

    def _describe(self) -> dict[str, object]:
        return {
            "ready": self._rules.halted is None,
            "policy": self._rules.settings.policy,
            "operator": self._profiles.operator,
            "standing": policy.standing if (policy := self._profiles.learner.policy) else "",
            **self._rules.counts,
        }

    def _health(self) -> Health:
        rules, findings = self._rules, [_HALTS.get(self._rules.halted or ""), profile_health(self._profiles)]
        if self._asks and not self._proposals.get_subscription_count():
            findings.append(Health(WARN, "nobody is listening to proposals, so it obeys whenever it would ask"))
        elif rules.unanswered:
            findings.append(Health(WARN, "no answer came in time to the last proposal, so the order was obeyed"))
        if self._profiles.learner.stranger:
            findings.append(Health(WARN, "the last order's features differ from those of the operator's profile"))
        return worst(findings, "taking orders", self._describe())


def main() -> int:
    """Run the node."""
    return run(SupervisorNode)


if __name__ == "__main__":
    raise SystemExit(main())
