"""Walkers, seen as two swinging legs by a noisy lidar that is late, through `Assistant.step`."""

import numpy as np
import pytest
from driving import rows
from sensor_rig import CHAIR, CameraModel, LidarModel, World, box

from obedience_ros.control.modes import Cause
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.kinematics import Motion
from obedience_ros.teleop.clearance import Sweep
from obedience_ros.teleop.sensing.people.person import Person
from obedience_ros.teleop.sensing.people.track import AGILITY, Track
from obedience_ros.teleop.yielding import yields_to_people

SEATED = CHAIR | {"upper_footprint": [(0.25, 0.32), (-0.35, 0.32), (-0.35, -0.32), (0.25, -0.32)], "upper_height": 0.65}
BEAMS, BODY = np.exp(1j * np.radians(np.arange(-180, 180))), 0.2


def drive(walk, seconds, posts=(), order=(0.9, 0.0), insist=False, seed=0, post_radius=0.06, sees=None):
    """`walk(time, x)` gives where people are. Returns the speed, least gap to a body, step and people at each tick."""
    helper, rng, x, speed, log, scans = Assistant(**CHAIR), np.random.default_rng(seed), 0.0, 0.0, [], []
    before = np.array(walk(0, 0), complex)
    for tick in range(round(seconds * 20)):
        people = np.array(walk(tick / 20, x), complex)
        pace, before = (people - before) * 20, people
        if tick % 2 == 0:
            stride = np.exp(1j * np.angle(pace)) * (0.2 * np.abs(pace) * np.sin(0.28 * tick) + 0.1j)
            along = (np.r_[people + stride, people - stride, posts] - x)[:, None] * BEAMS.conj()
            chord = (
                np.r_[np.full(2 * len(people), 0.06), np.full(len(posts), post_radius)][:, None] ** 2 - along.imag**2
            )
            ranges = np.where((chord > 0) & (along.real > 0), along.real - np.sqrt(np.abs(chord)), np.inf)
            ranges = ranges.min(0, initial=np.inf) + rng.normal(0, 0.01, 360)
            ranges = np.where(sees(BEAMS), ranges, np.inf) if sees else ranges
            scans.append((tick, rows(ranges[ranges < 6] * BEAMS[ranges < 6])))
        taken, points = scans[-2:][0]
        step = helper.step(tick / 20, order, (speed, 0), points, insist, scan_age=(tick - taken) / 20, sees=sees)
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
    [
        lambda time, x: [x + 0.5 + 0.77j],
        lambda time, x: [x - 0.1 - 0.64j],
        lambda time, x: [2 + 1.0 * time],
        lambda time, x: [x - 1.1],
    ],
    ids=["alongside", "at the armrest", "ahead", "behind"],
)
def test_company_is_no_reason_to_slow(walk):
    _, _, steps, _ = drive(walk, 5)
    assert np.mean([step.obeyed for step in steps]) > 0.97


@pytest.mark.parametrize("behind", [0.0, 0.05, 0.1, 0.15])
def test_a_companion_whose_legs_only_swing_into_a_front_lidars_view_costs_little(behind):
    _, _, steps, _ = drive(lambda time, x: [x - behind + 0.75j], 8, sees=lambda points: points.real > 0)
    assert np.mean([step.obeyed for step in steps]) > 0.85


def test_it_follows_a_leader_closely_and_stops_short_when_they_do():
    def leader(time, x):
        braking = np.clip(time - 7, 0, 0.7 / 2.5)
        return [1.4 + 0.7 * (min(time, 7) + braking) - 2.5 * braking**2 / 2]

    speeds, gaps, _, _ = drive(leader, 9)
    assert gaps[100:140].max() < 0.8 and speeds[100:140].mean() == pytest.approx(0.7, abs=0.05)
    assert gaps.min() > 0.02


@pytest.mark.parametrize("pause", [1.0, 1.4])
def test_it_is_all_but_at_rest_when_someone_whom_it_follows_turns_back_into_it(pause):
    def walker(time, x):
        return [2 + 0.7 * min(time, 4) - min(0.75 * max(time - 4 - pause, 0) ** 2, 0.9 * max(time - 4 - pause, 0))]

    speeds, gaps, _, _ = drive(walker, 7.5)
    assert gaps.min() < 0 and speeds[(gaps < 0).argmax()] < 0.1


@pytest.mark.parametrize("aside", [0.0, 0.25, 0.45])
def test_a_pair_of_legs_that_never_moved_has_a_body(aside):
    _, gaps, steps, _ = drive(lambda time, x: [2.5 + aside * 1j], 4)
    assert 0.02 < gaps.min() < 0.15
    assert steps[-1].cause is Cause.PERSON


@pytest.mark.parametrize(
    ("posts", "radius"), [([2.5], 0.06), ([2.5 + 0.1j, 2.5 - 0.1j], 0.02)], ids=["a bollard", "a stool's legs"]
)
def test_a_post_or_a_pair_of_thin_legs_has_none(posts, radius):
    speeds, _, steps, tracked = drive(lambda time, x: [], 4, posts, post_radius=radius)
    assert not any(tracked) and steps[-1].cause is Cause.OBSTACLE
    assert 2.5 - radius - speeds.sum() / 20 - 0.7 < 0.07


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


