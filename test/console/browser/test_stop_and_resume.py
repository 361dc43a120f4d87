"""Stops and resumes, and the truth about them while nodes freeze, die and restart."""

import signal
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from console_rig import (
    CONSOLE,
    EMPTY_ROOM,
    address,
    assert_accessible,
    assert_nothing_covers_the_robot_or_is_cut_off,
    screens,
)
from geometry_msgs.msg import Twist
from playwright.sync_api import expect
from rclpy.duration import Duration
from std_msgs.msg import Bool

NODES = EMPTY_ROOM
SLOW_LINK = """
window.stops = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
    stops += JSON.parse(text).do === "stop";
    setTimeout(() => send.call(this, text), 300);
};
"""


@contextmanager
def frozen(process):
    process.send(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send(signal.SIGCONT)


def tab_to(page, name):
    for _ in range(30):
        if page.evaluate("document.activeElement.id") == name:
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard cannot reach {name}")


def test_a_key_held_through_a_stop_and_a_resume_by_keyboard_must_be_let_go(visit, robot):
    page = visit()
    robot.hold(page, "a")
    page.keyboard.press("Space")
    expect(page.locator("#alert")).to_contain_text("Stopped. By you")
    robot.halts()
    for name in ("resume", "confirm"):
        tab_to(page, name)
        page.keyboard.press("Enter")
    expect(page.locator("#announcement")).to_contain_text("Let go first")
    robot.stays_still()
    robot.hold(page, "a")


def test_a_slow_link_fills_with_no_copies_of_a_stop_that_would_overtake_the_resume(visit):
    page = visit(script=SLOW_LINK)
    page.keyboard.press("Space")
    page.wait_for_function("() => localStorage.stop === 'false'")
    assert page.evaluate("stops") == 1


def test_neither_the_space_bar_nor_a_double_click_resumes_and_a_reload_blames_nobody_else(visit, robot):
    page = visit()
    page.focus("#tremor")
    page.keyboard.press("Space")
    page.dblclick("#resume")
    since = len(robot.status)
    page.focus("#resume")
    page.keyboard.press("Space")
    expect(page.locator("#confirm")).to_be_hidden()
    page.click("#resume")
    page.focus("#confirm")
    page.keyboard.press("Space")
    robot.stays_still()
    assert all(status["engaged"] for status in robot.status[since + 1 :] + robot.status[-1:])
    page.reload()
    expect(page.locator("#detail")).to_contain_text("By this console at")


def test_a_held_e_stop_is_named_and_blocks_the_resume(visit, probe):
    page, button = visit(), probe.publisher(Bool, "e_stop", listeners=2)
    button.publish(Bool(data=True))
    expect(page.locator("#detail")).to_contain_text("By e-stop /e_stop at")
    expect(page.locator("#blockers")).to_contain_text("/e_stop")
    button.publish(Bool(data=False))
    # Each of the switch's subscriptions hears the press, and one that lagged would stop the next test's robot.
    assert button.wait_for_all_acked(Duration(seconds=60))
    expect(page.locator("#blockers")).to_be_empty()


def test_a_stop_is_not_called_confirmed_while_a_rival_can_drive_or_the_robot_moves(visit, probe):
    page, rival = visit(), probe.stream("cmd_vel", Twist())
    rival.message.angular.z = 1.0
    page.click("#stop")
    expect(page.locator("#alert")).to_contain_text("Stop not confirmed")
    expect(page.locator("#blockers")).to_contain_text("/probe")
    expect(page.locator("#blockers")).to_contain_text("still moving")
    expect(page.locator("#stop-detail")).to_have_text("not confirmed")
    for screen in screens(page):
        assert_nothing_covers_the_robot_or_is_cut_off(page, screen)
    rival.message = None
    probe.node.destroy_publisher(rival.publisher)
    expect(page.locator("#stop-detail")).to_have_text("confirmed")


def test_a_resume_that_waited_at_a_frozen_switch_does_not_clear_a_later_stop(visit, processes, probe, robot):
    page = visit()
    page.click("#stop")
    page.click("#resume")
    with frozen(processes["off_switch"]):
        page.evaluate("document.getElementById('confirm').click()")  # Before the page can notice the silence.
        expect(page.locator("#title")).to_have_text("No off switch")
        page.click("#stop")
        expect(page.locator("#detail")).to_contain_text("Use the hardware stop")
        expect(page.locator("#stop")).to_have_attribute("data-state", "unknown")
        since = len(robot.status)
    expect(page.locator("#stop")).to_have_attribute("data-state", "stopped")
    robot.stays_still()
    assert all(status["engaged"] for status in robot.status[since:])


@pytest.mark.slow
def test_a_stop_with_no_link_outlives_a_reload_and_a_restart_of_the_console(visit, processes, robot):
    page, other, url = visit(), visit(), robot.address
    processes["console"].kill()
    expect(page.locator("#title")).to_have_text("No link")
    page.click("#stop")
    expect(page.locator("#detail")).to_contain_text("Your stop has not got through")
    page.goto("about:blank")
    processes.start(CONSOLE.having(simulated=True, port=urlsplit(url).port))
    expect(other.locator("#title")).to_have_text("Ready")
    page.goto(url)
    expect(page.locator("#detail")).to_contain_text("By you")
    assert robot.status[-1]["engaged"]


@pytest.mark.slow
def test_a_wrong_token_is_called_wrong_and_the_right_one_is_in_no_address_cookie_or_log(
    open_page, processes, probe, tmp_path
):
    (tmp_path / "token").write_text(token := "0123456789abcdef+/==")
    locked = replace(CONSOLE, namespace="locked").having(token_file=str(tmp_path / "token"))
    console = processes.run("locked", locked.command())
    page = open_page(address(probe, console))
    page.on("request", lambda request, urls=(urls := []): urls.append(request.url))
    for wrong in (token.upper(), "(a wrong) é", "x" * 7000):
        page.reload()
        page.fill("#token", wrong)
        page.press("#token", "Space")
        page.press("#token", "Enter")
        expect(page.locator("#login-error")).to_have_text("That token is wrong.")
        expect(page.locator("#detail")).not_to_contain_text("Your stop")
    assert_accessible(page)
    page.fill("#token", f" {token} ")
    page.press("#token", "Enter")
    expect(page.locator("#stop-detail")).to_have_text("no off switch")
    page.reload()
    expect(page.locator("#stop-detail")).to_have_text("no off switch")
    assert console.stop() == 0
    assert token[:16] not in str([urls, page.url, page.context.cookies(), console.output])


@pytest.mark.slow
def test_a_simulator_that_dies_while_the_robot_is_idle_is_missed(visit, processes):
    page = visit()
    processes["simulator"].kill()
    expect(page.locator("#alert")).to_contain_text("No simulator")
    expect(page.locator("#problem")).to_contain_text("Not trusting /scan")
    processes.start(next(node for node in NODES if node.name == "simulator"))
    expect(page.locator("#title")).to_have_text("Ready")
