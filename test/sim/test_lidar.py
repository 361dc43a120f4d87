import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from obedience_ros.sim.lidar import ScanSettings, SimulatedLidar
from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.sim.world import Shape, World
from obedience_ros.teleop.base.kinematics import Pose


def every_beam_against_every_wall(world, pose, angles):
    start, end = (world.walls - pose.position).T
    beams = (np.exp(1j * angles) * pose.facing)[:, None]
    with np.errstate(all="ignore"):
        across = (beams.conj() * (end - start)).imag
        distance, share = (start.conj() * end).imag / across, (start.conj() * beams).imag / across
    return np.where((distance > 0) & (share >= 0) & (share <= 1), distance, np.inf).min(axis=1)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([60, 270, 360]), st.integers(2, 400))
def test_ranges_are_those_of_brute_force_wherever_it_moves(seed, field_of_view, beams):
    random = np.random.default_rng(seed)
    grid = Occupancy(
        random.random((40, 50)) < 0.05, complex(*random.normal(size=2)), 0.3 * np.exp(1j * random.normal())
    )
    world = World(grid, grid.walls())
    lidar = SimulatedLidar(world, ScanSettings(beams=beams, field_of_view=field_of_view, range_max=4, range_noise=0))
    for place in grid.centres(np.sort(random.choice(np.flatnonzero(~grid.solid), 8))):
        pose = Pose(place, np.exp(1j * random.uniform(-4, 4)))
        expected = every_beam_against_every_wall(world, pose, lidar.angles)
        assert lidar.ranges(pose) == pytest.approx(np.where(expected <= 4, expected, np.inf))


@pytest.mark.parametrize(("yaw", "seen_at"), [(0, 2), (np.pi / 2, -2j), (np.pi, -2)])
def test_a_thin_pole_is_seen_where_it_stands(yaw, seen_at):
    world = World.of([Shape(2, 0.03, 0.03, round=True)], 0.1)
    points = SimulatedLidar(world, ScanSettings(range_noise=0)).points(Pose(0j, np.exp(1j * yaw)))
    assert len(points) == 2
    assert np.abs(points @ (1, 1j) - seen_at).max() <= 0.015


def test_open_space_has_no_points():
    assert SimulatedLidar(World.of([Shape(50, 1, 1)], 0.1), ScanSettings()).points(Pose()).shape == (0, 2)
