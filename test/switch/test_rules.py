import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from obedience_ros.errors import SettingError
from obedience_ros.switch.rules import BURST, TICK, ZERO, Switch
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.switch.state import State
from obedience_ros.switch.status import OVERTAKEN, UNQUOTED

AHEAD = (0.5, 0.0, 0.0, 0.0, 0.0, 0.0)


def make(state=None, **settings):
    return Switch(SwitchSettings(**settings), 0.0, state or State(), {"bumper": False})


def centred(**settings):
    switch = make(**settings)
    switch.command(0.0, ZERO)
    return switch


def zeros(switch, start, end):
    """The times at which zeros go out."""
    return [step * TICK for step in range(round(start / TICK), round(end / TICK)) if switch.tick(step * TICK)]


def test_silence_gives_a_burst_of_zeros_within_the_timeout_and_then_peace():
    switch = centred()
    assert switch.command(0.0, AHEAD) == AHEAD
    sent = zeros(switch, 0, 5)
    assert 0.2 < sent[0] < 0.25
    assert len(sent) == BURST


def test_a_stop_is_repeated_for_ever_and_remembers_its_first_cause():
    switch = make()
    switch.stop(0.0, "first")
    switch.press(0.0, "bumper", "a", True)
    assert len(zeros(switch, 0, 10)) == 400
    assert switch.latched.source == "first"


def test_every_blocker_is_named():
    switch = make(heartbeats=["radio", "tablet"])
    switch.press(0.0, "bumper", "a", True)
    switch.beat(0.0, "radio")
    assert switch.resume(0.1, 0.1) == ["bumper is held", "heartbeat tablet is missing"]


def test_a_lost_heartbeat_stops_within_its_timeout_and_its_return_does_not_resume():
    switch = make(heartbeats=["radio"])
    switch.beat(0.0, "radio")
    zeros(switch, 0, 0.45)
    assert switch.latched is None
    zeros(switch, 0.45, 0.5)
    switch.beat(0.5, "radio")
    assert switch.latched.source == "heartbeat radio"


def test_an_overdue_beat_stops_even_if_no_tick_came_between():
    switch = make(heartbeats=["radio"])
    switch.beat(3.0, "radio")
    assert switch.latched


def test_nothing_moves_before_the_first_heartbeat():
    switch = make(heartbeats=["radio"])
    switch.command(0.0, ZERO)
    assert switch.command(0.1, AHEAD) == ZERO


def hold_order(switch, start, end, period):
    """What goes out for an order that is sent with this period."""
    sent = []
    for step in range(round(start / TICK), round(end / TICK)):
        switch.tick(step * TICK)
        if step % round(period / TICK) == 0:
            sent.append(switch.command(step * TICK, AHEAD))
    return sent


def test_a_fast_sender_that_falls_silent_is_neutral_but_a_freeze_is_not():
    listening, frozen = make(), make()
    assert set(hold_order(listening, 0, 1, 0.05) + hold_order(frozen, 0, 1, 0.05)) == {ZERO}
    zeros(listening, 1, 2.3)
    frozen.tick(60.0)
    assert listening.command(2.3, AHEAD) == AHEAD
    assert frozen.command(60.0, AHEAD) == ZERO


@pytest.mark.parametrize("period", [0.5, 1, 2, 5, 9])
def test_the_gaps_of_a_slow_sender_are_not_neutral(period):
    switch = centred()
    assert hold_order(switch, 0, 0.1, period) == [AHEAD]
    switch.stop(0.1, "service")
    assert switch.resume(0.2, 0.2) == []
    assert set(hold_order(switch, 0.2, 60, period)) == {ZERO}
    zeros(switch, 60, 71)
    assert switch.command(71, AHEAD) == AHEAD


def test_quick_changes_do_not_make_a_slow_sender_fast():
    switch = make()
    for step in range(10):
        switch.command(step / 1000, (0.1 + step / 100, 0, 0, 0, 0, 0))
    zeros(switch, 0.025, 3)
    assert switch.command(3, AHEAD) == ZERO


def test_at_a_start_a_stick_that_is_slow_to_be_discovered_is_not_silent():
    early, late = make(), make()
    zeros(early, 0, 4)
    zeros(late, 0, 4.3)
    assert early.command(4, AHEAD) == ZERO
    assert late.command(4.3, AHEAD) == AHEAD


