"""The maths of the posterior, and the table of paths behind its prior."""

import numpy as np
import pytest
from driving import OPEN, assistant, rows

from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.sensing.people.person import Person
from obedience_ros.teleop.sensing.situation import Layer
from obedience_ros.teleop.steering.need import Need
from obedience_ros.teleop.steering.outlook import TURNS, Outlook
from obedience_ros.teleop.steering.posterior import correction, likelihood
from obedience_ros.teleop.steering.tuning import COMFORT, DISCOUNT, TOUCH_COST


def prior(helper, order=(0.6, 0.0, 0.0), points=OPEN, **changes):
    helper.step(0, (0, 0), (0, 0), points)
    situation = helper.sensors.situation(0.05)._replace(**changes)
    return Outlook(helper.settings, helper._steering.paths, situation, Motion(*order)).log_prior(
        COMFORT, TOUCH_COST, DISCOUNT
    )


def steer(log_prior):
    return correction(likelihood(0.0, 0.3, 0.0), log_prior)


def test_in_open_space_nothing_is_corrected_and_nothing_is_learnt():
    flat, need = prior(assistant()), Need()
    for order, noise, bias in np.random.default_rng(0).uniform((-1, 0.05, -0.1), (1, 0.7, 0.1), (50, 3)):
        assert correction(likelihood(order, noise, bias), flat) == pytest.approx(0, abs=1e-9)
        need.observe(order, 1.0, flat, 1.0, helped=False)
    assert need.chance == pytest.approx(Need().chance)


def test_a_mirrored_world_gives_a_mirrored_prior():
    points = np.random.default_rng(1).uniform((0.5, -1), (1.5, 1), (8, 2))
    assert prior(assistant(), points=points) == pytest.approx(
        prior(assistant(), points=points * (1, -1))[::-1], rel=0.05, abs=0.1
    )


def test_an_order_far_from_every_clear_path_is_taken_to_have_another_purpose():
    near, far = (correction(likelihood(0.0, 0.1, 0.0), np.where(edge < TURNS, 0.0, -20.0)) for edge in (0.1, 0.5))
    assert near > 0.1 and far < 0.001


def test_it_never_averages_passing_left_with_passing_right():
    assert abs(correction(likelihood(0.01, 0.5, 0.0), np.where(np.abs(TURNS) < 0.4, -20.0, 0.0))) > 0.2


@pytest.mark.parametrize("noise", [0.1, 0.26, 0.6])
def test_the_noise_is_learnt_from_orders_in_a_narrow_way(noise):
    need = Need()
    for order in np.random.default_rng(2).normal(0, noise, 300).clip(-1, 1):
        need.observe(order, 1.0, np.where(np.abs(TURNS) < 0.1, 0.0, -20.0), 1.0, helped=False)
    assert need.shown == (noise > 0.1)
    assert noise == 0.1 or need.noise == pytest.approx(noise, rel=0.35)


@pytest.mark.parametrize("kind", ["drops", "overhangs", "people"])
def test_drops_overhangs_and_people_are_steered_clear_of(kind):
    helper, points = assistant(), np.array([0.8 + 0.15j])
    layer = Layer(points, helper.footprint.gap(points), helper.footprint)
    assert steer(prior(helper, **{kind: [Person(0.9 + 0.4j, 0j)] if kind == "people" else layer})) < -0.05


def test_someone_who_keeps_pace_is_not_in_the_way():
    assert steer(prior(assistant(), people=[Person(0.9 + 0.4j, 0.6 + 0j)])) == pytest.approx(0, abs=1e-9)


def test_the_paths_follow_the_true_outline_and_the_direction_of_travel():
    square, disc = {"footprint": [0.3, 0.3, -0.3, 0.3, -0.3, -0.3, 0.3, -0.3]}, {"footprint": None, "radius": 0.3}
    corner = rows([0.3 + 0.42j])
    assert prior(assistant(**square), points=corner)[60] < prior(assistant(**disc), points=corner)[60] - 0.5
    beside = rows([-0.2 + 0.8j])
    assert steer(prior(assistant(**square, holonomic=True), (0.0, 0.0, 0.6), beside)) < -0.05
