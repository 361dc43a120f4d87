"""`obedience drive` itself, with its default settings."""

import cmath
import os
import re
import signal
import sys
import time
from collections import deque
from pathlib import Path

import numpy as np
import pytest
from console_rig import WATCH, address
from PIL import Image
from playwright.sync_api import expect

NODES = []
pytestmark = pytest.mark.slow
DRIVE = [sys.executable, "-m", "obedience_ros", "drive", "--no-browser", "--port", "0"]


@pytest.fixture
def drive(processes, probe, open_page):
    def start(*arguments):
        page = open_page(address(probe, processes.run("drive", [*DRIVE, *arguments])), script=WATCH)
        expect(page.locator("#title")).to_have_text("Ready")
        return page

    yield start
    processes["drive"].stop()


def follow_the_route(page, reaction_time, done):
    """A simulated keyboard driver, who acts on what the page showed `reaction_time` ago. Returns the seconds taken."""
    route = np.array(page.evaluate("frame.scene.route")) @ (1, 1j)
    held, seen, began = set(), deque(), time.monotonic()
    while not done() and (now := time.monotonic()) < began + 60:
        seen.append((now, *page.evaluate("[frame.run, frame.headline.title]")))
        while len(seen) > 1 and seen[1][0] <= now - reaction_time:
            seen.popleft()
        (x, y, yaw), title = seen[0][1]["pose"], seen[-1][2]
        gaps = np.abs(route - complex(x, y))
        ahead = next((point for point in route[gaps.argmin() :] if abs(point - complex(x, y)) > 0.9), route[-1])
        bearing = cmath.phase((ahead - complex(x, y)) / cmath.rect(1, yaw))
        keys = {"ArrowUp": abs(bearing) < 0.9, "ArrowLeft": bearing > 0.25, "ArrowRight": bearing < -0.25}
        wanted = {key for key, down in keys.items() if down and title != "Let go first"}
        for key in wanted ^ held:
            (page.keyboard.down if key in wanted else page.keyboard.up)(key)
        held = wanted
        page.wait_for_timeout(50)
    return time.monotonic() - began


@pytest.mark.parametrize("reaction_time", [0.2, 0.5, 0.8])
def test_a_tremor_gets_help_within_a_minute(drive, reaction_time):
    page = drive()
    page.fill("#tremor", "0.5")
    page.click("#view")
    assert follow_the_route(page, reaction_time, lambda: page.evaluate("assisted") >= 20) < 60
    expect(page.locator("#learnt")).to_contain_text("I smooth it")


def test_a_wheelchair_starts_among_pillars_that_leave_it_no_route_and_a_killed_switch_is_named(
    drive, processes, tmp_path
):
    y, x = np.mgrid[-3:3:0.05, -3:3:0.05]
    pillars = (np.hypot((x + 0.55) % 1.1 - 0.55, (y + 0.55) % 1.1 - 0.55) < 0.17) & (np.maximum(abs(x), abs(y)) < 1.5)
    Image.fromarray(np.where(pillars | (np.hypot(x, y) > 2.6), 0, 254).astype(np.uint8)).save(tmp_path / "arena.pgm")
    (tmp_path / "arena.yaml").write_text("image: arena.pgm\nresolution: 0.05\norigin: [-3, -3, 0]\n")
    page = drive("--map", str(tmp_path / "arena.yaml"), "--params", "whill")
    expect(page.locator("#score")).to_have_text("0 s 0 contacts")

    command = processes["drive"]
    children = [
        pid for tasks in Path(f"/proc/{command.pid}/task").glob("*/children") for pid in tasks.read_text().split()
    ]
    (switch,) = (pid for pid in children if b"nodes.off_switch" in Path(f"/proc/{pid}/cmdline").read_bytes())
    os.kill(int(switch), signal.SIGKILL)
    assert command.wait() == 1
    assert re.search(r"obedience: off_switch was killed by SIGKILL\n$", command.output)
    expect(page.locator("#title")).to_have_text("No link")
