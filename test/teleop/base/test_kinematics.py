import numpy as np
import pytest
from driving import OPEN, assistant

from obedience_ros.errors import SettingError
from obedience_ros.teleop import BodySettings
from obedience_ros.teleop.base.bases import BASES, kinematics_for
from obedience_ros.teleop.base.kinematics import STILL, Kinematics, Motion, Pose


def base(**settings):
    return kinematics_for(BodySettings(radius=0.2, **settings))


@pytest.mark.parametrize(
    ("order", "limited"),
    [((0.5, 1.0), (0.22, 0.44, 0)), ((0.2, 4.0), (0.05, 1.0, 0)), ((-0.2, 0.6), (-0.1, 0.3, 0))],
)
def test_a_limited_order_keeps_its_path(order, limited):
    assert base(max_speed=0.22, max_reverse=0.1).limit(Motion(*order)) == pytest.approx(limited)


def test_the_top_speed_holds_on_a_diagonal():
    assert base(holonomic=True).limit(Motion(0.6, 0, 0.8)) == pytest.approx((0.3, 0, 0.4))


def test_a_car_stays_within_its_lock_whatever_it_is_told():
    car, velocity = base(min_turn_radius=0.8), STILL
    for order in np.random.default_rng(0).normal(size=(200, 3)):
        command = car.limit(Motion(*order))
        velocity = car.accelerate(velocity, command, 0.1)
        for speed, turn, sideways in (command, velocity):
            assert abs(turn) * 0.8 <= abs(speed) + 1e-12 and not sideways


def braking_path(kinematics, start, command):
    one = np.ones((1, 1))
    positions, facings = kinematics.braking_paths(start, command, 0 * one, 0.5 * one, one, 0.01, 160)
    return positions[0, -1], facings[0, -1]


def test_a_car_may_keep_its_arc_while_it_brakes():
    position, _ = braking_path(base(min_turn_radius=0.8), Motion(0.5, 0.25), Motion(0.5, 0.25))
    assert abs(position - 2j) == pytest.approx(2, abs=1e-4)


@pytest.mark.parametrize("kind", [{}, {"holonomic": True}])
def test_a_braking_path_ends_where_fine_steps_do(kind):
    kinematics, rng = base(**kind), np.random.default_rng(1)
    for _ in range(10):
        start, command = (kinematics.limit(Motion(*rng.normal(size=3))) for _ in range(2))
        pose, velocity = Pose(), start
        for tick in range(800):
            velocity = kinematics.accelerate(velocity, command if tick < 250 else STILL, 0.002)
            pose = pose.after(velocity, 0.002)
        assert pose == pytest.approx(braking_path(kinematics, start, command), abs=0.005)


def test_a_car_cannot_be_holonomic():
    with pytest.raises(SettingError, match="not both"):
        base(holonomic=True, min_turn_radius=1)


def test_a_base_is_one_class_and_one_line(monkeypatch):
    class LeftOnly(Kinematics):
        def constrain(self, travel, turn):
            return travel, np.maximum(turn, 0.0)

    monkeypatch.setitem(BASES, LeftOnly, lambda body: body.max_turn == 1.25)
    helper = assistant(max_turn=1.25, steering="always")
    turns = [helper.step(n / 20, (0.7, np.sin(n)), None, [[0.9, 0.17]]).command[1] for n in range(40)]
    assert min(turns) == 0 < max(turns)
    assert assistant().step(0, (0.5, -0.5), None, OPEN).command == (0.5, -0.5)
