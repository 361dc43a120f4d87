"""Driving, stopping and vetoing in Firefox as it ships, which Selenium can work and Playwright cannot."""

import os
import shutil
from pathlib import Path

import pytest
from console_rig import EMPTY_ROOM, trained_supervisor

NODES = EMPTY_ROOM
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def firefox():
    if not (driver := shutil.which("geckodriver")) and os.environ.get("CI") != "true":
        pytest.skip("this needs firefox and geckodriver on PATH, and pip install selenium")
    from selenium import webdriver

    assert driver, "geckodriver is not on PATH"
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.binary_location = str(Path(shutil.which("firefox")).resolve())
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, firefox, probe):
        from selenium.webdriver import ActionChains

        self.find, self._probe = lambda id: firefox.find_element("id", id), probe
        self.down = lambda key: ActionChains(firefox).key_down(key).perform()
        self.up = lambda key: ActionChains(firefox).key_up(key).perform()

    def title(self):
        return self.find("title").text

    def shows(self, id, words):
        self._probe.wait(lambda: words in self.find(id).text, f"{words!r} in #{id}")


@pytest.fixture
def page(firefox, probe, robot):
    firefox.get("about:blank")
    robot.release()
    firefox.get(robot.address)
    (page := Page(firefox, probe)).shows("title", "Ready")
    return page


def test_the_keyboard_drives(page, robot):
    page.find("pace-value").find_element("xpath", "../label").click()
    up = "\ue013"  # WebDriver's up arrow.
    robot.drive(page.title, lambda: page.down(up), lambda: page.up(up))
    assert robot.orders[-1] == pytest.approx((0.35, 0))
    page.shows("ordered", "0.35 m/s")
    page.up(up)
    robot.halts()


def test_the_space_bar_stops_and_never_resumes(page, robot):
    robot.drive(page.title, lambda: page.down("a"), lambda: page.up("a"))
    page.down(" ")
    page.up(" ")
    page.shows("detail", "By you")
    robot.halts()
    page.find("resume").click()
    page.find("confirm").send_keys(" ")
    robot.stays_still()
    assert robot.status[-1]["engaged"]
    for name in ("resume", "confirm"):
        page.find(name).click()
    page.shows("title", "Let go first")
    robot.stays_still()
    page.up("a")


def test_a_proposal_is_vetoed(page, processes, robot, tmp_path):
    processes.start(trained_supervisor(tmp_path))
    action = robot.order()
    page.shows("question", "It proposes “right”")
    page.find("veto").click()
    page.shows("outcomes", "Vetoed")
    assert action()["action"] == "left"
