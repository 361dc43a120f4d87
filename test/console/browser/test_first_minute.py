"""What a newcomer meets in the simulator."""

import re

import pytest
from console_rig import CONSOLE, WATCH, assert_accessible, assert_nothing_covers_the_robot_or_is_cut_off, screens
from playwright.sync_api import expect

from obedience_ros.bringup import graph

FAST = {"radius": 0.2, "max_speed": 2.0, "max_turn": 2.0, "max_accel": 4.0, "max_turn_accel": 6.0}
NODES = [*graph.simulation(FAST, world="empty", beams=180), CONSOLE.having(simulated=True)]
COUNT_TONES = """
window.tones = 0;
window.pans = [];
window.StereoPannerNode = class extends StereoPannerNode {
    connect(target) { pans.push(this.pan.value); return super.connect(target) }
};
OscillatorNode.prototype.start = function () { tones++; AudioScheduledSourceNode.prototype.start.call(this) };
"""
WITHHOLD_SOUND = """
window.audioState = "suspended";
Object.defineProperty(AudioContext.prototype, "state", { get: () => audioState });
"""


def hold_until_halted(robot, page):
    """Reverse into the wall. The legend alone is not enough, since a steadied command also starts from nothing."""
    halted = "frame.halted && /rad.s\\s+Chosen\\s+nothing/.test(document.getElementById('legend').innerText)"
    robot.hold(page, "ArrowDown", until=lambda: page.evaluate(halted))
    page.evaluate("new Promise(requestAnimationFrame)")


def test_a_run_with_help_and_one_without_are_compared_and_start_over_resets_everything(visit, probe, robot):
    page = visit(1280, 720)
    expect(page.locator("#guide")).to_contain_text("This is a simulator. Drive to the green goal")
    expect(page.locator("#map")).to_be_visible()
    robot.hold_until(page, "ArrowUp", "#advice", "again without help")
    page.click("#again-without")
    expect(page.locator("#title")).to_have_text("Help is off")
    expect(page.locator("#arrival")).to_be_hidden()
    robot.hold_until(page, "ArrowDown", "#alert", "Contact. You hit an obstacle.")
    robot.hold_until(page, "ArrowUp", "#advice", "Now try")
    expect(page.locator("#run-rows tr").first).to_have_text(re.compile(r"Time[\d.]+ s[\d.]+ s"))
    assert page.locator("#run-rows tr").nth(1).locator("td").all_inner_texts() == ["0", "1"]
    for screen in screens(page):
        for part in ("#runs", "#again-without", "#pad", "#stop"):
            expect(page.locator(part), f"{part} on a {screen}").to_be_in_viewport(ratio=0.99)
        assert_nothing_covers_the_robot_or_is_cut_off(page, screen)
    assert_accessible(page)

    page.fill("#tremor", "0.5")
    page.get_by_role("button", name="Always").click()
    probe.wait(lambda: robot.summary[-1]["steering_mode"] == "always" and robot.summary[-1]["rounds"])
    page.click("#reset")
    expect(page.locator("#obedience")).to_have_text("no driving yet")
    expect(page.locator("#learnt")).to_contain_text("I still learn from how you drive")
    expect(page.locator("#score")).to_have_text("0 s 0 contacts")
    expect(page.locator("#tremor-value")).to_have_text("0%")
    expect(page.locator("#help")).not_to_be_checked()
    expect(page.get_by_role("button", name="Auto")).to_have_attribute("aria-pressed", "true")
    assert set(page.locator("#run-rows td").all_text_contents()) == {"–"}
    probe.wait(lambda: robot.summary[-1]["rounds"] == 0)
    robot.set("assistant", "shadow", False)


@pytest.mark.slow
def test_with_help_off_obedience_is_full_even_into_a_wall(visit, robot):
    page = visit()
    page.click("#reset")
    page.fill("#tremor", "0.5")
    page.click("#help")
    expect(page.locator("#help")).not_to_be_checked()
    robot.hold_until(page, "ArrowDown", "#title", "Contact")
    expect(page.locator("#obedience")).to_have_text("100% of recent driving")
    expect(page.locator("#learnt")).to_contain_text("Help is off, so I change nothing")
    robot.set("assistant", "shadow", False)


@pytest.mark.slow
def test_a_wall_on_the_left_is_shown_and_sounded_on_the_left(visit, robot):
    page = visit(script=WATCH + COUNT_TONES)
    page.get_by_role("button", name="Always").click()
    page.fill("#pace", "0.1")
    robot.hold(page, "a", until=lambda: page.evaluate("frame.run.pose[2]") > 0.35)
    page.keyboard.up("a")
    page.fill("#pace", "0.4")
    robot.hold_until(page, "w", "#obstruction", "on your left")
    assert set(page.evaluate("pans")) == {-1}


@pytest.mark.slow
def test_a_halt_against_the_order_sounds_a_tone_unless_muted(visit, robot):
    page = visit(script=WATCH + COUNT_TONES)
    for sound in ("true", "false"):
        expect(page.locator("#sound")).to_have_attribute("aria-checked", sound)
        page.click("#restart")
        expect(page.locator("#sound-note")).to_be_empty()
        hold_until_halted(robot, page)
        assert bool(page.evaluate("tones")) == (sound == "true")
        page.keyboard.up("ArrowDown")
        page.click("#sound")
        page.reload()


@pytest.mark.slow
def test_a_halt_that_began_before_sound_was_allowed_is_still_sounded(visit, robot):
    page = visit(script=WATCH + COUNT_TONES + WITHHOLD_SOUND)
    page.click("#restart")
    hold_until_halted(robot, page)
    assert not page.evaluate("tones")
    page.evaluate("audioState = 'running'")
    page.wait_for_function("() => tones > 0", timeout=10_000)
    page.keyboard.up("ArrowDown")
