"""Headless Chromium against the real nodes. They are started once, and each test gets a new page."""

import json
import os
import random
import re
import shutil
import signal
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from threading import Thread
from types import SimpleNamespace

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, String

from obedience_ros.bringup import graph
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.ros.probe import Probe
from obedience_ros.ros.qos import LATCHED

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not (CHROMIUM and find_spec("playwright")) and os.environ.get("CI") != "true":
    pytest.skip("this needs chromium on PATH, and pip install playwright", allow_module_level=True)

from playwright.sync_api import Error, expect, sync_playwright  # noqa: E402

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def processes():
    nodes = graph.simulation({"radius": 0.2, "max_accel": 3.0, "max_turn_accel": 6.0}, world="empty", rate=10, beams=90)
    console = NodeSpec("console", {"port": 0, "simulated": True, "link_timeout": 1.0})
    with Processes(*nodes, console, NodeSpec("supervisor", {"answer_timeout": 60})) as running:
        yield running
        print(*(f"--- {process.name}\n{process.output[-4000:]}" for process in running.started))


@pytest.fixture(scope="module")
def probe(processes):
    with Probe(processes.check) as spinning:
        yield spinning


@pytest.fixture(scope="module")
def heard(probe):
    def text(topic, qos=1000):
        return probe.listen(String, topic, qos, read=lambda message: json.loads(message.data))

    return SimpleNamespace(
        orders=probe.listen(Twist, "cmd_vel_teleop", read=motion),
        velocity=probe.listen(Odometry, "odom", read=lambda odometry: motion(odometry.twist.twist)),
        insist=probe.listen(Bool, "insist", read=lambda held: held.data),
        status=text("off_switch/status"),
        summary=text("assistant/summary", LATCHED),
        actions=text("actions"),
    )


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def visit(browser, processes, probe, heard):
    """Opens pages on a released robot at rest, and fails on any error in their scripts."""
    contexts, errors = [], []

    def open_page(width=900, height=560, script="", **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(script)
        page.goto(address(probe, processes["console"]))
        expect(page.locator("#stop")).to_have_attribute("data-state", "running")
        expect(page.locator("#banner")).to_have_attribute("data-tone", "calm")
        return page

    def stays_released():
        """The console repeats the last test's stop until it has seen it confirmed."""
        probe.call("off_switch/resume")
        since = len(heard.status)
        probe.wait(lambda: len(heard.status) > since + 3)
        return not heard.status[-1]["engaged"]

    probe.wait(stays_released, "a resume")
    probe.call("simulator/reset")
    probe.wait(lambda: heard.velocity and heard.velocity[-1] == (0, 0) and heard.summary and heard.status)
    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def drive(probe, heard):
    """Press until the robot moves: on a busy computer, the console may rightly refuse a press as late."""

    def until_moving(press, release):
        for _ in range(20):
            press()
            with suppress(TimeoutError):
                return probe.wait(lambda: any(heard.velocity[-1]) and any(heard.orders[-1]), timeout=3)
            release()
        pytest.fail("the robot never moved")

    until_moving.key = lambda page, key: until_moving(lambda: page.keyboard.down(key), lambda: page.keyboard.up(key))
    return until_moving


@pytest.fixture
def halts(probe, heard):
    """Wait for the console's own zero, and then for rest."""
    return lambda: probe.wait(lambda: heard.orders[-1] == heard.velocity[-1] == (0, 0), "the robot to halt")


@pytest.fixture
def stays_still(probe, heard):
    def watch():
        orders, odometry = len(heard.orders), len(heard.velocity)
        probe.wait(lambda: len(heard.velocity) > odometry + 6)
        assert not any(map(any, heard.orders[orders:] + heard.velocity[odometry:]))

    return watch


def motion(twist):
    return twist.linear.x, twist.angular.z


def address(probe, console):
    return probe.wait(lambda: re.search(r"open (http://\S+)", console.output), "the console's address")[1]


def tab_to(page, name):
    for _ in range(20):
        if page.evaluate("document.activeElement.id") == name:
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard cannot reach {name}")


def test_the_keyboard_drives_and_insists(visit, probe, heard, drive, halts):
    page = visit()
    drive.key(page, "ArrowUp")
    assert heard.orders[-1] == pytest.approx((0.35, 0))
    expect(page.locator("#ordered")).to_contain_text("0.35 m/s")
    page.keyboard.down("Shift")
    expect(page.locator("#title")).to_have_text("You insist")
    page.keyboard.up("ArrowUp")
    halts()
    probe.wait(lambda: heard.insist[-1] is False)


def test_stop_and_resume_by_keyboard_alone(visit, heard, drive, halts, stays_still):
    page, other = visit(), visit()
    drive.key(page, "a")
    other.keyboard.press("Space")
    expect(page.locator("#detail")).to_contain_text("By another page")
    expect(other.locator("#detail")).to_contain_text("By you")
    halts()
    other.close()
    for name in ("resume", "confirm"):
        tab_to(page, name)
        page.keyboard.press("Enter")
    expect(page.locator("#stop")).to_have_attribute("data-state", "running")
    stays_still()  # The key is still held.
    page.keyboard.up("a")
    drive.key(page, "a")


def test_neither_the_space_bar_nor_a_double_click_resumes(visit, heard, stays_still):
    page = visit()
    page.focus("#tremor")
    page.keyboard.press("Space")
    page.dblclick("#resume")
    since = len(heard.status)
    page.focus("#resume")
    page.keyboard.press("Space")
    expect(page.locator("#confirm")).to_be_hidden()
    page.click("#resume")
    page.focus("#confirm")
    page.keyboard.press("Space")
    stays_still()
    assert all(status["engaged"] for status in heard.status[since + 1 :] + heard.status[-1:])


def test_a_held_e_stop_is_named_and_blocks_the_resume(visit, probe):
    page = visit()
    probe.publish("e_stop", Bool(data=True))
    expect(page.locator("#detail")).to_contain_text("By e-stop /e_stop at")
    expect(page.locator("#blockers")).to_contain_text("/e_stop")
    probe.publish("e_stop", Bool(data=False))
    expect(page.locator("#blockers")).to_be_empty()


def test_the_robot_halts_when_the_page_is_killed(visit, browser, drive, halts):
    page = visit()
    drive.key(page, "a")
    for process in browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]:
        if process["type"] == "renderer":
            with suppress(ProcessLookupError):
                os.kill(process["id"], signal.SIGKILL)
    halts()


