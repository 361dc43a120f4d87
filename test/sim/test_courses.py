import numpy as np
import pytest

from obedience_ros.errors import InputError, UnknownNameError
from obedience_ros.sim.courses import PERIOD, Course, make_course
from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.sim.operators import Operator
from obedience_ros.sim.robot import Body, SimulatedRobot
from obedience_ros.sim.routes import Planner, Route
from obedience_ros.sim.runs import drive
from obedience_ros.sim.walkers import RADIUS
from obedience_ros.sim.world import Shape, World
from obedience_ros.teleop.base.kinematics import STILL, Pose
from obedience_ros.teleop.base.settings import BodySettings

TOY = Body(BodySettings(radius=0.06, max_speed=0.22, max_turn=2.8, max_accel=1, max_turn_accel=5))
CHAIR = Body(BodySettings(footprint=[[0.9, 0.33], [-0.3, 0.33], [-0.3, -0.33], [0.9, -0.33]], max_speed=1))
DISC = Body(BodySettings(radius=0.2, max_speed=1, max_turn=2, max_accel=2, max_turn_accel=5))


@pytest.mark.parametrize("layout", ["clutter", "rooms", "hazards", "kerbs"])
@pytest.mark.parametrize("body", [TOY, CHAIR], ids=["toy", "chair"])
def test_the_steady_operator_drives_a_course_at_par(body, layout):
    run = drive(make_course(body, layout, seed=5), "steady")
    assert (run.finished, run.bumps, run.late, run.obeyed) == (True, 0, 0, 1)


def test_a_very_long_robot_gets_wider_doors():
    pole = Body(BodySettings(footprint=[[1.5, 0.2], [-0.1, 0.2], [-0.1, -0.3], [1.5, -0.3]], max_speed=1))
    assert make_course(pole, "rooms").par


def test_a_corridor_too_narrow_to_turn_in_is_a_course():
    grid = Occupancy(np.zeros((24, 120), bool), 0j, 0.05)
    course = make_course(CHAIR, World(grid, grid.walls()))
    assert course.route.length > 2
    assert course.way_back().points[-1] == pytest.approx(course.route.points[0], abs=0.1)


def test_a_robot_with_no_room_to_turn_among_pillars_gets_a_straight_run():
    solid = np.zeros((70, 70), bool)
    for row, column in np.ndindex(4, 4):
        solid[21 * row : 21 * row + 6, 21 * column : 21 * column + 6] = True
    grid = Occupancy(solid, 0j, 0.05)
    assert drive(make_course(CHAIR, World(grid, grid.walls())), "steady").finished


def test_slips_that_are_contacts_among_crates_are_falls_beside_a_kerb():
    assert sum(drive(make_course(DISC, "kerbs", seed), "veering", seed=seed).falls for seed in range(3)) > 0


def test_walkers_keep_to_free_ground_and_an_operator_who_ignores_them_drives_into_some():
    course = make_course(DISC, "empty", walkers=8)
    run = drive(course, "steady")
    assert run.walkers.shape[1] == 8
    assert not course.world.grid.is_solid(run.walkers).any()
    assert 0.5 < np.abs(np.diff(run.walkers, axis=0)).max() / PERIOD <= 1.4
    assert run.people == run.bumps > 0


def test_bystanders_stand_where_a_steady_driver_just_misses_them():
    course = make_course(DISC, "empty", bystanders=5)
    run = drive(course, "steady")
    gaps = np.abs(run.walkers - run.path[:, None]).min(axis=0) - DISC.reach - RADIUS
    assert (run.walkers == run.walkers[0]).all()
    assert len(gaps) == 5 and 0.05 < gaps.min() < gaps.max() < 0.45


def test_a_companion_walks_abreast_and_follows_through_doors():
    course = make_course(CHAIR, "rooms", companion=True)
    run = drive(course, "steady")
    places = (run.walkers[:, 0] - run.path) / run.facings
    assert run.finished and not run.bumps
    assert not course.world.grid.is_solid(run.walkers).any()
    assert np.abs(places).max() < 2
    assert np.abs(places - 0.8j).min() < 0.05 and np.abs(places + 0.77).min() < 0.1


@pytest.mark.parametrize(("giving_way", "least", "most"), [(False, 1, 2), (True, 6, 8)])
def test_a_halted_operator_waits_longer_for_a_passer_by_before_backing_off(giving_way, least, most):
    operator = Operator("steady", DISC, Route.through([0, 5]))
    backs_at = next(time for time in np.arange(0, 20, PERIOD) if operator.order(time, Pose(), giving_way).speed < 0)
    assert least < backs_at < most


@pytest.mark.parametrize("seed", range(4))
def test_walkers_never_bar_a_narrow_way_for_good(seed):
    assert drive(make_course(DISC, "hazards", seed, walkers=3), "steady").finished


def test_a_seed_fixes_the_course():
    first, again, other = (make_course(DISC, "clutter", seed).world.shapes for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("resolution", [0.04, 0.005])
def test_a_route_keeps_to_the_middle_of_a_doorway_and_passes_over_a_crack(resolution):
    walls = [Shape(1j * y, 0.1, length) for y, length in ((-1.6, 2.8), (0.8, 1.2), (2.6, 0.8))]
    world = World.of([*walls, Shape(-4, 0.1, 0.1), Shape(4, 0.1, 0.1)], resolution)
    points = Planner(world.grid, DISC, 3).route(-3).points
    assert points[np.abs(points.real).argmin()].imag == pytest.approx(1.8, abs=0.07)


def test_a_stuck_operator_backs_off_and_gets_there():
    course = make_course(DISC, "rooms", seed=0)
    run = drive(course, "keys")
    assert run.bumps > 0
    assert run.finished
    assert run.late > 0


@pytest.mark.parametrize("rate", [5, 100])
def test_an_operator_follows_waypoints_at_any_rate_from_any_start_time(rate):
    route = Route.through([0, 3, 3 + 3j, 0.1j])
    robot, operator = (
        SimulatedRobot(World.of([Shape(50, 1, 1)], 1), DISC, Pose(0j, np.exp(3j))),
        Operator("steady", DISC, route),
    )
    path = []
    for time in 1e9 + np.arange(0, 25, 1 / rate):
        robot.command = operator.order(time, robot.pose)
        robot.advance(1 / rate)
        path.append(robot.pose.position)
    assert operator.arrived
    assert robot.command == STILL
    assert np.abs(route.points[:, None] - path).min(axis=1).max() < 0.4


def test_a_map_with_no_room_is_refused():
    grid = Occupancy(np.zeros((6, 200), bool), 0j, 0.05)
    with pytest.raises(InputError, match=r"no route .* 0\.40 m wide"):
        make_course(DISC, World(grid, grid.walls()))


def test_unknown_names_are_refused():
    with pytest.raises(UnknownNameError, match="rooms"):
        make_course(DISC, "room")
    with pytest.raises(UnknownNameError, match="tremor"):
        drive(Course(World.of([Shape(9, 1, 1)], 1), DISC, Route.through([0, 1])), "tremors")
