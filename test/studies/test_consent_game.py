"""A small sample of `benchmarks.consent`, with bounds that allow for its size."""

import numpy as np
import pytest

from benchmarks.consent_game import Case, play_consent, play_irl
from obedience_ros.policy import make_policy
from obedience_ros.studies.participants import Participant, Watchful

LATE = range(100, 300, 10)


def play(case, **settings):
    rng = np.random.default_rng(0)
    episodes = case.draw(rng, 6, 300)
    gains, asked = play_consent(episodes, rng, **settings)
    assert asked[:, 150:].mean() <= 1 / 3
    return gains, play_irl(episodes, LATE)


@pytest.mark.parametrize(
    "case",
    [Case(seen=4), Case(hidden=0.03, cost=5000), Case(wishes="curved"), Case(change=100)],
)
def test_consent_gains_where_plain_irl_loses(case):
    gains, plain = play(case)
    assert gains[:, 10:100].mean() > 0 and gains[:, 100:200].mean() > 0
    assert plain[:, :10].mean() < 0


@pytest.mark.parametrize("case", [Case(), Case(slips=0.2, correlation=0.5, decades=4)])
def test_consent_keeps_most_of_a_right_models_advantage(case):
    gains, plain = play(case, may_act_unasked=True)
    assert gains[:, LATE].mean() > 0.75 * plain.mean() > 0.75


def test_a_watchful_person_undoes_most_of_a_wrong_models_harm():
    episodes, rng = Case(seen=4).draw(np.random.default_rng(0), 3, 60), np.random.default_rng(1)
    passive, watchful = (
        episodes.play(lambda: make_policy("irl", 4), rng, None, who) for who in (Participant, Watchful)
    )
    assert passive.advantage.mean() < -0.3 and watchful.advantage.mean() > 0


def test_a_persons_orders_can_depend_on_what_the_robot_did():
    class Stung(Participant):
        careful = False

        def order(self, values, drawn):
            return int(values.argmax()) if self.careful else drawn

        def objects(self, values, decision):
            self.careful |= not decision.obeyed
            return False

    rng = np.random.default_rng(0)
    outcome = Case().draw(rng, 2, 30).play(lambda: make_policy("irl", 10), rng, participant=Stung)
    assert outcome.order_is_best[:, 20:].all()
