"""The guard in closed loop, against motion that is integrated here."""

import cmath

import numpy as np
import pytest
from driving import CORNERS, LIMITS, OPEN, assistant, rows, wall

from obedience_ros.teleop import Assistant, Mode
from obedience_ros.teleop.base.kinematics import Pose
from obedience_ros.teleop.steering.tuning import STANDOFF

BODIES = {
    "toy": {"radius": 0.06, "max_speed": 0.3, "max_turn": 3.0, "max_accel": 1.0, "max_turn_accel": 8.0},
    "box": {"footprint": CORNERS, **LIMITS},
    "chair": {
        "footprint": [(0.9, 0.15), (0.7, 0.33), (-0.3, 0.33), (-0.3, -0.33), (0.7, -0.33), (0.9, -0.15)],
        **{"max_speed": 1.8, "max_turn": 1.0, "max_accel": 0.8, "max_turn_accel": 1.5},
    },
}


def roam(helper, poles, orders, *, tick=0.05, scan_every=1, view=np.pi, odometry=True, keen=1, **keywords):
    """Returns the least gap on the way, and the last pose. Orders are speed, turn and sideways speed."""
    limits = helper.settings
    reach = np.array([limits.max_accel, keen * limits.max_turn_accel, limits.max_accel]) * 0.01
    position, heading, velocity, least = 0j, 0.0, np.zeros(3), np.inf
    for number, order in enumerate(orders):
        if number % scan_every == 0:
            seen = (poles - position) * cmath.rect(1, -heading)
            scan = rows(seen[np.abs(np.angle(seen)) <= view])
        step = helper.step(
            *(number * tick, order[:2], velocity[:2] if odometry else None, scan),
            **{"scan_age": number % scan_every * tick, "sideways": order[2], "sideways_velocity": velocity[2]},
            **keywords,
        )
        track = []
        for _ in range(round(tick / 0.01)):
            velocity += np.clip((*step.command, step.sideways) - velocity, -reach, reach)
            position += complex(velocity[0], velocity[2]) * 0.01 * cmath.rect(1, heading + velocity[1] * 0.005)
            heading += velocity[1] * 0.01
            track.append((poles - position) * cmath.rect(1, -heading))
        least = min(least, helper.footprint.gap(np.array(track)).min())
    return least, Pose(position, cmath.rect(1, heading))


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize(
    "conditions", [{}, {"scan_every": 4}, {"tick": 0.2}, {"odometry": False}], ids=lambda c: "".join(c) or "plain"
)
def test_wild_orders_never_touch_a_pole_of_no_width(body, conditions):
    learn = (len(body) + len(str(conditions))) % 2 == 1
    rng = np.random.default_rng([len(body), len(str(conditions)), learn])
    helper = Assistant(**BODIES[body], learn=learn)
    poles = rng.uniform(-1, 1, (150, 2)).view(complex).ravel() * (5 * helper.footprint.reach + 0.4)
    poles = poles[np.abs(poles) > 1.6 * helper.footprint.reach + 0.1]
    tops = np.array([helper.settings.max_speed, helper.settings.max_turn, helper.settings.max_speed])
    orders = np.repeat(rng.uniform(-1, 1, (12, 3)) * tops * (rng.random((12, 3)) < (0.9, 0.7, 0.2)), 20, axis=0)
    least, _ = roam(helper, poles, np.tile(orders, (2, 1)), **conditions)
    # The upper bound shows that the guard was put to work. Whoever is helped is also braked early, by the standoff.
    assert 0.005 < least < 0.1 + STANDOFF * (not learn)


@pytest.mark.parametrize("body", BODIES)
def test_a_charge_at_a_wall_ends_just_short_of_it(body):
    helper = Assistant(**BODIES[body])
    least, _ = roam(helper, wall(1.5 - 1j, 1.5 + 1j).view(complex).ravel(), [(9, 0, 0)] * 140)
    assert 0.015 < least < 0.04


@pytest.mark.parametrize("keen", [1, 2])
def test_letting_go_in_a_fast_turn_slides_into_nothing(keen):
    """The turn ends before the speed does, so the robot leaves its arc on the outside."""
    orders = [(1, 1.3, 0)] * 20 + [(0, 0, 0)] * 16
    _, end = roam(assistant(), np.array([100j]), orders, keen=keen)
    least, _ = roam(assistant(), end.place(np.array([0.29 - 0.19j])), orders, keen=keen)
    assert least > 0.01


