"""Scripted participants go through `obedience study` itself, and the analysis finds what was planted in them."""

import cmath
import json
import os
import re
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from console_rig import NIMBLE, address, assert_accessible, screens
from playwright.sync_api import expect
from std_msgs.msg import String
from study_rig import write_plan

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.reach.poses import twists_to
from obedience_ros.reach.stick import read_mode
from obedience_ros.sim.arm_world import WITHIN_GRASP
from obedience_ros.studies.user_study.analysis import analyse
from obedience_ros.studies.user_study.plan import SHIPPED
from obedience_ros.studies.user_study.session import StudySession
from obedience_ros.studies.user_study.tables import ANSWERS, INTERRUPTED, TRIALS

NODES = []
pytestmark = pytest.mark.slow
STUDY = [sys.executable, "-m", "obedience_ros", "study"]
LISTEN = r"""
window.frame = {};
window.WebSocket = class extends WebSocket {
    constructor(...parts) {
        super(...parts);
        this.addEventListener("message", ({ data }) => {
            Object.assign(frame, JSON.parse(data));
            const values = data.replace(/"\w+":/g, "");
            if (/\b(NAMES|assisting|obeying|help is off)\b/i.test(values)) throw new Error(`not blind: ${data}`);
        });
    }
};
"""
PATIENCE = 120  # s for one trial.
COMMENT = '=1+1; "wasd" y n, zoë'


class ScriptedParticipant:
    """Works only through the page. It reads its condition from the disk, so as to plant an effect in the last one."""

    def __init__(self, page, command, folder, work):
        self.page, self.command, self.folder, self.work = page, command, folder, work

    @property
    def is_planted(self):
        session = StudySession(self.folder)
        return session.step.condition == list(session.plan.conditions)[-1]

    def phase(self):
        return self.page.get_attribute("#main", "data-study")

    def start(self):
        expect(self.page.locator("#study-next")).to_have_attribute("aria-disabled", "false")
        self.page.click("#study-next")
        expect(self.page.locator("#main")).to_have_attribute("data-study", "running")

    def step(self):
        key = self.page.evaluate("frame.study.step")
        if self.phase() == "question":
            self.answer()
        else:
            planted, deadline = self.is_planted, time.monotonic() + PATIENCE

            def done():
                assert time.monotonic() < deadline, self.page.inner_text("body")
                return self.page.evaluate("frame.study.step") != key

            self.start()
            self.work(self.page, planted, done)
        self.page.wait_for_function("key => frame.study.step < key", arg=key)
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def answer(self):
        page, planted = self.page, self.is_planted
        if page.is_visible("#study-slider"):
            page.press("#study-slider", "Home")
            for _ in range(4 if planted else 10):
                page.keyboard.press("ArrowRight")
        elif page.is_visible("#study-words"):
            page.locator("#study-words").press_sequentially(COMMENT)
        else:
            page.get_by_label("6" if planted else "3", exact=True).check()
        expect(page.locator("#study-next")).to_have_attribute("aria-disabled", "false")
        page.click("#study-next")

    def until(self, phase):
        while self.phase() != phase:
            self.step()

    def reload_in_a_trial(self):
        self.start()
        self.page.reload()
        expect(self.page.locator("#study-notice")).to_contain_text("interrupted")

    def kill_the_console(self):
        tasks = Path(f"/proc/{self.command.pid}/task").glob("*/children")
        children = [pid for task in tasks for pid in task.read_text().split()]
        (console,) = (pid for pid in children if b"nodes.console" in Path(f"/proc/{pid}/cmdline").read_bytes())
        os.kill(int(console), signal.SIGKILL)
        expect(self.page.locator("#title")).to_have_text("No link")
        expect(self.page.locator("#title")).to_contain_text("Part")


def drive(page, planted, done):
    """Follow the route by the keys. With the planted effect it first rests for a while, after the clock has started."""
    page.wait_for_function("() => frame.scene && frame.run")
    route, held, rest = np.array(page.evaluate("frame.scene.route")) @ (1, 1j), set(), 6 * planted
    while not done() and (seen := page.evaluate("frame.run && [frame.run, frame.headline.title]")):
        (x, y, yaw), seconds, title = seen[0]["pose"], seen[0]["seconds"], seen[1]
        gaps = np.abs(route - complex(x, y))
        ahead = next((point for point in route[gaps.argmin() :] if abs(point - complex(x, y)) > 0.6), route[-1])
        bearing = cmath.phase((ahead - complex(x, y)) / cmath.rect(1, yaw))
        keys = {"ArrowUp": abs(bearing) < 0.7, "ArrowLeft": bearing > 0.25, "ArrowRight": bearing < -0.25}
        wanted = {key for key, down in keys.items() if down and title != "Let go first" and not 0 < seconds < rest}
        for key in wanted ^ held:
            (page.keyboard.down if key in wanted else page.keyboard.up)(key)
        held = wanted
        page.wait_for_timeout(60)
    for key in held:
        page.keyboard.up(key)


