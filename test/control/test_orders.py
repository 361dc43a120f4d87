import math

import numpy as np
import pytest
from scan_shapes import BOX, odometry, scan, wall

from obedience_ros.control.orders import TICK, InputSettings, OrderCache
from obedience_ros.control.outcome import answer, halt
from obedience_ros.errors import InputError
from obedience_ros.teleop import Assistant, Cause, Mode
from obedience_ros.teleop.base.kinematics import STILL, Motion
from obedience_ros.teleop.sensing.situation import Layer

OPEN, AHEAD = scan([math.inf] * 90), Motion(0.3)


class Wired:
    """An order cache in front of an assistant, joined as a node joins them."""

    def __init__(self, block_reason=lambda order: "", **settings):
        self.assistant, self.cache = (
            Assistant(footprint=BOX),
            OrderCache(STILL, InputSettings(**settings), block_reason),
        )
        self.sensors, self.heartbeat, self.insist = self.assistant.sensors, self.cache.heartbeat, self.cache.insist

    def order(self, *arguments, **keywords):
        return self._answer(self.cache.order(*arguments, **keywords))

    def tick(self, time):
        return self._answer(self.cache.tick(time))

    def veto(self, reason):
        halt(self.assistant, self.cache, reason)

    def _answer(self, request):
        decision = request and answer(self.assistant, request, self.cache.settings.shadow)
        if decision and decision.teaches:
            self.assistant.reflect()
        return decision


def drive(inputs, orders, until, *, view=OPEN, beat_until=-1):
    """Outputs by time, with ticks as the node's timer gives them."""
    outputs, due = {}, math.inf
    for time in np.arange(round(until * 100)) / 100:
        if round(time * 100) % 5 == 0:
            inputs.assistant.receive(time, "scan", view)
        if time < beat_until:
            inputs.heartbeat(time)
        if decision := inputs.order(time, orders[time]) if time in orders else time >= due and inputs.tick(time):
            outputs[time], due = decision.output, time + TICK - 1e-9
    return outputs


@pytest.mark.parametrize("timeout", [0.1, 0.25, 0.5, 0.8])
def test_an_order_ends_in_one_zero_within_its_timeout(timeout):
    *moving, (ended, last) = drive(Wired(order_timeout=timeout), {0.0: AHEAD}, 1.2).items()
    assert last == STILL and timeout - TICK - 1e-6 <= ended <= timeout + 1e-6
    assert all(output == AHEAD for _, output in moving)


def test_an_order_that_was_held_up_has_that_much_less_time():
    inputs = Wired()
    inputs.order(0.0, AHEAD, age=0.4)
    assert inputs.tick(0.1).request.dropped


def test_a_keyboards_gap_is_driven_and_learnt_as_the_held_key_that_it_is():
    repeats = {round(0.66 + 0.03 * count, 2): AHEAD for count in range(45)}
    keyboard, stick = Wired(order_timeout=0.8), Wired()
    assert set(drive(keyboard, {0.0: AHEAD, **repeats}, 2).values()) == {AHEAD}
    drive(stick, {round(0.05 * count, 2): AHEAD for count in range(40)}, 2)
    assert keyboard.assistant.summary().weights == pytest.approx(stick.assistant.summary().weights, rel=0.05, abs=0.05)


def test_a_minute_of_one_order_or_of_zeros_teaches_no_more_than_ten_seconds_at_any_rate():
    learnt = set()
    for seconds, step in ((10, 20), (10, 1), (60, 5)):
        for order in (AHEAD, STILL):
            inputs = Wired()
            drive(inputs, {count / 100: order for count in range(0, seconds * 100, step)}, seconds)
            learnt.add((order, inputs.assistant.summary().rounds))
            assert not inputs.assistant.summary().steering
    assert len(learnt) == 2


def test_a_heartbeat_holds_an_order_and_its_return_does_not_revive_one():
    inputs = Wired()
    outputs = drive(inputs, {0.0: AHEAD}, 4, beat_until=3)
    assert 3.4 < max(outputs) < 3.6 and list(outputs.values()).count(STILL) == 1
    inputs.heartbeat(4)
    assert inputs.tick(4) is None


@pytest.mark.parametrize("shadow", [False, True])
def test_an_order_that_is_not_finite_ends_the_last_one(shadow):
    outputs = drive(Wired(shadow=shadow), {0.0: AHEAD, 0.1: Motion(0.3, math.nan)}, 1, beat_until=1)
    assert max(outputs) == 0.1 and outputs[0.1] == STILL


def test_a_hindrance_hears_orders_and_held_ones_but_never_a_mere_repeat():
    heard = []
    inputs = Wired(lambda order: heard.append(order) or "stopped", shadow=True)
    assert set(drive(inputs, {0.0: AHEAD}, 1).values()) == {STILL}
    assert heard == [AHEAD]
    inputs.order(1.0, AHEAD)
    inputs.heartbeat(1.0)
    step = inputs.tick(1.1).step
    assert (step.reason, step.cause) == ("stopped", Cause.BLOCKED)
    assert heard == [AHEAD] * 3


