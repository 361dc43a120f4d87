import math

import pytest

from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.walkers import Lane
from obedience_ros.sim.world import Shape, World
from obedience_ros.teleop.base.kinematics import Motion, Pose
from obedience_ros.teleop.base.settings import BodySettings

LONG_NOSE = Body(BodySettings(footprint=[[0.9, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.9, -0.3]], max_speed=1, max_accel=1))
FAR = World.of([Shape(50, 1, 1)], 0.1)


def driven(shape, command, seconds, body=LONG_NOSE):
    robot = SimulatedRobot(World.of([shape], 0.1), body, Pose())
    robot.command = Motion(*command)
    robot.advance(seconds)
    return robot


def test_it_keeps_to_its_limits():
    robot = driven(Shape(50, 1, 1), (1e30, 0), 0.5)
    assert robot.velocity == pytest.approx((0.5, 0, 0))
    robot.advance(5)
    assert robot.velocity == (1, 0, 0)


def test_a_steady_turn_closes_a_circle():
    robot = driven(Shape(50, 1, 1), (0.5, 1), 2)
    before = robot.pose
    robot.advance(math.tau)
    assert robot.pose == pytest.approx(before, abs=1e-6)


def test_pushing_at_a_wall_is_one_contact_and_coming_back_is_another():
    robot = driven(Shape(2, 0.2, 4), (1, 0), 10)
    assert (len(robot.contacts), robot.pose.position.real) == (1, pytest.approx(1.0, abs=0.005))
    for speed, seconds in ((-1, 1), (1, 6)):
        robot.command = Motion(speed)
        robot.advance(seconds)
    assert len(robot.contacts) == 2


@pytest.mark.parametrize(("pole", "contacts"), [(0.85j, 1), (1.0j, 0)])
def test_the_nose_sweeps_poles_in_a_spin(pole, contacts):
    assert len(driven(Shape(pole, 0.02, 0.02, round=True), (0, 1), 8).contacts) == contacts


@pytest.mark.parametrize(("kind", "contact", "x"), [("table", "obstacle", 1.0), ("drop", "drop", 1.06)])
def test_it_hits_a_table_top_and_falls_once_a_wheel_is_over_a_drop(kind, contact, x):
    robot = driven(Shape(2.9, 2, 4, kind=kind), (1, 0), 10)
    assert [one.kind for one in robot.contacts] == [contact]
    assert robot.pose.position.real == pytest.approx(x, abs=0.005)


def test_it_climbs_a_ramp_and_tilts_with_it():
    robot = driven(Shape(6, 12, 4, kind="ramp", top=0.5, slope=1 / 12), (1, 0), 3.5)
    assert not robot.contacts
    assert robot.floor == pytest.approx((3 / 12, 1 / 12))


def test_a_command_reaches_the_wheels_after_its_delay():
    robot = SimulatedRobot(FAR, LONG_NOSE, Pose(), command_delay=0.33)
    robot.command = Motion(1)
    robot.advance(0.5)
    assert robot.velocity.speed == pytest.approx(0.17)


@pytest.mark.parametrize(
    ("base", "command", "velocity"),
    [
        ({}, (0.3, 0, 0.2), (0.3, 0, 0)),
        ({"holonomic": True}, (0.3, 0, 0.2), (0.3, 0, 0.2)),
        ({"min_turn_radius": 2}, (0, 1), (0, 0, 0)),
        ({"min_turn_radius": 2}, (0.4, 1), (0.4, 0.2, 0)),
    ],
)
def test_each_base_does_only_what_its_wheels_allow(base, command, velocity):
    body = Body(BodySettings(radius=0.2, **base))
    assert driven(Shape(50, 1, 1), command, 3, body).velocity == pytest.approx(velocity)


@pytest.mark.parametrize(("speed", "contacts"), [(0, []), (0.5, ["person"])])
def test_a_walker_turns_back_at_the_robot_and_counts_only_if_driven_into(speed, contacts):
    robot = SimulatedRobot(FAR, LONG_NOSE, Pose(), lanes=[Lane(4, -4, 1.0)])
    robot.command = Motion(speed)
    robot.advance(2.5)
    robot.command = Motion()
    robot.advance(3.5)
    assert [one.kind for one in robot.contacts] == contacts
    assert robot.walkers[0].position.real > 2


def test_a_fast_toy_cannot_jump_a_wire():
    toy = Body(BodySettings(radius=0.03, max_speed=5, max_accel=100))
    assert driven(Shape(3, 0.002, 0.002), (5, 0), 2, toy).pose.position.real < 3


def test_a_pole_fits_between_the_forks_of_a_concave_body():
    forks = [[1, 0.3], [0, 0.3], [0, -0.3], [1, -0.3], [1, -0.2], [0.2, -0.2], [0.2, 0.2], [1, 0.2]]
    robot = driven(Shape(1.5, 0.1, 0.1), (0.5, 0), 10, Body(BodySettings(footprint=forks)))
    assert robot.pose.position.real == pytest.approx(1.25, abs=0.005)
