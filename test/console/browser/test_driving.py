"""Each way to drive, and each way in which an order must end."""

import os
import signal
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from console_rig import EMPTY_ROOM
from playwright.sync_api import Error, expect
from std_msgs.msg import Bool

NODES = EMPTY_ROOM


def test_the_keyboard_drives_and_insists(visit, probe, robot):
    page, insist = visit(), probe.listen(Bool, "insist", read=lambda held: held.data)
    robot.hold(page, "ArrowUp")
    assert robot.orders[-1] == pytest.approx((0.35, 0))
    expect(page.locator("#ordered")).to_contain_text("0.35 m/s")
    page.keyboard.down("Shift")
    expect(page.locator("#title")).to_have_text("You insist")
    expect(page.locator("#announcement")).to_contain_text("You insist")
    page.keyboard.up("ArrowUp")
    robot.halts()
    probe.wait(lambda: insist[-1] is False)


def test_a_slow_pace_outlives_a_reload_and_a_click_on_its_label_leaves_the_arrows_to_drive(visit, robot):
    page = visit()
    page.focus("#pace")
    for _ in range(8):
        page.keyboard.press("ArrowDown")
    expect(page.locator("#hint")).to_contain_text("The arrows now move this slider")
    page.keyboard.press("Escape")
    robot.hold(page, "ArrowUp")
    page.keyboard.up("ArrowUp")
    page.reload()
    robot.halts()
    expect(page.locator("#pace-value")).to_have_text("30%")
    page.click("label[for=pace]")
    robot.hold(page, "ArrowUp")
    assert robot.orders[-1] == pytest.approx((0.15, 0))
    expect(page.locator("#pace-value")).to_have_text("30%")


def test_the_robot_halts_when_the_page_is_killed(visit, browser, robot):
    robot.hold(visit(), "a")
    for process in browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]:
        if process["type"] == "renderer":
            with suppress(ProcessLookupError):
                os.kill(process["id"], signal.SIGKILL)
    robot.halts()


def test_the_robot_halts_when_the_page_freezes_and_stays_so_when_it_thaws(visit, robot):
    page = visit()
    debugger = page.context.new_cdp_session(page)
    debugger.send("Debugger.enable")
    robot.hold(page, "a")
    debugger.send("Debugger.pause")
    robot.halts()
    debugger.send("Debugger.disable")
    robot.stays_still()


def test_orders_that_queued_in_a_stall_are_not_played_out(visit, processes, probe, robot):
    page = visit()
    robot.hold(page, "a")
    processes["console"].send(signal.SIGSTOP)
    try:
        page.keyboard.down("w")
        expect(page.locator("#title")).to_have_text("No link")
        probe.wait(lambda: robot.velocity[-1] == (0, 0), "the robot to halt")
        since = len(robot.orders)
    finally:
        processes["console"].send(signal.SIGCONT)
    expect(page.locator("#title")).to_have_text("Let go first")
    robot.stays_still()
    assert not any(speed for speed, _ in robot.orders[since:])


def test_the_robot_halts_when_focus_is_lost_or_the_tab_is_closed(visit, robot):
    page = visit()
    robot.hold(page, "a")
    page.evaluate("dispatchEvent(new Event('blur'))")  # A headless page always has the focus.
    robot.halts()
    page.keyboard.down("a")  # The held key repeats.
    expect(page.locator("#title")).to_have_text("Let go first")
    robot.stays_still()
    robot.hold(page, "a")
    page.close()
    robot.halts()


def test_touch_drives_on_a_phone_on_its_side_with_the_pad_and_the_stop_in_view(visit, probe, robot):
    page = visit(844, 390, has_touch=True, is_mobile=True)
    screen = page.context.new_cdp_session(page)

    def touch(kind, *places):
        boxes = [(page.locator(name).bounding_box(), across) for name, across in places]
        points = [{"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2} for box, across in boxes]
        fingers = [{"id": finger, **point} for finger, point in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    expect(page.locator("#pad")).to_be_in_viewport(ratio=1)
    expect(page.locator("#keys")).to_be_hidden()
    robot.drive(
        page.locator("#title").inner_text, lambda: touch("touchStart", ("#pad", 0.1)), lambda: touch("touchEnd")
    )
    assert robot.orders[-1] == pytest.approx((0, 0.7))
    touch("touchStart", ("#pad", 0.1), ("#stop", 0.5))
    probe.wait(lambda: robot.status[-1]["engaged"])
    robot.halts()
    page.locator("#history").scroll_into_view_if_needed()
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)


def test_a_gamepad_drives_only_while_its_button_is_held(visit, probe, robot):
    page = visit(script="pad = {connected: true, axes: [0, 0], buttons: []}; navigator.getGamepads = () => [null, pad]")

    def hold(x, *buttons):
        state = {"axes": [x, 0], "buttons": [{"pressed": button in buttons} for button in range(6)]}
        page.evaluate("state => Object.assign(window.pad, state)", state)

    hold(1)
    robot.stays_still()
    robot.drive(page.locator("#title").inner_text, lambda: hold(1, 4), lambda: hold(0))
    assert robot.orders[-1] == pytest.approx((0, -0.7))
    hold(1, 4, 1)
    probe.wait(lambda: robot.status[-1]["engaged"])
    robot.halts()


def test_another_site_can_neither_frame_the_page_nor_open_its_link(visit, open_page, robot):
    page, console, requested = open_page("about:blank"), robot.address, []
    page.on("request", lambda request: requested.append(request.url))

    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"<!doctype html><iframe src='{console}' onload='document.title = 1'></iframe>".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/", wait_until="commit")
        expect(page).to_have_title("1")
        site.shutdown()
    # Playwright can wait for ever inside a frame that was refused. One that was not would have fetched its scripts.
    assert [url for url in requested if url.startswith(console)] == [console]
    connect = (
        "url => new Promise((onopen, onerror) => Object.assign(new WebSocket(url, 'obedience'), {onopen, onerror}))"
    )
    with pytest.raises(Error):
        page.evaluate(connect, console.replace("http", "ws") + "link")
    visit().evaluate(connect, console.replace("http", "ws") + "link")
