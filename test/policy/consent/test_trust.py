import numpy as np
import pytest

from obedience_ros.policy import incentive
from obedience_ros.policy.consent.trust import Trust


def after(answers, margin, favourite):
    trust = Trust()
    for allow in answers:
        trust.observe(trust.forecast(margin, 0.3, favourite, favourite * np.exp(-margin), 0.0, 10), allow)
    return trust


@pytest.mark.parametrize(("margin", "std"), [(0.2, 0.5), (1.0, 1.0), (3.0, 0.3)])
def test_with_a_right_model_it_is_the_off_switch_game(margin, std):
    trust = Trust()
    trust.posterior = np.eye(len(trust.posterior))[0]
    forecast = trust.forecast(margin, std, 0.5, 0.1, 0.0, 10)
    assert forecast.gain == pytest.approx(margin, abs=0.01)
    assert forecast.asked - forecast.gain == pytest.approx(incentive(margin, std, 1.0), abs=0.02)


def test_a_veto_weighs_more_the_surer_the_proposal():
    assert after([False], 4.0, 0.9).hidden > 1.3 * after([False], 0.2, 0.3).hidden


def test_answers_tell_noise_from_missing_features():
    assert after(([False] + [True] * 9) * 4, 2.2, 0.7).earned
    assert not after([False, True] * 20, 2.2, 0.7).earned


def test_a_few_vetoes_of_sure_proposals_are_a_hidden_cost():
    trust = after(([False] + [True] * 4) * 8, 4.0, 0.8)
    assert not trust.lacking and not trust.earned
