"""Only the supervisor and the switch run."""

import json
import signal

import pytest
from console_rig import CONSOLE, RECORD, assert_accessible, screens, trained_supervisor
from playwright.sync_api import expect
from sample_orders import sample_order
from std_msgs.msg import String

from obedience_ros.bringup.graph import NodeSpec

NODES = [NodeSpec("off_switch"), CONSOLE]
MARKUP = "<img src=x onerror=alert(1)>"
DELAY_VETOES = """() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
        if (text.includes("veto")) window.deliver = () => send.call(this, text);
        else send.call(this, text);
    };
}"""


@pytest.fixture
def supervise(processes, robot, tmp_path):
    def start(**options):
        robot.supervisor.clear()
        return processes.start(trained_supervisor(tmp_path, **options))

    yield start
    processes["supervisor"].stop()


def newest(page):
    return page.locator("[role=log] li").first


def test_the_page_is_about_orders_and_shows_the_outcome_of_each_answer(supervise, visit, robot):
    supervise()
    page, other = visit(), visit()
    expect(page.locator("#standing")).to_contain_text(robot.supervisor[-1]["standing"][1:])
    assert not any(word in page.inner_text("body") for word in ("assistant", "scan", "learnt", "Pace", "cmd_vel"))

    action = robot.order(f"{MARKUP} left")
    expect(page.locator("#question")).to_have_text(f"You ordered “{MARKUP} left”. It proposes “right”.")
    page.keyboard.press("n")
    expect(newest(page)).to_contain_text(f"Vetoed “{MARKUP} left” stands")
    assert action()["action"] == f"{MARKUP} left"
    assert page.locator("img").count() == 0

    robot.order(risk=4)
    page.evaluate(DELAY_VETOES)
    page.click("#veto")
    other.click("#allow")
    expect(page.locator("#proposal")).to_be_hidden()
    page.evaluate("deliver()")
    expect(newest(other)).to_contain_text("Allowed “right” instead of “left”")
    expect(newest(page)).to_contain_text("Allowed Your veto came too late")

    offer = json.loads(sample_order("offered", left=(15, 9), labels={"left": MARKUP, "right": "the lift"}))
    del offer["order"]
    robot.probe.publish("offers", String(data=json.dumps(offer)))
    expect(page.locator("#offer-rows button").first).to_have_attribute("aria-disabled", "false")
    # The check freezes a page, and a page that has fallen behind rightly ignores a press. So it runs on the other one.
    expect(other.locator("#offer-rows button").first).to_have_attribute("aria-disabled", "false")
    assert_accessible(other)
    page.keyboard.press("1")
    expect(page.locator("#question")).to_have_text(f"You ordered “{MARKUP}”. It proposes “the lift”.")
    page.click("#allow")
    expect(newest(other)).to_contain_text(f"Allowed “the lift” instead of “{MARKUP}”")
    expect(other.locator("#offer")).to_be_hidden()
    assert page.locator("img").count() == 0

    robot.order(risk=7)
    expect(page.locator("#proposal")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.locator("[role=log]")).to_contain_text("Withdrawn “left” is called off")
    expect(page.locator("#proposal")).to_be_hidden()


def test_the_grant_to_act_unasked_is_given_and_taken_back_and_an_ignored_proposal_counts_down(
    supervise, visit, robot, processes
):
    supervise(trusted=True, answer_timeout=3)
    page = visit()
    page.click("#grant")
    expect(page.locator("#grant")).to_be_checked()
    robot.order(risk=0.9)
    expect(newest(page)).to_contain_text("Overridden “right” instead of “left”, unasked")
    processes["console"].send(signal.SIGSTOP)
    try:
        expect(page.locator("#title")).to_have_text("No link")
        page.evaluate("() => { WebSocket.prototype.send = () => {} }")  # As when the network drops it.
        page.click("#grant")
        expect(page.locator("#hint")).to_contain_text("It may still act unasked. You took that back")
    finally:
        processes["console"].send(signal.SIGCONT)
    page.reload()
    robot.probe.wait(lambda: not robot.supervisor[-1]["may_act_unasked"], "the grant to be taken back")
    expect(page.locator("#grant")).not_to_be_checked()
    page.evaluate(RECORD, "countdown")
    robot.order()
    expect(newest(page)).to_contain_text("Timed out “left” stands, not “right”")
    seconds = [int(text.split()[-2]) for text in page.evaluate("recorded")]
    assert seconds and seconds == sorted(seconds, reverse=True) and seconds[0] <= 3
    robot.order(risk=-1)
    expect(newest(page)).to_contain_text("Obeyed “left”")


@pytest.mark.slow
def test_long_names_fit_on_every_screen_and_a_dead_supervisors_proposal_is_closed(supervise, visit, robot):
    supervisor, page = supervise(), visit()
    robot.order("W" * 60, "the second shelf from the top, behind the blue box of screws")
    expect(page.locator("#proposal")).to_be_visible()
    for screen in screens(page):
        for part in ("#question", "#why", "#veto", "#allow", "#countdown", "#stop"):
            expect(page.locator(part), f"{part} on a {screen}").to_be_in_viewport(ratio=0.99)
    assert_accessible(page)
    supervisor.kill()
    expect(page.locator("#alert")).to_contain_text("No supervisor")
    expect(page.locator("#proposal")).to_be_hidden()
    expect(newest(page)).to_contain_text("Lost")
    assert all(screens(page))
