"""Seeded drives in the simulator, beside the rule that only brakes."""

from functools import partial

import pytest

from obedience_ros.studies.evaluation import EXAMPLE_ROBOT, POLICIES, Assisting, Study, evaluate
from obedience_ros.teleop import AssistantSettings


@pytest.mark.parametrize(("hand", "steering"), [("delay", "auto"), ("keys", "never")])
def test_the_assistant_is_quicker_than_braking_and_touches_nothing(hand, steering):
    policies = {"braking": POLICIES["braking"], "assistant": partial(Assisting, steering=steering)}
    robot = AssistantSettings(**EXAMPLE_ROBOT)
    result = evaluate(Study(robot=robot, worlds=8, operators={hand: hand}, policies=policies, practice=30))
    assert result.seconds_saved([hand], "assistant", "braking").mean > 2
    assert result.score([hand], "assistant").contacts.mean == 0
