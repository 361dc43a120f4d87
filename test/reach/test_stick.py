import math

import numpy as np
import pytest

from obedience_ros.errors import InputError, SettingError
from obedience_ros.reach.stick import STILL, ModalStick, ModeCycle, StickSettings
from obedience_ros.studies.arms.comparison import ArmStudy, compare

MODES = ("x/y", "z/yaw", "pitch/-roll")
WRIST = (0, 0, 0, 1, 0, 0)


def make_stick(needs=STILL, **settings):
    stick = ModalStick(StickSettings(joy_modes=MODES, **settings), [0.2] * 3 + [0.8] * 3, lambda: needs)
    stick.read([0, 0], [0])
    return stick


def press(stick, axes=(0, 0)):
    stick.read(axes, [1])
    return stick.read(axes, [0])


def test_each_mode_drives_its_axes():
    stick, orders = make_stick(), []
    for _ in MODES:
        orders.append(stick.read([1.5, -1], [0]))
        press(stick)
    assert orders == [(-0.2, 0.2, 0, 0, 0, 0), (0, 0, -0.2, 0, 0, 0.8), (0, 0, 0, -0.8, -0.8, 0)]
    assert stick.modes.name == "x/y" and stick.read([0.04, -0.04], [0]) == STILL


def test_a_stick_that_is_held_through_a_change_of_mode_moves_nothing():
    stick = make_stick()
    assert press(stick, (0, -1)) == stick.read([0, -1], [0]) == stick.read([0, 0], [0]) == STILL
    assert stick.read([0, -1], [0])[2] == -0.2


def test_a_button_that_is_down_from_the_start_is_no_press():
    stick = ModalStick(StickSettings(joy_modes=MODES), [1] * 6, lambda: STILL)
    stick.read([0, 0], [1])
    assert stick.modes.name == "x/y"


@pytest.mark.parametrize(("offer_modes", "first"), [(True, "pitch/-roll"), (False, "z/yaw")])
def test_the_most_useful_mode_comes_first_unless_the_order_is_fixed(offer_modes, first):
    press(stick := make_stick(WRIST, offer_modes=offer_modes))
    assert stick.modes.name == first


def test_every_mode_comes_once_in_a_round_of_presses_whatever_is_needed():
    rng, names = np.random.default_rng(0), ["x", "y", "z", "roll", "pitch", "yaw"]
    modes = ModeCycle(names)
    for _ in range(20):
        modes.press(rng.random(6))
        modes.use()
        assert sorted(modes.press(rng.random(6)) or modes.name for _ in names) == sorted(names)


@pytest.mark.parametrize("modes", [["x/up"], ["x/x"], ["x/y/z"], ["x/"]])
def test_a_bad_mode_is_named(modes):
    with pytest.raises(SettingError, match="joy_modes"):
        StickSettings(joy_modes=modes)


@pytest.mark.parametrize("axes", [[0.5], [math.nan, 0]])
def test_a_stick_without_its_axes_is_refused(axes):
    with pytest.raises(InputError, match="joy_axes"):
        make_stick().read(axes, [])


@pytest.mark.slow
@pytest.mark.parametrize("hand", ["joystick", "sip_and_puff"])
def test_offering_modes_saves_a_third_of_the_presses(hand):
    study = ArmStudy(worlds=6, operators=[hand], policies=["direct", "modes_only"])
    comparison = compare(study)
    fixed, offered = (comparison.score([hand], policy).switches for policy in study.policies)
    assert offered <= fixed * 2 / 3
