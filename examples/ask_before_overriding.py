"""A simulated person picks one of three routes, and sometimes slips. The robot learns what they want, and asks."""

import numpy as np

from obedience_ros.policy import make_policy

WISHES = np.array([-0.5, -1.5])  # The person's true weights for time and risk, which the robot never sees.

rng = np.random.default_rng(0)
policy = make_policy("consent", n_features=2, names=["time", "risk"])
gains, questions = [], []
for routes in rng.normal(size=(300, 3, 2)):
    values = routes @ WISHES
    order = int(np.argmax(values + rng.gumbel(size=3)))
    decision = policy.decide(routes, order)
    if decision.proposal is not None:
        questions.append(decision.reason)
        decision = policy.answer(bool(values[decision.proposal] > values[order]))
    gains.append(values[decision.action] - values[order])

print(f"It asked about {len(questions)} of {len(gains)} orders. The last question was: {questions[-1]}")
print(f"Mean gain an order, over blind obedience: {np.mean(gains):.2f}")
assert min(gains) >= 0, "an override that the person allowed made them worse off"
