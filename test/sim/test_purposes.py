import numpy as np
import pytest

from obedience_ros.sim.purposes import PURPOSES
from obedience_ros.sim.robot import Body
from obedience_ros.sim.runs import drive
from obedience_ros.sim.world import nearest_on
from obedience_ros.teleop import BodySettings

BODIES = {
    "disc": Body(BodySettings(radius=0.17, max_speed=0.3)),
    "long car": Body(BodySettings(footprint=(0.9, 0.3, -0.2, 0.3, -0.2, -0.3, 0.9, -0.3), min_turn_radius=1.0)),
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
@pytest.mark.parametrize("name", ["docking", "pushing"])
def test_the_steady_operator_ends_close_to_the_object_without_a_touch(name, body):
    course = PURPOSES[name].course(body, seed=1)
    run = drive(course, "steady")
    corners = run.path[-1] + run.facings[-1] * body.corners
    gap = min(np.abs(nearest_on(course.world.walls, corner) - corner).min() for corner in corners)
    assert run.finished and not run.bumps and gap < 0.25 * body.width


def test_a_weave_is_followed_and_turns_both_ways():
    body = BODIES["disc"]
    run = drive(PURPOSES["weaving"].course(body, seed=1), "steady")
    assert run.stray < 0.2 * body.size
    assert np.angle(run.facings).min() < -0.2 < 0.2 < np.angle(run.facings).max()