@pytest.mark.parametrize("told", [True, False])
def test_a_pole_that_has_left_a_narrow_view_is_remembered(told):
    sees = (lambda points: np.abs(np.angle(points)) <= 0.8) if told else None
    orders = [(0.3, 0, 0)] * 50 + [(0, 1, 0)] * 40
    least, end = roam(assistant(), np.array([0.9 + 0.27j]), orders, view=0.8, sees=sees)
    assert end.position.real > 0.7
    assert 0.01 < least < 0.05


def test_what_is_in_view_and_gone_is_forgotten():
    helper = assistant()
    assert helper.step(0, (0.5, 0), (0, 0), wall(0.32 - 1j, 0.32 + 1j)).mode is Mode.BRAKING
    assert helper.step(0.05, (0.5, 0), (0, 0), OPEN).command == (0.5, 0)


@pytest.mark.parametrize("gap", [0.05, 0.01])
def test_backing_away_from_a_wall_is_obeyed(gap):
    step = assistant().step(0, (-0.3, 0), (0, 0), wall(0.3 + gap - 1j, 0.3 + gap + 1j))
    assert step.command == (-0.3, 0)


def test_sideways_motion_is_guarded_and_not_counted_on():
    left = wall(-1 + 0.22j, 1 + 0.22j)
    assert assistant().step(0, (0, 0), (0, 0), left, sideways=0.3).sideways == 0
    assert assistant().step(0, (0, 0), (0, 0), left, sideways=-0.3).sideways == -0.3
    # Sliding right would miss this pole, but a base that cannot slide would hit it.
    assert not assistant().step(0, (1, 0), (0.5, 0), [[0.55, 0.19]], sideways=-1).obeyed


def test_the_robots_own_posts_are_masked():
    assert assistant().step(0, (0.8, 1), (0, 0), [[0.25, 0.15], [-0.15, -0.15]]).command == (0.8, 1)


def test_an_old_scan_is_moved_on_by_the_odometry():
    ahead = wall(1.2 - 1j, 1.2 + 1j)
    assert assistant().step(0, (1, 0), (1, 0), ahead).obeyed
    assert not assistant().step(0, (1, 0), (1, 0), ahead, scan_age=0.4).obeyed


def test_a_reset_of_the_odometry_moves_no_obstacle():
    helper, ahead = assistant(), wall(0.32 - 1j, 0.32 + 1j)
    helper.step(0, (1, 0), (0, 0), ahead, pose=(7, 3, 1))
    assert helper.step(0.1, (1, 0), (0, 0), ahead, pose=(0, 0, 0), scan_age=0.1).command == (0, 0)


def test_a_scan_that_is_refilled_in_place_is_read_again():
    helper, scan = assistant(), wall(3 - 1j, 3 + 1j)
    helper.step(0, (1, 0), (0, 0), scan)
    scan[:, 0] = 0.32
    assert helper.step(0.05, (1, 0), (0, 0), scan).command == (0, 0)


@pytest.mark.parametrize(("spare", "noise", "spins"), [(0.035, 0.01, True), (0.0, 0.01, False), (0.015, 0.0, False)])
def test_noise_does_not_bar_a_spin_that_has_room(spare, noise, spins):
    helper, rng = assistant(), np.random.default_rng(0)
    bearings = np.exp(1j * np.radians(np.arange(360)))
    turned = bearings * np.exp(1.5j * np.arange(100)[:, None] / 20)
    walls = (helper.footprint.reach + spare) / np.maximum(np.abs(turned.real), np.abs(turned.imag))
    scans = map(rows, (walls + rng.normal(0, noise, walls.shape)) * bearings)
    steps = [helper.step(tick / 20, (0, 1.5), (0, 1.5), scan) for tick, scan in enumerate(scans)]
    obeyed = np.mean([step.obeyed for step in steps])
    assert obeyed > 0.95 if spins else obeyed < 0.5


@pytest.mark.parametrize(("accel", "gain", "start"), [(0.5, 1.0, 3.0), (1.7, 1.0, 0.3), (0.5, 1.3, 4.0)])
def test_with_no_odometry_a_late_base_stops_short_though_it_is_brisker_than_its_settings(accel, gain, start):
    """The settings promise only 0.5 m/s². The base takes each command up 0.3 s late."""
    assistant = Assistant(radius=0.3, max_speed=1.0, max_accel=0.5, reaction_time=0.3, speed_gain=gain)
    sent, speed, gap = [0.0] * 6, 0.0, start
    for tick in range(200):
        wall = [(0.3 + gap, y / 20) for y in range(-20, 21)]
        sent.append(assistant.step(tick / 20, (1.0, 0.0), None, wall).command[0])
        speed += min(max(gain * sent[tick] - speed, -accel / 20), accel / 20)
        gap -= speed / 20
    assert 0.01 < gap < 0.1
