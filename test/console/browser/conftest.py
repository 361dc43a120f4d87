"""Headless Chromium against the real nodes. A file's `NODES` are started once, and each test gets new pages."""

import os
import shutil
from importlib.util import find_spec

import pytest

from obedience_ros.bringup.processes import Processes

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
READY = CHROMIUM and find_spec("playwright") and find_spec("axe_playwright_python")
collect_ignore_glob = [] if READY or os.environ.get("CI") == "true" else ["test_*.py"]


@pytest.fixture(scope="module")
def processes(request):
    with Processes(*request.module.NODES) as running:
        yield running
        print(*(f"--- {process.name}\n{process.output[-4000:]}" for process in running.started))


@pytest.fixture(scope="module")
def probe(processes):
    from obedience_ros.ros.probe import Probe

    with Probe(processes.check) as spinning:
        yield spinning


@pytest.fixture(scope="module")
def robot(processes, probe):
    from console_rig import ConsoleRig

    return ConsoleRig(processes, probe)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright's event loop would stay in the way of other tests' own."""
    from playwright.sync_api import expect, sync_playwright

    assert CHROMIUM, "chromium is not on PATH"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def open_page(browser):
    """Opens pages, and fails on any error in their scripts."""
    contexts, errors = [], []

    def open_one(address, width=900, height=560, script="", **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(script)
        page.goto(address)
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def visit(open_page, robot):
    """Opens pages on a released robot at rest."""
    from playwright.sync_api import expect

    def visit_console(*size, **options):
        page = open_page(robot.address, *size, **options)
        expect(page.locator("#stop")).to_have_attribute("data-state", "running")
        expect(page.locator("#banner")).to_have_attribute("data-tone", "calm")
        return page

    robot.release()
    return visit_console