def test_the_robot_halts_when_the_page_freezes_and_stays_so_when_it_thaws(visit, drive, halts, stays_still):
    page = visit()
    debugger = page.context.new_cdp_session(page)
    debugger.send("Debugger.enable")
    drive.key(page, "a")
    debugger.send("Debugger.pause")
    halts()
    debugger.send("Debugger.disable")
    stays_still()


def test_orders_that_queued_in_a_stall_are_not_played_out(visit, processes, probe, heard, drive, stays_still):
    page = visit()
    drive.key(page, "a")
    processes["console"].send(signal.SIGSTOP)
    try:
        page.keyboard.down("w")
        expect(page.locator("#title")).to_have_text("No link")
        probe.wait(lambda: heard.velocity[-1] == (0, 0), "the robot to halt")
        since = len(heard.orders)
    finally:
        processes["console"].send(signal.SIGCONT)
    expect(page.locator("#banner")).to_have_attribute("data-tone", "calm")
    stays_still()
    assert not any(speed for speed, _ in heard.orders[since:])


def test_the_robot_halts_when_focus_is_lost_or_the_tab_is_closed(visit, drive, halts, stays_still):
    page = visit()
    drive.key(page, "a")
    page.evaluate("dispatchEvent(new Event('blur'))")  # A headless page always has the focus.
    halts()
    page.keyboard.down("a")  # The held key repeats.
    stays_still()
    drive.key(page, "d")
    page.close()
    halts()


@pytest.mark.parametrize(("name", "words"), [("off_switch", "No off switch"), ("console", "No link")])
def test_a_stop_that_cannot_get_through_is_not_shown_but_is_kept(visit, processes, name, words):
    page = visit()
    processes[name].send(signal.SIGSTOP)
    try:
        expect(page.locator("#title")).to_have_text(words)
        page.click("#stop")
        expect(page.locator("#detail")).to_contain_text("Use the hardware stop")
        expect(page.locator("#stop")).to_have_attribute("data-state", "unknown")
    finally:
        processes[name].send(signal.SIGCONT)
    expect(page.locator("#stop")).to_have_attribute("data-state", "stopped")


