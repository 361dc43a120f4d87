import numpy as np
import pytest

from obedience_ros.errors import SettingError
from obedience_ros.sim.courses import Course
from obedience_ros.sim.rig import full_rig
from obedience_ros.sim.robot import Body
from obedience_ros.sim.routes import Route
from obedience_ros.sim.runs import drive
from obedience_ros.sim.world import Shape, World
from obedience_ros.studies.evaluation import EXAMPLE_ROBOT, Assisting, Study, blind, evaluate
from obedience_ros.studies.intervals import event_interval, interval
from obedience_ros.teleop import AssistantSettings
from obedience_ros.teleop.sensing.sensors import SensorSettings

ROBOT = AssistantSettings(**EXAMPLE_ROBOT)


class SlowsOnceTaught:
    def __init__(self, settings):
        self.share = 1.0

    def __call__(self, time, order, velocity, points):
        return order[0] * self.share, order[1] * self.share

    def state(self):
        return 0.5

    def restore(self, state):
        self.share = state


@pytest.mark.parametrize(("practice", "late"), [(0, 0), (1, 12)])
def test_a_policy_and_a_hand_of_ones_own_are_scored_after_their_practice(practice, late):
    operators = {"mine": lambda body, seed: lambda time, order: order}
    policies = {"blind": blind, "mine": SlowsOnceTaught}
    study = Study(robot=ROBOT, places=["empty"], worlds=2, operators=operators, policies=policies, practice=practice)
    evaluation = evaluate(study)
    score = evaluation.score(["mine"], "mine")
    assert score.late.mean == pytest.approx(late, abs=0.5)
    assert score.obeyed.mean == pytest.approx(1 - practice, abs=0.02)
    assert evaluation.seconds_saved(["mine"], "blind", "mine").mean == score.late.mean


@pytest.mark.parametrize(
    ("kind", "bottom", "top", "harm"), [("drop", -0.15, 0, "drop"), ("table", 0.66, 0.72, "obstacle")]
)
def test_the_assistant_is_given_the_robots_own_sensors_and_no_others(monkeypatch, kind, bottom, top, harm):
    monkeypatch.setattr(Course, "time_limit", 3.5)
    course = Course(
        World.of([Shape(2.5, 1, 6, kind=kind, bottom=bottom, top=top)], 0.1), Body(ROBOT), Route.through([0, 5])
    )

    def harms(sensors):
        return [one.kind for one in drive(course, "steady", Assisting(ROBOT), sensors=sensors).events]

    assert harms(SensorSettings())[:1] == [harm]
    assert harms(SensorSettings(**full_rig(ROBOT))) == []


def test_intervals_cover_the_truth_95_times_in_100():
    random = np.random.default_rng(0)
    means = [interval(samples) for samples in random.normal(3, 2, (2000, 5))]
    assert np.mean([found.low < 3 < found.high for found in means]) == pytest.approx(0.95, abs=0.015)
    rare = [event_interval(counts) for counts in random.poisson(0.05, (2000, 20, 1))]
    assert np.mean([found.low < 0.05 < found.high for found in rare]) > 0.95


def test_one_world_gives_no_interval():
    with pytest.raises(SettingError, match="worlds must be from 2"):
        Study(robot=ROBOT, worlds=1)
