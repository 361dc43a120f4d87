import random
from dataclasses import replace

import pytest
from console_bench import ENGAGED, RELEASED, Bench

ZERO = (0, 0, False)


def test_the_stick_is_a_share_of_the_assistants_limits():
    bench = Bench()
    bench.push(ahead=0.5, left=-1, insist=True)
    bench.ask("order", ahead=-1)
    assert bench.orders == [(1.0, -3.0, True), (-0.5, 0, False)]


def test_a_joystick_is_not_fought_before_or_after_a_drive():
    bench = Bench()
    bench.hold(2, ahead=0, insist=True)
    bench.ask("leave")
    assert bench.orders == []
    bench.push()
    bench.hold(5, ahead=0)
    assert bench.orders[1:] == [ZERO] * 3


def test_silence_ends_an_order_that_is_never_repeated():
    bench = Bench()
    bench.push()
    bench.wait(0.45)
    assert bench.orders[0] == (2.0, 0, False)
    assert set(bench.orders[1:]) == {ZERO}


def test_time_spent_on_the_way_counts_against_an_order():
    bench = Bench()
    bench.push(age=0.32)
    assert bench.moving
    bench.wait(0.1)
    assert not bench.moving


@pytest.mark.parametrize("age", [0.41, 60, -5])
def test_an_order_that_is_late_or_from_the_future_moves_nothing(age):
    bench = Bench()
    bench.push(age=age)
    assert bench.orders == []
    assert "too slow" in bench.frame()["hint"]


def interrupt_by_stall(bench):
    bench.wait(0.5)


def interrupt_by_late_order(bench):
    bench.ask("order", ahead=1, age=1)


def interrupt_by_losing_focus(bench):
    bench.ask("leave")


def interrupt_by_another_pages_stop(bench):
    bench.ask("stop", "b")
    assert not bench.moving
    interrupt_by_e_stop(bench)


def interrupt_by_e_stop(bench):
    bench.status = ENGAGED
    bench.hold(0.1)
    bench.status = RELEASED


def interrupt_by_a_dead_switch(bench):
    bench.status = None
    bench.hold(1.1)
    bench.status = RELEASED


def interrupt_by_a_dead_assistant(bench):
    summary, bench.summary = bench.summary, None
    bench.hold(3.1)
    bench.summary = summary


@pytest.mark.parametrize("interrupt", [value for name, value in list(globals().items()) if "interrupt_by" in name])
def test_a_stick_held_through_an_interruption_must_be_let_go(interrupt):
    bench = Bench()
    bench.push()
    interrupt(bench)
    assert not bench.moving
    bench.orders.clear()
    bench.hold(3)
    assert set(bench.orders) <= {ZERO}
    assert bench.banner().startswith("Let go first")
    assert bench.frame()["halted"]
    bench.push()
    assert bench.moving


def test_a_page_that_arrives_with_its_stick_held_does_not_drive():
    bench = Bench()
    bench.hold(1)
    assert bench.orders == []


def test_no_page_drives_an_assistant_that_would_hold_a_dead_consoles_order():
    bench = Bench()
    bench.summary["holds_orders"] = True
    bench.wait(0.1)
    bench.push()
    assert bench.orders == []
    assert "order_heartbeat" in bench.frame()["hint"]


def test_one_page_drives_and_a_waiting_stick_does_not_inherit_the_lease():
    bench = Bench()
    bench.push("a")
    bench.push("b", ahead=-1)
    bench.ask("leave", "c")
    assert bench.orders == [(2.0, 0, False)]
    assert "Another page" in bench.frame("b")["hint"]
    bench.controller.leave("a", bench.now)
    bench.hold(2, "b", ahead=-1)
    assert set(bench.orders[1:]) == {ZERO}
    bench.push("b", ahead=-1)
    assert bench.moving


def test_an_idle_driver_gives_up_the_lease():
    bench = Bench()
    bench.push("a")
    bench.hold(1.6, "a", ahead=0)
    bench.push("b")
    assert bench.moving


@pytest.mark.parametrize("simulated", [False, True])
def test_only_the_simulator_offers_a_worse_hand_and_no_help(simulated):
    bench = Bench(simulated=simulated)
    bench.ask("help", on=False)
    bench.ask("restart")
    bench.push(tremor=0.5)
    bench.hold(1, tremor=0.5)
    assert bench.calls == [("set_parameter", "assistant", "shadow", True), ("trigger", "simulator/reset")] * simulated
    assert (len(set(bench.orders)) > 1) == simulated == ("simulator" in bench.frame()["nodes"])


def test_a_late_request_may_take_authority_back_but_not_give_it():
    bench = Bench(simulated=True)
    for do in ("grant", "steer", "help", "restart", "reset"):
        bench.ask(do, age=1, on=True)
    bench.ask("grant", age=1, on=False)
    assert bench.calls == [("set_parameter", "supervisor", "may_act_unasked", False)]


def test_a_simulated_delay_postpones_a_release_but_not_the_end_of_an_order():
    bench = Bench(simulated=True)
    bench.push(delay=1)
    bench.hold(0.9, delay=1)
    assert bench.orders == []
    bench.hold(0.5, ahead=0, delay=1)
    assert bench.moving
    bench.ask("leave")
    assert not bench.moving
    bench.push(delay=1)
    bench.hold(0.9, delay=1)
    assert not bench.moving


def test_whatever_happens_only_a_fresh_order_moves_a_released_robot():
    dice, bench, last_move = random.Random(0), Bench(), 0.0
    for _ in range(10_000):
        before, age = len(bench.orders), dice.choice([0, 0, 0, 0.3, 0.5])
        do = dice.choices(["order", "leave", "stop", "resume", "wait", "switch"], [60, 2, 1, 1, 20, 4])[0]
        if do == "wait":
            bench.wait(dice.choice([0.05, 0.05, 0.5]))
        elif do == "switch":
            bench.status = dice.choice([RELEASED, RELEASED, replace(ENGAGED, last_stop=bench.now), None])
        else:
            bench.ask(do, dice.choice("ab"), age, ahead=dice.choice([0, 1]))
        status = bench.state.status.get(bench.now)
        if any(map(any, bench.orders[before:])):
            assert do == "order"
            assert age < 0.4
            last_move = bench.now - age
        if bench.moving:
            assert not status.engaged
            assert not bench.controller.switch.stopping
            assert bench.now - last_move < 0.401
    assert sum(map(any, bench.orders)) > 100