def test_neutral_during_the_stop_does_not_excuse_a_stick_pushed_before_the_resume():
    switch = make()
    switch.stop(0.0, "service")
    switch.command(0.0, ZERO)
    switch.command(0.1, AHEAD)
    assert switch.resume(0.1, 0.1) == []
    assert switch.command(0.2, AHEAD) == ZERO


def test_a_stick_that_rests_just_off_centre_does_not_creep_away_after_a_resume():
    switch, drift = make(), (0.01, 0.0, 0.0, 0.0, 0.0, 0.0)
    switch.stop(0.0, "service")
    switch.resume(0.1, 0.1)
    assert [switch.command(0.1, velocity) for velocity in (drift, drift, AHEAD, drift)] == [ZERO, ZERO, AHEAD, drift]


@pytest.mark.parametrize("sent", [0.1, 0.2, 0.9, math.nan, math.inf])
def test_a_resume_must_be_sent_after_the_last_stop_and_not_in_the_future(sent):
    switch = make()
    switch.stop(0.0, "first")
    switch.stop(0.2, "second")
    assert switch.resume(0.4, sent) == [OVERTAKEN]
    assert switch.resume(0.4, 0.3) == []


def test_a_resume_that_waited_through_a_freeze_is_refused_since_a_stop_may_be_waiting_too():
    switch = make()
    switch.stop(0.0, "service")
    assert switch.resume(30.0, 29.9) == [OVERTAKEN]
    switch.tick(30.0)
    assert switch.resume(30.1, 29.9) == [OVERTAKEN]
    assert switch.resume(30.2, 30.1) == []


def test_a_quoted_resume_that_was_refused_stays_refused():
    switch = make()
    switch.press(0.0, "bumper", "a", True)
    held = switch.issue_clock(0.1)
    assert switch.resume_at(0.1, held) == ["bumper is held"]
    switch.press(0.2, "bumper", "a", False)
    assert switch.resume_at(0.3, held) == [UNQUOTED]
    assert switch.resume_at(0.4, switch.issue_clock(0.3)) == []


def test_a_clock_that_is_ahead_or_from_an_earlier_boot_is_refused_when_the_clock_passes_it():
    before = make().issue_clock(3.0)
    switch = make()
    switch.stop(0.0, "service")
    ahead = switch.issue_clock(0.0) + 3
    for now in (step / 5 for step in range(30)):
        switch.tick(now)
        switch.issue_clock(now)
        assert switch.resume_at(now, before) == switch.resume_at(now, ahead) == [UNQUOTED]


def test_a_needless_resume_does_not_disturb_a_drive():
    switch = centred()
    switch.command(0.0, AHEAD)
    assert switch.resume(0.0, 0.0) == []
    assert not switch.tick(TICK)
    assert switch.command(0.1, AHEAD) == AHEAD


def test_hold_mux_never_falls_silent():
    assert len(zeros(make(hold_mux=True), 0, 10)) == 400


@given(st.tuples(*[st.floats(-1e6, 1e6)] * 6))
@example((0.25, 0.0, 0.25, 0.25, 0.0, 0.0))
def test_a_fast_command_changes_only_in_size(velocity):
    switch = centred(max_speed=0.25, max_turn=2, deadband=0)
    speed, turn, sideways, climb, roll, pitch = sent = switch.command(0.0, velocity)
    use = max(math.hypot(speed, sideways, climb) / 0.25, math.hypot(turn, roll, pitch) / 2)
    if sent != velocity:
        assert use == pytest.approx(1)
        scale = math.hypot(*sent) / math.hypot(*velocity)
        assert list(sent) == pytest.approx([scale * axis for axis in velocity], abs=1e-11)
    assert use <= 1 + 1e-9


def test_one_button_cannot_both_stop_and_resume():
    with pytest.raises(SettingError, match="must differ"):
        make(stop_button=2, resume_button=2)


def test_the_number_of_sources_is_limited():
    with pytest.raises(SettingError, match="e_stops must list at most 64"):
        make(e_stops=[f"stop_{number}" for number in range(65)])