@pytest.mark.parametrize("shadow", [False, True])
def test_a_stop_halts_the_order_in_hand_and_is_a_veto_unless_nothing_was_changed(shadow, monkeypatch):
    inputs, vetoes = Wired(shadow=shadow), []
    monkeypatch.setattr(inputs.assistant, "veto", lambda: vetoes.append(1))
    drive(inputs, {0.0: AHEAD}, 0.1)
    inputs.veto("stopped")
    assert inputs.tick(0.1).output == STILL
    assert len(vetoes) == (not shadow)


def test_insist_lapses_and_each_source_releases_only_its_own():
    inputs = Wired()
    inputs.insist(0.0, True)
    inputs.insist(0.1, False, "joy")
    for time, mode in ((0.49, Mode.INSISTING), (0.51, Mode.BRAKING)):
        inputs.assistant.receive(time, "scan", scan(wall(0.27)))
        assert inputs.order(time, AHEAD).step.mode is mode


def test_odometry_is_moved_on_until_it_is_stale_and_bad_odometry_is_refused():
    inputs = Wired()
    inputs.sensors.receive(0.0, "odom", odometry(0.5, x=1.0, yaw=math.pi / 2))
    for bad in (odometry(math.nan), odometry(1e30), odometry(x=math.inf)):
        with pytest.raises(InputError, match="odometry"):
            inputs.sensors.receive(0.1, "odom", bad)
    assert inputs.sensors.pose(0.2) == pytest.approx((1.0, 0.1, math.pi / 2))
    assert inputs.sensors.velocity(0.6) is inputs.sensors.pose(0.6) is None


@pytest.mark.parametrize("order", [AHEAD, Motion(-0.2), Motion(0, 0.5), Motion(0, 0, 0.2)])
def test_a_scan_that_is_all_too_close_blocks_every_way(order):
    outputs = drive(Wired(), {0.0: order}, 0.3, view=scan([-math.inf] * 360))
    assert set(outputs.values()) == {STILL}


def test_a_lidar_that_is_uncovered_frees_the_robot_at_once():
    inputs = Wired()
    for time, reading in ((0.0, -math.inf), (0.1, math.inf)):
        inputs.assistant.receive(time, "scan", scan([reading] * 360, range_min=0.5))
        assert inputs.order(time, AHEAD).step.obeyed == (reading > 0)


def test_a_post_that_has_left_the_view_is_remembered_through_a_pause_in_the_orders():
    inputs, ahead = Wired(), {"angle_min": -0.5, "angle_increment": 0.5}
    inputs.sensors.receive(0.0, "odom", odometry())
    inputs.assistant.receive(0.0, "scan", scan([math.inf, math.inf, 0.47], **ahead))
    for tick in range(1, 40):
        inputs.sensors.receive(tick / 10, "odom", odometry(x=min(tick, 10) * 0.024))
        inputs.assistant.receive(tick / 10, "scan", scan([math.inf] * 3, **ahead))
    assert not inputs.order(3.9, Motion(0, 1.0)).step.obeyed


def test_shadow_mode_passes_orders_on_and_still_drops_dead_ones():
    *moving, last = drive(Wired(shadow=True), {0.0: Motion(0.9)}, 1, view=scan(wall(0.27))).values()
    assert set(moving) == {Motion(0.9)} and last == STILL


def test_a_press_latches_insist_until_it_runs_out_or_a_second_press_or_a_stop():
    inputs = Wired(insist_latch=3.0)

    def press(time):
        inputs.insist(time, True)
        inputs.insist(time + 0.1, False)

    press(0.0)
    requests = [inputs.cache.order(time, AHEAD) for time in (2.9, 3.1)]
    assert [(one.insist, one.latched) for one in requests] == [(True, True), (False, False)]
    press(4.0)
    press(5.0)
    assert not inputs.order(5.2, AHEAD).request.insist
    press(6.0)
    inputs.veto("stopped")
    assert not inputs.order(6.2, AHEAD).request.insist


@pytest.mark.parametrize("latched", [False, True])
def test_only_a_held_insist_goes_over_a_drop(latched, monkeypatch):
    helper, edge = Assistant(footprint=BOX), 0.27 + 1j * np.linspace(-1, 1, 81)
    situation, drops = helper.perception.situation, Layer(edge, helper.footprint.gap(edge), helper.footprint)
    monkeypatch.setattr(helper.perception, "situation", lambda *args: situation(*args)._replace(drops=drops))
    for time in np.arange(0, 4, 0.1).tolist():
        helper.receive(time, "odom", odometry())
        helper.receive(time, "scan", OPEN)
        step = helper.decide(time, AHEAD, True, latched)
    assert (step.command[0] > 0.1) != latched