def test_touch_drives_on_a_phone_with_the_stop_in_view(visit, probe, heard, drive, halts):
    page = visit(360, 640, has_touch=True, is_mobile=True)
    screen = page.context.new_cdp_session(page)

    def touch(kind, *places):
        boxes = [(page.locator(name).bounding_box(), across) for name, across in places]
        points = [{"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2} for box, across in boxes]
        fingers = [{"id": finger, **point} for finger, point in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    drive(lambda: touch("touchStart", ("#pad", 0.1)), lambda: touch("touchEnd"))
    assert heard.orders[-1] == pytest.approx((0, 0.7))
    touch("touchStart", ("#pad", 0.1), ("#stop", 0.5))
    probe.wait(lambda: heard.status[-1]["engaged"])
    halts()
    page.locator("#history").scroll_into_view_if_needed()
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_gamepad_drives_only_while_its_button_is_held(visit, probe, heard, drive, halts, stays_still):
    page = visit(script="pad = {connected: true, axes: [0, 0], buttons: []}; navigator.getGamepads = () => [null, pad]")

    def hold(x, *buttons):
        state = {"axes": [x, 0], "buttons": [{"pressed": button in buttons} for button in range(6)]}
        page.evaluate("state => Object.assign(window.pad, state)", state)

    hold(1)
    stays_still()
    drive(lambda: hold(1, 4), lambda: (hold(0), stays_still()))
    assert heard.orders[-1] == pytest.approx((0, -0.7))
    hold(1, 4, 1)
    probe.wait(lambda: heard.status[-1]["engaged"])
    halts()


def test_the_simulator_shakes_the_hand_and_turns_the_help_off(visit, probe, heard, drive):
    page = visit()
    page.fill("#tremor", "0.5")
    drive.key(page, "a")
    probe.wait(lambda: len(set(heard.orders[-8:])) == 8, "a shaky order")
    page.keyboard.up("a")
    for on in (False, True):
        page.click("#help")
        expect(page.locator("#help")).to_have_attribute("aria-checked", str(on).lower())
        probe.wait(lambda on=on: heard.summary[-1]["shadow"] != on)


def test_proposals_are_shown_as_text_and_vetoed_or_allowed(visit, probe, heard):
    page, dice = visit(), random.Random(0)
    proposals = probe.listen(String, "proposals", read=lambda message: json.loads(message.data))
    probe.wait(lambda: probe.node.count_subscribers("proposals") == 2, "the console to listen")
    answers = ["#allow", "#veto"]
    for number in range(300):
        options = {f"{MARKUP} {name}": {"gain": dice.gauss(0, 1), MARKUP: dice.gauss(0, 1)} for name in "abcde"}
        order = max(options, key=lambda name: sum(options[name].values()) + dice.gauss(0, 0.7))
        actions, asked = len(heard.actions), len(proposals)
        probe.publish("orders", String(data=json.dumps({"id": number, "order": order, "options": options})))
        probe.wait(lambda actions=actions, asked=asked: heard.actions[actions:] or proposals[asked:])
        if proposals[asked:]:
            expect(page.locator("#question")).to_contain_text(
                f"“{order}”. May the robot do “{proposals[-1]['proposal']}”"
            )
            expect(page.locator("#why")).to_have_text(proposals[-1]["reason"])
            assert page.locator("img").count() == 0
            page.click(answer := answers.pop())
            action = probe.wait(lambda actions=actions: heard.actions[actions:])[0]
            assert action["action"] == (order if answer == "#veto" else proposals[-1]["proposal"])
            assert "no answer" not in action["reason"].lower()
            expect(page.locator("#proposal")).to_be_hidden()
        if not answers:
            break
    assert answers == []


def test_another_site_can_neither_frame_the_page_nor_open_its_link(visit, processes, probe):
    page, console = visit(), address(probe, processes["console"])

    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"<!doctype html><iframe src='{console}'></iframe>".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
    assert page.frames[1].locator("#stop").count() == 0
    connect = (
        "url => new Promise((onopen, onerror) => Object.assign(new WebSocket(url, 'obedience'), {onopen, onerror}))"
    )
    with pytest.raises(Error):
        page.evaluate(connect, console.replace("http", "ws") + "link")
    page.goto(console)
    page.evaluate(connect, console.replace("http", "ws") + "link")


def test_a_page_asks_for_the_token_which_no_address_cookie_or_log_holds(visit, processes, probe, tmp_path):
    (tmp_path / "token").write_text(token := "0123456789abcdef+/==")
    page = visit()
    locked = NodeSpec("console", {"port": 0, "token_file": str(tmp_path / "token")}, namespace="locked")
    console = processes.run("locked", locked.command())
    page.on("request", lambda request, urls=(urls := []): urls.append(request.url))
    page.goto(address(probe, console))
    for attempt, title in (("(wrong) é", "Locked"), (token, "No off switch")):
        with page.expect_response(lambda response: response.request.resource_type == "fetch"):
            page.fill("#token", attempt)
            page.keyboard.press("Enter")
        expect(page.locator("#title")).to_have_text(title)
    assert console.stop() == 0
    assert token[:16] not in str([urls, page.url, page.context.cookies(), console.output])
