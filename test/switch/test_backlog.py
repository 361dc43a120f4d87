import pytest

from obedience_ros.switch.backlog import Backlog, StampCheck


def stream(backlog, start, lag, count=20):
    return [backlog.is_late(start + step / 20, lag) for step in range(count)]


@pytest.mark.parametrize("offset", [0.0, -116.0, 116.0, 0.4])
def test_a_wrong_clock_or_a_slow_link_is_soon_accepted_and_a_backlog_on_it_is_not(offset):
    backlog = Backlog(0.25)
    assert not any(stream(backlog, 0, offset)[6:])
    ages = [3 - step / 20 for step in range(61)]
    late = [backlog.is_late(4 + step / 100, offset + age) for step, age in enumerate(ages)]
    assert all(is_late == (age > 0.25) for is_late, age in zip(late, ages, strict=True) if abs(age - 0.25) > 0.01)


@pytest.mark.parametrize("jump", [-3600.0, 3600.0])
def test_it_recovers_from_a_jump_of_either_clock(jump):
    backlog = Backlog(0.25)
    assert not any(stream(backlog, 0, 0.001))
    assert not any(stream(backlog, 1, jump)[6:])
    assert not any(stream(backlog, 2, 0.001)[6:])


def test_two_stalls_of_the_same_length_are_not_a_wrong_clock():
    backlog = Backlog(0.25)
    assert backlog.is_late(1, 0.8)
    assert not backlog.is_late(1.01, 0.0)
    assert backlog.is_late(5, 0.8)


def test_a_steady_lag_under_the_limit_soon_counts_as_no_delay():
    backlog = Backlog(0.5)
    assert not any(stream(backlog, 0, 0.45, count=50))
    assert backlog.delay(0.45) == 0
    assert backlog.delay(0.75) == pytest.approx(0.3)


def stale(check, start, end, offset):
    return [
        check.is_stale(step / 10, 1e9 + step / 10 - offset, 1e9 + step / 10) for step in range(10 * start, 10 * end)
    ]


@pytest.mark.parametrize("offset", [-116, 10, 1e9 - 5])
def test_the_stamps_of_a_clock_that_was_never_right_are_ignored(offset):
    assert not any(stale(StampCheck(0.25), 0, 60, offset))


def test_old_stamps_on_a_clock_that_was_right_are_stale_until_it_is_clear_that_the_clock_has_changed():
    check = StampCheck(0.25)
    assert not any(stale(check, 0, 1, 0.1))
    assert all(stale(check, 11, 21, 10))
    assert not any(stale(check, 21, 22, 0.1))
    assert all(stale(check, 22, 52, 10))
    assert not any(stale(check, 53, 60, 10))


def test_a_message_that_was_stamped_once_and_is_repeated_is_not_stale():
    check = StampCheck(0.25)
    assert not any(check.is_stale(second, 1e9, 1e9 + second) for second in range(20))
