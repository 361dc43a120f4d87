"""The graph of `obedience drive --arm`."""

import json

import numpy as np
import pytest
from console_rig import CONSOLE, assert_accessible, screens
from playwright.sync_api import expect
from std_msgs.msg import Bool

from obedience_ros.bringup.arm_simulation import arm_simulation
from obedience_ros.reach.poses import twists_to

reacher, switch, simulator = arm_simulation(seed=3)
NODES = [reacher.having(steering="always"), switch, simulator, CONSOLE.having(simulated=True)]
KEYS = {
    0: ("forwards and sideways", "ArrowUp", "ArrowDown"),
    1: ("forwards and sideways", "ArrowLeft", "ArrowRight"),
    2: ("height and turn", "ArrowUp", "ArrowDown"),
    3: ("pitch and roll", "ArrowLeft", "ArrowRight"),
    4: ("pitch and roll", "ArrowDown", "ArrowUp"),
    5: ("height and turn", "ArrowLeft", "ArrowRight"),
}
"""For each axis: its mode, and the keys for more and for less."""


class Person:
    """Works one axis at a time with the keys, watching the simulator's state."""

    def __init__(self, page, robot):
        self.page, self.robot, self.runs = page, robot, robot.listen("arm_simulator/state")
        robot.probe.wait(lambda: self.runs, "the simulator")

    @property
    def run(self):
        return self.runs[-1]

    def left(self, axis):
        return twists_to(np.array([self.run["target"]]), np.array(self.run["tool"]))[axis, 0]

    def choose(self, mode):
        name = self.page.locator("#arm-mode-name")
        while (shown := name.inner_text()) != mode:
            self.page.keyboard.press("m")
            expect(name).not_to_have_text(shown)

    def work(self, axis, short_by=0.0):
        """Push until that much is left on this axis: quickly while it is far, and slowly for the rest."""
        mode, more, less = KEYS[axis]
        tolerance = 0.012 if axis < 3 else 0.08
        while abs(miss := self.left(axis) - short_by) > tolerance:
            far = abs(miss) > 7 * tolerance
            self.choose(mode)
            self.page.locator("#pace").evaluate("(slider, pace) => slider.value = pace", 1 if far else 0.25)
            side, until = (1 if miss > 0 else -1), tolerance * (6 if far else 0.9)
            key = more if side > 0 else less
            self.robot.hold(self.page, key, lambda: (self.left(axis) - short_by) * side < until)  # noqa: B023
            self.page.keyboard.up(key)
            self.rests()

    def rests(self):
        since = len(self.runs)
        self.robot.probe.wait(lambda: len(self.runs) > since + 3 and self.runs[-4]["tool"] == self.run["tool"], "rest")


@pytest.mark.slow
def test_a_pick_and_a_place_with_a_stop_in_mid_carry(visit, probe, robot):
    page, grips = visit(), probe.listen(Bool, "close_gripper")
    person, decisions = Person(page, robot), robot.listen("reacher/decisions")
    expect(page.locator("#title")).to_have_text("Ready")
    for axis in 4, 0, 1, 3, 4, 5, 2:
        person.work(axis)
    expect(page.locator("#arm-advice")).to_have_text("Now close the gripper.")
    page.keyboard.press("g")
    expect(page.locator("#belief th")).to_have_text(["Place 0", "Place 1", "None of these"])
    person.work(2, short_by=-0.14)
    person.choose("forwards and sideways")
    robot.hold(page, "ArrowDown", lambda: person.left(0) > -0.2)
    page.keyboard.press("Space")
    expect(page.locator("#title")).to_have_text("Stopped")
    stopped = person.run["tool"]
    page.keyboard.press("g")
    person.rests()
    page.keyboard.up("ArrowDown")
    page.get_by_role("button", name="Resume…").click()
    page.get_by_role("button", name="Yes, resume").click()
    expect(page.locator("#stopped")).to_be_hidden()
    person.rests()
    assert person.run["holding"] and person.run["tool"] == stopped and grips[-1].data
    for axis in 0, 1, 5, 2:
        person.work(axis)
    expect(page.locator("#arm-advice")).to_have_text("Now open the gripper.")
    page.keyboard.press("g")
    cells = page.locator("#arm-run-rows tr > *")
    expect(cells).to_have_count(6)
    task, help, seconds, switches, *harms = cells.all_inner_texts()
    assert (task, help, harms) == ("table", "on", ["0", "0"]), json.dumps(person.run)
    assert (seconds, int(switches)) == (f"{person.run['seconds']:.1f} s", person.run["switches"])
    assert any(decision["mode"] == "assisting" for decision in decisions)


def test_help_the_task_and_the_mode_can_be_changed_on_any_screen(visit, probe, robot):
    page, runs = visit(), robot.listen("arm_simulator/state")
    page.get_by_label("Task", exact=True).select_option("shelf")
    expect(page.locator("#belief th")).to_have_text(["Goal 0", "Goal 1", "Goal 2", "None of these"])
    page.get_by_role("switch", name="Help").click()
    expect(page.locator("#title")).to_have_text("Help is off")
    page.locator("#arm-mode").click()
    expect(page.locator("#arm-counts")).to_have_text("1 switch, 0 touches")
    assert runs[-1]["task"] == "shelf"
    page.get_by_role("switch", name="Help").click()
    for screen in screens(page):
        page.evaluate("scrollTo(0, 0)")
        for part in "workspace", "elevation", "pad", "arm-mode", "arm-grip":
            expect(page.locator(f"#{part}"), f"{part} on a {screen}").to_be_in_viewport(ratio=0.99, timeout=5000)
    assert_accessible(page)
