"""Walkers, seen as two swinging legs by a noisy lidar that is late, through `Assistant.step`."""

import numpy as np
import pytest
from driving import rows
from sensor_rig import CHAIR, CameraModel, LidarModel, World, box

from obedience_ros.teleop import Assistant

BEAMS, BODY = np.exp(1j * np.radians(np.arange(-180, 180))), 0.2


def drive(walk, seconds, posts=(), order=(0.9, 0.0), insist=False, seed=0):
    """`walk(time, x)` gives where people are. Returns the speed, least gap to a body, step and people at each tick."""
    helper, rng, x, speed, log, scans = Assistant(**CHAIR), np.random.default_rng(seed), 0.0, 0.0, [], []
    before = np.array(walk(0, 0), complex)
    for tick in range(round(seconds * 20)):
        people = np.array(walk(tick / 20, x), complex)
        pace, before = (people - before) * 20, people
        if tick % 2 == 0:
            stride = np.exp(1j * np.angle(pace)) * (0.2 * np.abs(pace) * np.sin(0.28 * tick) + 0.1j)
            along = (np.r_[people + stride, people - stride, posts] - x)[:, None] * BEAMS.conj()
            chord = 0.06**2 - along.imag**2
            ranges = np.where((chord > 0) & (along.real > 0), along.real - np.sqrt(np.abs(chord)), np.inf)
            ranges = ranges.min(0, initial=np.inf) + rng.normal(0, 0.01, 360)
            scans.append((tick, rows(ranges[ranges < 6] * BEAMS[ranges < 6])))
        taken, points = scans[-2:][0]
        step = helper.step(tick / 20, order, (speed, 0), points, insist, scan_age=(tick - taken) / 20)
        gap = helper.footprint.gap(people - x).min(initial=9) - BODY
        log.append((speed, gap, step, helper.perception.surroundings().people))
        speed += np.clip(step.command[0] - speed, -0.04, 0.04)
        x += speed / 20
    speeds, gaps, steps, tracked = zip(*log, strict=True)
    return np.array(speeds), np.array(gaps), steps, tracked


@pytest.mark.parametrize("seed", range(6))
def test_it_is_at_rest_before_anyone_who_keeps_walking_can_touch_it(seed):
    rng = np.random.default_rng(seed)
    velocity = rng.uniform(0.6, 1.7) * np.exp(1j * rng.uniform(1.2, 5.1))
    meeting = complex(rng.uniform(2.2, 3), rng.uniform(-0.3, 0.3))
    speeds, gaps, _, _ = drive(lambda time, x: [meeting + velocity * (time - 3)], 4.5, insist=seed == 0, seed=seed)
    assert speeds.max() > 0.8
    assert speeds[(gaps < 0).argmax()] < 0.02 or gaps.min() > 0


def test_it_says_that_it_waits_and_then_drives_on():
    speeds, gaps, steps, _ = drive(lambda time, x: [2.6 + 0.4j * (time - 3.2)], 8)
    assert {"slowing for someone nearby", "waiting for someone to pass"} <= {step.reason for step in steps}
    assert gaps.min() > 0.03
    assert speeds[-1] == pytest.approx(0.9)


@pytest.mark.parametrize(
    "walk",
    [lambda time, x: [x + 0.5 + 0.8j], lambda time, x: [2 + 1.0 * time], lambda time, x: [x - 1.1]],
    ids=["alongside", "ahead", "behind"],
)
def test_company_is_no_reason_to_slow(walk):
    _, _, steps, _ = drive(walk, 5)
    assert np.mean([step.obeyed for step in steps]) > 0.97


def test_its_speed_past_someone_falls_with_the_gap():
    passing = []
    for aside in (0.56, 0.6, 0.9):
        speeds, gaps, _, _ = drive(lambda time, x, aside=aside: [5 - 0.6 * time + aside * 1j], 5)
        passing.append(speeds[gaps < gaps.min() + 0.005].mean())
    assert passing[0] < passing[1] < passing[2] == pytest.approx(0.9)


def test_it_allows_for_the_body_of_someone_who_has_stopped():
    _, gaps, steps, _ = drive(lambda time, x: [4 + 1j * min(time - 1.5, 0)], 7)
    assert 0.03 < gaps.min() < 0.3
    assert steps[-1].reason == "waiting for someone to pass"


def test_a_walker_is_followed_and_the_posts_that_they_pass_are_not():
    posts = (np.arange(1, 8, 1.5)[:, None] + [0.55j, -0.55j, 1.7j, -1.5j]).ravel()
    _, _, steps, tracked = drive(lambda time, x: [6 - 1.2 * time + 1.1j], 4, posts)
    assert max(map(len, tracked)) == 1
    assert np.median([people[0].velocity.real for people in tracked if people]) == pytest.approx(-1.2, abs=0.15)
    assert min(step.command[0] for step in steps) > 0.7


def test_two_who_walk_abreast_are_two():
    *_, tracked = drive(lambda time, x: np.array([0, 0.55j]) + 4.5 - time + 0.05j, 3, order=(0, 0))
    for walker in np.array([0, 0.55j]) + 1.55 + 0.05j:
        assert min(abs(person.position - walker) for person in tracked[-1]) < 0.25


@pytest.mark.parametrize("pause", [0.0, 1.5])
def test_someone_who_has_crossed_a_cameras_view_leaves_nothing_behind_and_a_table_top_stays(pause):
    table = box((1.0, 1.8), (-1.6, -0.9), (0.7, 0.74))
    world = World(
        [table], {"scan": LidarModel(), "camera": CameraModel((0.3, 0, 1.0, 0, 0.45, 0))}, CHAIR | {"height": 2}
    )
    for time in np.arange(0, 5 + pause, 0.05):
        x, y = 1.1 + 0.9 * max(time - 2 - pause, 0), max(2 - time, 0)
        legs = [box((x - 0.05, x + 0.05), (y + side - 0.05, y + side + 0.05), (0, 0.9)) for side in (-0.1, 0.1)]
        world.boxes = [table, box((x - 0.2, x + 0.2), (y - 0.2, y + 0.2), (0.9, 1.7)), *legs]
        world.drive((0, 0), 0.05)
    points = world.assistant.perception.surroundings().obstacles
    assert (points[points.real < 2].imag < -0.8).all() and np.abs(points - (1.5 - 0.9j)).min() < 0.1
