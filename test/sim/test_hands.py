import numpy as np
import pytest

from obedience_ros.sim.hands import HANDS, Hand, HandSettings

TIMES = np.arange(0, 30, 0.05)


def orders(settings, meant=lambda time: (0.6, 0.5 * np.sin(time)), times=TIMES):
    hand = Hand(settings, 1.0, 2.0, seed=3)
    return np.array([hand(time, meant(time)) for time in times])


@pytest.mark.parametrize("name", HANDS)
def test_only_the_steady_hand_gives_what_is_meant_and_none_passes_the_limits(name):
    given = orders(HANDS[name])
    assert np.allclose(given, [(0.6, 0.5 * np.sin(time)) for time in TIMES]) == (name == "steady")
    assert (np.abs(given) <= (1.0, 2.0)).all()
    assert np.array_equal(given, orders(HANDS[name]))


@pytest.mark.parametrize("name", HANDS)
def test_a_released_stick_comes_to_zero(name):
    assert not orders(HANDS[name], lambda time: (float(time < 5), 0))[TIMES > 7].any()


def test_a_delay_is_exact():
    assert orders(HandSettings(delay=0.5))[10:] == pytest.approx(orders(HandSettings())[:-10])


def test_a_tremor_has_its_size_at_any_rate():
    shaky, meant = HandSettings(tremor=0.3), lambda time: (0.5, 0)
    assert orders(shaky, meant)[::4] == pytest.approx(orders(shaky, meant, TIMES[::4]))
    assert orders(shaky, meant)[:, 1].std() / 2.0 == pytest.approx(0.3 / 2**0.5, rel=0.1)


def test_keys_are_all_or_nothing():
    assert set(np.abs(orders(HANDS["keys"], lambda time: (0.3, np.sin(time)))).ravel()) == {0, 1, 1.2}


def test_a_narrow_tremor_peaks_at_its_frequency():
    turns = orders(HANDS["fast_tremor"], lambda time: (0.5, 0))[:, 1]
    assert np.fft.rfftfreq(len(turns), 0.05)[np.abs(np.fft.rfft(turns)).argmax()] == pytest.approx(5.5, rel=0.11)


def test_a_head_array_works_one_switch_at_a_time_and_taps_last_under_a_second():
    assert not orders(HANDS["head_array"], lambda time: (0.6, 2 * np.sin(time))).prod(axis=1).any()
    assert np.diff(TIMES[~orders(HANDS["taps"]).any(axis=1)]).max() < 1