def reach(page, planted, done):
    """Pick and place with the pad, in the mode that has most left to do. The planted effect is 12 needless switches."""

    def change_mode():
        name = page.locator("#arm-mode-name")
        shown = name.inner_text()
        page.keyboard.press("m")
        expect(name).not_to_have_text(shown)

    def look():
        arm = page.evaluate("frame.arm")
        return arm, arm and twists_to(np.array([arm["target"]]), np.array(arm["tool"]))[:, 0] / WITHIN_GRASP

    page.wait_for_function("() => frame.arm?.mode")
    for _ in range(12 * planted):
        change_mode()
    pad = page.locator("#pad").bounding_box()
    middle = np.array([pad["x"], pad["y"]]) + pad["width"] / 2
    while not done() and (seen := look())[0]:
        arm, misses = seen
        axes = read_mode(arm["mode"])
        if arm["arrived"] or arm["finished"]:
            page.keyboard.press("g")
            page.wait_for_timeout(500)
        elif max(abs(misses[axis]) for axis, _ in axes) < 0.7:
            change_mode()
        else:
            page.mouse.move(*middle)
            page.mouse.down()
            while not done() and (misses := look()[1]) is not None and page.inner_text("#title") != "Let go first":
                left = np.array([sign * misses[axis] for axis, sign in axes])
                if max(abs(left)) < 0.4:
                    break
                stick = np.sign(left) * np.minimum(0.2 + abs(left) / 4, 1) * (abs(left) > 0.25)
                page.mouse.move(*(middle - 0.3 * pad["width"] * stick[::-1]))
                page.wait_for_timeout(50)
            page.mouse.up()
            page.wait_for_timeout(300)


def choose(page, planted, done):
    """Order the cheapest option, and answer proposals rightly. The planted effect is to slip to A if it is dearest."""
    costs = [float(cost) for cost in re.findall(r"([\d.]+) ×", page.inner_text("#detail"))]
    while not done():
        offer, proposal = page.evaluate("[frame.offer, frame.proposal]")
        totals = offer and np.array([row[1:] for row in offer["rows"]], float) @ costs
        if proposal and offer:
            page.keyboard.press("n" if offer["chosen"] == totals.argmin() else "y")
        elif offer:
            page.keyboard.press(str(1 + (0 if planted and totals.argmax() == 0 else totals.argmin())))
        page.wait_for_timeout(200)


@pytest.fixture
def arrive(processes, probe, open_page, tmp_path):
    """Starts a session of a shipped plan, with fewer and shorter trials, and opens its page."""

    def start(name, code, work, options=(), **changes):
        plan = yaml.safe_load(SHIPPED[name].read_text())
        path, folder = write_plan(tmp_path, plan, **changes), tmp_path / "results"
        options = ["--participant", code, "--folder", str(folder), "--no-browser", "--port", "0", *options]
        command = processes.run("study", [*STUDY, str(path), *options])
        # The page is always told which node it is about, and that name may also be a condition's.
        words = {*plan["conditions"], *(one["help"] for one in plan["conditions"].values())} - {"assistant", "reacher"}
        page = open_page(address(probe, command), script=LISTEN.replace("NAMES", "|".join(words)))
        expect(page.locator("#title")).to_contain_text("Part")
        return ScriptedParticipant(page, command, folder / code, work)

    yield start
    processes["study"].stop()


SHORT = {
    "driving": (drive, {"practice": {}, "tasks": {"straight": {"world": "empty"}}}),
    "arm": (reach, {"practice": {}, "tasks": {"table": {"world": "table", "seed": 1}}}),
    "supervisor": (choose, {"practice": {"warm_up": {"rounds": 10}}, "tasks": {"deliveries": {"rounds": 10}}}),
}


