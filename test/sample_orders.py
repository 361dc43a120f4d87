"""Orders for the supervisor, from a simulated person who hates risk and sometimes slips."""

import json
from functools import cache

import numpy as np

from obedience_ros.policy import make_policy

FEATURES = ("risk", "time")


def sample_order(id, order="left", left=(2, 9), right=(0, 10), features=FEATURES, **more):
    """By default a slip: the order is far riskier, and hardly quicker."""
    options = {"left": dict(zip(features, left, strict=True)), "right": dict(zip(features, right, strict=True))}
    return json.dumps({"id": id, "order": order, "options": options, **more})


def answer(id, allow):
    return json.dumps({"id": id, "allow": allow})


@cache
def _learnt(rounds):
    rng, policy = np.random.default_rng(0), make_policy("consent", 2, names=FEATURES, may_act_unasked=True)
    for table in rng.normal(size=(rounds, 2, 2)):
        values = table @ [-1.5, -0.5]
        order = int(np.argmax(values + rng.gumbel(size=2)))
        if (proposal := policy.decide(table, order).proposal) is not None:
            policy.answer(bool(values[proposal] > values[order]))
    return json.dumps({"features": FEATURES, "policies": {"consent": policy.state()}})


def profile(trusted=False):
    """A version 1 state of a supervisor that asks about slips and, if `trusted`, has earned the right not to."""
    return json.loads(_learnt(400 if trusted else 30))


def install_contrary_policy(folder, target="contrary:Contrary"):
    """What pip leaves in `folder` for a package of one file, with one line of entry points."""
    (folder / "contrary.py").write_text(
        "from obedience_ros.policy import Decision, Policy\n"
        "class Contrary(Policy):\n"
        "    def decide(self, table, order):\n"
        "        return Decision(order, (order + 1) % len(table), 'the next option')\n"
    )
    (metadata := folder / "contrary-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: contrary\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[obedience_ros.policies]\ncontrary = {target}\n")