def test_a_newcomer_counts_at_once_while_someone_else_is_about():
    def first_seen(other):
        *_, tracked = drive(lambda time, x: [other(time), 2 - 0.5j if time > 2 else 99], 2.6, order=(0, 0))
        return next((n / 20 for n, people in enumerate(tracked) if any(one.position.imag < 0 for one in people)), 9)

    assert first_seen(lambda time: 3 - time + 1.5j) < 2.25 < first_seen(lambda time: -99)


def test_a_leader_who_is_lost_from_sight_may_have_stopped_there():
    helper = Assistant(**CHAIR)
    situation = helper.perception.situation(0.05)._replace(velocity=Motion(0.5))

    def is_allowed(unseen):
        among = situation._replace(people=[Person(1.42 + 0j, 0.6 + 0j, unseen=unseen)])
        sweep = Sweep(helper.settings, helper.footprint, helper.kinematics, Motion(0.5), among)
        return yields_to_people(sweep, among)

    assert is_allowed(0.1) and not is_allowed(0.7)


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


def person(x, y):
    legs = [box((x + side - 0.05, x + side + 0.05), (y - 0.05, y + 0.05), (0, 0.9)) for side in (-0.1, 0.1)]
    return [box((x - 0.2, x + 0.2), (y - 0.2, y + 0.2), (0.9, 1.7)), *legs]


def test_someone_who_stood_from_the_start_and_then_walks_off_leaves_nothing_behind():
    """The camera has no return past the place of their chest, so it cannot see that place empty."""
    world = World([], {"scan": LidarModel(), "camera": CameraModel((0, 0, 1.0, 0, 0.4, 0))}, SEATED)
    for time in np.arange(0, 5, 0.05):
        x, stride = 1.3 + 0.5 * max(time - 2, 0), 0.12 * np.sin(5 * max(time - 2, 0))
        feet = (x + stride, 0.1), (x - stride, -0.1)
        legs = [box((x - 0.05, x + 0.05), (y - 0.05, y + 0.05), (0, 0.9)) for x, y in feet]
        world.boxes = [box((x - 0.22, x + 0.22), (-0.2, 0.2), (0.9, 1.7)), *legs]
        world.drive((0, 0), 0.05)
    assert not (np.abs(world.assistant.perception.surroundings().obstacles) < 2).any()


def test_someone_who_stops_dead_at_a_wall_stays_in_front_of_it():
    wall, world, places = box((-3, 6), (1, 1.1)), World(), []
    for time in np.arange(0, 9, 0.05):
        world.boxes = [wall, *person(2, min(1.3 * time - 1.5, 0.75))]
        world.drive((0, 0), 0.05)
        places += [one.position for one in world.assistant.perception.surroundings().people]
    assert np.imag(places).max() < 0.9
    assert places[-1] == pytest.approx(2 + 0.75j, abs=0.06) and len(places) > 160


def test_a_track_does_not_coast_into_a_wall_that_its_legs_merge_with():
    wall, world, places = box((-3, 6), (1, 1.1)), World(), []
    for time in np.arange(0, 3.5, 0.05):
        world.boxes = [wall, *person(0.9, min(1.4 * time - 2, 0.97))]
        world.drive((0, 0), 0.05)
        places += [one.position for one in world.assistant.perception.surroundings().people]
    assert 0.6 < np.imag(places).max() < 1


def test_a_low_box_out_of_sight_stays_on_the_map_when_someone_steps_over_it():
    parcel = box((1.8, 2.0), (0.5, 0.7), (0, 0.15))
    world = World([parcel], {"scan": LidarModel(), "camera": CameraModel()})
    world.drive((0.6, 0), 3)
    world.drive((0, 0), 1)

    def marks():
        return np.sum(np.abs(world.assistant.perception.surroundings().obstacles + world.position - 1.9 - 0.6j) < 0.2)

    before = marks()
    for time in np.arange(0, 4, 0.05):
        world.boxes = [parcel, *person(time - 0.5, 0.7)]
        world.drive((0, 0), 0.05)
    assert any(abs(one.velocity) > 0.8 for one in world.assistant.perception.surroundings().people)
    assert marks() >= before > 0


def test_a_track_is_the_kalman_filter_of_the_textbooks():
    rng, track = np.random.default_rng(0), Track(0j, 0.0, 0.0, 0.0, 0j, 0j)
    state, covariance = np.zeros(2, complex), np.diag([track.position_variance, track.velocity_variance])
    for seconds, x, y, deviation in rng.uniform(0.01, 0.3, (20, 4)):
        track.predict(track.time + seconds)
        track.correct(track.time, complex(x, y), deviation)
        motion = np.array([[1, seconds], [0, 1]])
        noise = AGILITY * np.array([[seconds**3 / 3, seconds**2 / 2], [seconds**2 / 2, seconds]])
        state, covariance = motion @ state, motion @ covariance @ motion.T + noise
        gain = covariance[0] / (covariance[0, 0] + deviation**2)
        state, covariance = state + gain * (complex(x, y) - state[0]), covariance - np.outer(gain, covariance[0])
    assert [track.position, track.velocity] == pytest.approx(state)
