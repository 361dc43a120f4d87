from dataclasses import replace
from itertools import permutations

import pytest
from console_bench import ENGAGED, RELEASED, STOP, Bench

from obedience_ros.console.state import RobotState
from obedience_ros.switch.state import Stop


def stopped(**changes):
    bench = Bench()
    bench.status = replace(ENGAGED, **changes)
    bench.wait(0.1)
    return bench


def test_a_stop_is_shown_only_once_reported_and_is_repeated_until_then():
    bench = Bench()
    bench.ask("stop", age=60)
    assert bench.frame()["switch"] == "stopping"
    bench.push()
    bench.status = None
    bench.wait(1.2)
    assert bench.frame()["switch"] == "absent"
    assert bench.calls == [STOP] * 3
    assert bench.orders == []
    bench.status = ENGAGED
    bench.wait(2)
    assert len(bench.calls) == 3
    assert [bench.banner(page) for page in "ab"] == ["Stopped: By you.", "Stopped: By this console."]


def test_a_stop_by_someone_else_is_not_claimed():
    bench = Bench()
    bench.ask("stop")
    for status in (ENGAGED, RELEASED, ENGAGED):
        bench.status = status
        bench.wait(0.1)
    bench.ask("stop")
    assert bench.banner() == "Stopped: By a call to off_switch/stop."


def test_a_stop_names_its_source_and_what_blocks_a_resume():
    bench = stopped(stop=Stop("e-stop /bumper", 86400.0 * 400), blockers=["/bumper is held"])
    assert bench.banner().startswith("Stopped: By e-stop /bumper on 1971-02-0")
    assert bench.frame()["blockers"] == "/bumper is held."


@pytest.mark.parametrize(
    ("doubt", "words"),
    [({"rivals": ["/pad can drive"]}, "/pad"), ({"motion": "moving"}, "moving"), ({"motion": "unknown"}, "silent")],
)
def test_a_stop_that_may_not_be_halting_the_robot_is_not_called_confirmed(doubt, words):
    bench = stopped(**doubt)
    assert bench.frame()["switch"] == "unconfirmed"
    assert bench.banner().startswith("Stop not confirmed: Use the hardware stop")
    assert words in bench.frame()["blockers"]


def test_braking_is_neither_confirmed_nor_at_first_alarming():
    bench = stopped(motion="moving", last_stop=100.0)
    assert (bench.frame()["switch"], bench.frame()["headline"]["title"]) == ("unconfirmed", "Stopping")
    bench.wait(1.5)
    assert bench.banner().startswith("Stop not confirmed: Use the hardware stop")


def test_a_switch_is_absent_once_it_has_been_silent_or_has_had_time_to_be_found():
    bench = stopped()
    bench.status = None
    bench.wait(1.1)
    assert bench.banner().startswith("No off switch")
    bench.state = bench.controller.state = RobotState(bench.now)
    bench.wait(5)
    assert bench.banner().startswith("Connecting")
    bench.wait(6)
    assert bench.banner().startswith("No off switch")


@pytest.mark.parametrize("order", permutations(["status", "summary", "run"]))
def test_a_restarted_console_raises_no_alarm_while_it_finds_the_nodes_in_any_order(order):
    bench = Bench(simulated=True)
    reports = {name: vars(bench).pop(name) for name in order}
    vars(bench).update(dict.fromkeys(order))
    bench.state = bench.controller.state = RobotState(bench.now)
    for name, report in reports.items():
        bench.wait(2)
        assert bench.banner().startswith("Connecting")
        setattr(bench, name, report)
    bench.wait(0.1)
    assert bench.banner().startswith("Ready")


def test_a_fresh_resume_quotes_the_clock_that_was_seen_and_is_given_up_aloud():
    bench = stopped()
    bench.ask("resume", age=1, clock=99)
    assert bench.calls == []
    assert "came too late" in bench.frame()["blockers"]
    bench.ask("resume", clock=99)
    bench.wait(2.1)
    assert set(bench.calls) == {("resume", 99)}
    assert "got no answer" in bench.frame()["blockers"]
    bench.calls.clear()
    bench.wait(1)
    assert bench.calls == []


def test_a_stop_ends_a_resume_and_is_repeated_though_an_earlier_stop_is_reported():
    bench = stopped()
    bench.ask("resume", clock=99)
    bench.calls.clear()
    bench.ask("stop", "b")
    bench.ask("resume", clock=99)
    bench.wait(0.6)
    assert bench.calls == [STOP] * 2
    assert "a stop was still on its way" in bench.frame()["blockers"]
    bench.status = replace(ENGAGED, last_stop=bench.now)
    bench.wait(0.1)
    bench.ask("resume", clock=99)
    assert bench.calls == [STOP] * 2
    assert "came after" in bench.frame()["blockers"]
