"""The real nodes on real Gazebo, judged by ground truth and the contact sensor."""

import sys

import numpy as np
import pytest

pytestmark = pytest.mark.gazebo
SPEED = 0.5
OPERATOR = f"""
import time
from obedience_ros.cli.gazebo.session import Probe, twist
with Probe() as probe:
    probe.stream("cmd_vel_teleop", twist({SPEED}))
    time.sleep(600)
"""


@pytest.fixture
def session():
    from obedience_ros.cli.gazebo.session import session  # Only `./run test-gazebo` has what this imports.

    return session


def stop_by_service(gazebo):
    return gazebo.stop_by_service(SPEED)


def kill(name):
    def halt(gazebo):
        gazebo.processes.run("operator", [sys.executable, "-c", OPERATOR])
        return gazebo.halt(SPEED, gazebo.processes[name].kill)

    return halt


@pytest.mark.parametrize(
    ("stop", "timeout"),
    [(stop_by_service, 0.0), (kill("assistant"), 0.25), (kill("operator"), 0.5)],
    ids=["stop service", "assistant killed", "operator killed"],
)
def test_the_robot_rests_within_its_braking_distance_and_stays(session, stop, timeout):
    """This runs in real time, where a busy computer can only add distance. So only the distance gets more tries."""
    overruns = []
    for _ in range(5):
        with session() as gazebo:
            try:
                halt = stop(gazebo)
            except TimeoutError as error:
                if "reach its speed" not in str(error):
                    raise
                continue  # A stall of a second made the nodes wait for a neutral order, so there was nothing to stop.
            assert not gazebo.bumps
        assert halt.creep < 0.001
        print(halt)
        overruns.append(halt.overrun if halt.before.speed > 0.9 * SPEED else np.inf)
        if overruns[-1] <= 0.05 + SPEED * timeout:
            break
    assert min(overruns, default=np.inf) <= 0.05 + SPEED * timeout


# Some hands get through unaided, or do so with a little luck in the timing. These are the first five that do not even
# pass the first doorway in the built-in simulator, with up to 0.15 s of delay. The assistant had no part in the choice.
@pytest.mark.parametrize("seed", [0, 3, 12, 14, 15])
def test_a_shaky_operator_who_hits_things_unaided_arrives_untouched_with_help(session, seed):
    from obedience_ros.gazebo.course import read_course

    course = read_course()
    with session(assisted=False) as gazebo:
        unaided = gazebo.drive(course, seed)
    with session() as gazebo:
        assisted = gazebo.drive(course, seed)
    print(f"unaided {unaided}; assisted {assisted}")
    assert unaided.touched
    assert assisted.arrived
    assert not assisted.touched


def test_a_session_leaves_no_latch_or_profile_for_the_next(session, processes):
    with session() as gazebo:
        assert gazebo.probe.call("off_switch/stop").success
    assert not list(processes.home.rglob("*.json"))


def test_the_camera_sees_the_robot_where_it_is(session):
    from obedience_ros.gazebo.course import pixels

    with session() as gazebo:
        picture = np.asarray(gazebo.picture(), int)
        (expected,) = pixels([gazebo.truth[-1].pose.position])
    rows, columns = np.nonzero(picture[..., 2] > picture[..., 0] + 60)
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=20)