@pytest.mark.parametrize("name", SHORT)
def test_participants_finish_through_a_reload_and_crashes_and_the_planted_effect_is_found(name, arrive, tmp_path):
    work, changes = SHORT[name]
    first = arrive(name, "P01", work, repeats=1, **changes)
    first.reload_in_a_trial()
    first.until("question")
    first.step()
    first.kill_the_console()
    expect(first.page.locator("#detail")).to_contain_text("Question 2 of")
    first.until("ready")
    first.start()
    first.kill_the_console()
    first.until("done")
    assert first.command.stop() == 0
    first.page.close()

    second = arrive(name, "P02", work, repeats=1, **changes)
    second.until("question")
    second.command.kill()
    second.page.close()
    second = arrive(name, "P02", work, repeats=1, **changes)
    second.until("done")

    assert [row["outcome"] for row in TRIALS.read(first.folder)][:2] == [INTERRUPTED, "finished"]
    assert {row["text"] for row in ANSWERS.read(first.folder)} == {"", COMMENT}
    analysis = analyse(tmp_path / "results")
    assert (analysis.unfinished, analysis.interrupted, analysis.sequences[1], analysis.sequences[2]) == ([], 1, 1, 1)
    effects = {name: summary.differences[-1].mean for name, summary in analysis.measures.items()}
    print(effects)
    assert (effects["tlx"], effects["in_control"], effects["finished"]) == (-30, 3, 0)
    if name == "supervisor":
        slips, losses = (analysis.measures[name].means for name in ("order_regret", "regret"))
        assert slips["obeys"] == slips["overrides"] == 0 < slips["asks"]
        assert effects["asked"] > 0 and losses["asks"] < slips["asks"]
    elif name == "arm":
        assert effects["switches"] == pytest.approx(12, abs=4)
    else:
        assert effects["seconds"] == pytest.approx(6, abs=3)


def test_a_real_robot_is_guarded_its_operators_are_left_alone_and_every_card_fits(arrive, processes, probe, tmp_path):
    """The simulator's node stands in for the robot, which the study is given only as a parameter file."""
    settings = {**NIMBLE, "shadow": True, "operator": "ann", "profile_folder": str(tmp_path / "real")}
    (tmp_path / "robot.yaml").write_text(yaml.safe_dump({"assistant": {"ros__parameters": settings}}))
    options = ["--robot", f"params_file:={tmp_path / 'robot.yaml'}"]
    conditions = {"braking": {"help": "braking"}, "assistant": {"help": "assistant"}}
    changes = {"conditions": conditions, "practice": {}, "tasks": {"to_the_wall": {}}, "repeats": 1}
    robot = processes.start(NodeSpec("simulator", {**NIMBLE, "world": "empty", "rate": 10, "beams": 90}))
    runs = probe.listen(String, "simulator/state", read=lambda message: json.loads(message.data))

    own = processes.start(NodeSpec("assistant", NIMBLE))
    probe.wait(lambda: "assistant" in probe.node.get_node_names(), "the robot's own assistant")
    plan = [str(write_plan(tmp_path)), "--participant", "P01", "--folder", str(tmp_path / "refused")]
    refused = processes.run("refused", [*STUDY, *plan, *options])
    assert refused.wait() == 1 and "the robot's own assistant is running" in refused.output
    own.stop()

    def reverse_at_the_wall(page, planted, done):
        def is_held_back():
            if page.inner_text("#title") == "Let go first":
                page.keyboard.up("ArrowDown")
                page.wait_for_timeout(300)
                page.keyboard.down("ArrowDown")
            return len(runs) > 20 and runs[-1]["seconds"] > 4 and runs[-1]["pose"] == runs[-10]["pose"]

        page.keyboard.down("ArrowDown")
        probe.wait(is_held_back, "the guard to hold the robot")
        page.keyboard.up("ArrowDown")
        check(page, "#study-finish", in_view=False)
        page.click("#study-finish")

    def check(page, part, in_view=True):
        for screen in screens(page):
            for selector in ("#stop", part)[: 1 + in_view]:
                expect(page.locator(selector), f"{selector} on a {screen}").to_be_in_viewport(ratio=0.99)
        assert_accessible(page)

    participant = arrive("driving", "P01", reverse_at_the_wall, options, **changes)
    for steps in 1, 6, 2:
        check(participant.page, "#study-next")
        for _ in range(steps):
            participant.step()
    assert participant.command.stop() == 0
    robot.stop()
    (row,) = TRIALS.read(participant.folder)
    assert row["outcome"] == "finished" and row["changed"] > 0 == runs[-1]["contacts"]
    assert (participant.folder / "learnt/braking/assistant/study.json").exists()
    assert not (tmp_path / "real").exists() and not list(processes.home.rglob("study.json"))
