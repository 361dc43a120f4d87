"""The robot's side of a browser test, and checks that every kind of page must pass."""

import json
import re
from itertools import count

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sample_orders import profile
from std_msgs.msg import String

from obedience_ros import storage
from obedience_ros.bringup import graph
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.profiles import FORMAT
from obedience_ros.ros.qos import LATCHED

CONSOLE = NodeSpec("console", {"port": 0, "link_timeout": 1.0})
NIMBLE = {"radius": 0.2, "max_accel": 3.0, "max_turn_accel": 6.0}
EMPTY_ROOM = [*graph.simulation(NIMBLE, world="empty", rate=10, beams=90), CONSOLE.having(simulated=True)]
SCREENS = {"laptop": (1280, 720), "tablet": (768, 1024), "phone": (360, 640), "phone on its side": (844, 390)}
SCREENS |= {"small phone": (320, 568), "small phone on its side": (568, 320)}
RECORD = """(id) => {
    const part = document.getElementById(id);
    window.recorded = [];
    new MutationObserver(() => recorded.push(part.textContent)).observe(part, { childList: true });
}"""
WATCH = """
window.frame = {};
window.WebSocket = class extends WebSocket {
    constructor(...parts) {
        super(...parts);
        this.addEventListener("message", ({ data }) => Object.assign(frame, JSON.parse(data)));
    }
};
window.assisted = 0;
setInterval(() => document.getElementById("title")?.textContent === "Assisting" && assisted++, 40);
"""
COVERED = """() => {
    const part = (id) => document.getElementById(id);
    const view = part("view").getBoundingClientRect();
    const [x, y] = [view.left + view.width / 2, view.top + 0.66 * view.height];
    const about = [[0, 0], [-12, 0], [12, 0], [0, -12], [0, 12]];
    const over = about.map(([right, down]) => document.elementFromPoint(x + right, y + down)?.id);
    const cards = [part("title").parentNode, ...["stop", "stopped", "arrival", "drive"].map(part)];
    const spills = (card) => Math.max(card.scrollHeight - card.clientHeight, card.scrollWidth - card.clientWidth) > 1;
    const covers = over.filter((id) => id !== "view").map((id) => `#${id} covers the robot`);
    return [...covers, ...cards.filter(spills).map((card) => `#${card.id || "banner"} is cut off`)];
}"""


class ConsoleRig:
    def __init__(self, processes, probe):
        self.processes, self.probe = processes, probe
        self.orders = probe.listen(Twist, "cmd_vel_teleop", read=_motion)
        self.velocity = probe.listen(Odometry, "odom", read=lambda odometry: _motion(odometry.twist.twist))
        self.status, self.actions = self.listen("off_switch/status"), self.listen("actions")
        self._reports = probe.listen(DiagnosticArray, "/diagnostics", read=lambda array: array.status[0])
        self._ids = count()
        self.summary, self.supervisor = (
            self.listen(f"{node}/summary", LATCHED) for node in ("assistant", "supervisor")
        )

    @property
    def address(self):
        return address(self.probe, self.processes["console"])

    def listen(self, topic, qos=1000):
        return self.probe.listen(String, topic, qos, read=lambda message: json.loads(message.data))

    def set(self, node, name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        assert self.probe.call(f"{node}/set_parameters", request, SetParameters).results[0].successful

    def release(self):
        """The console repeats the last test's stop until it has seen it reported, so wait for that first."""

        def settled(report):
            pages = {one.key: one.value for one in report.values}.get("pages")
            return report.name == "/console" and pages == "0" and "not confirmed" not in report.message

        since = len(self.status)
        self.probe.wait(lambda: len(self.status) > since, "a fresh status")
        if self.status[-1]["engaged"]:
            self._reports.clear()
            self.probe.wait(lambda: any(map(settled, self._reports)), "the console to have no stop on its way")
            self.probe.wait(lambda: self.probe.call("off_switch/resume").success, "a resume")
            self.probe.wait(lambda: not self.status[-1]["engaged"], "the release")
        if any(process.name == "simulator" for process in self.processes.started):
            self.probe.call("simulator/reset")
            self.probe.wait(lambda: self.velocity[-1:] == [(0, 0)] and self.summary, "rest")
            self.probe.call("assistant/forget_surroundings")

    def drive(self, title, press, release, until=None):
        """Press, by default until the robot moves. Let go when the page's `title()` asks, as it does after a stall."""

        def done():
            if title() == "Let go first":
                release()
                self.probe.wait(lambda: title() != "Let go first", "the page to see the release")
                press()
            return until() if until else any(self.velocity[-1]) and self.orders and any(self.orders[-1])

        press()
        self.probe.wait(done, "the end of a drive")

    def hold(self, page, key, until=None):
        title, keyboard = page.locator("#title").inner_text, page.keyboard
        self.drive(title, lambda: keyboard.down(key), lambda: keyboard.up(key), until)

    def hold_until(self, page, key, selector, words):
        """Hold a key until this part of the page has these words, and then let go."""
        self.hold(page, key, lambda: words in " ".join(page.inner_text(selector).split()))
        page.keyboard.up(key)

    def halts(self):
        """Wait for the console's own zero, and then for rest."""
        self.probe.wait(lambda: self.orders[-1] == self.velocity[-1] == (0, 0), "the robot to halt")

    def stays_still(self):
        orders, odometry = len(self.orders), len(self.velocity)
        self.probe.wait(lambda: len(self.velocity) > odometry + 6)
        assert not any(map(any, self.orders[orders:] + self.velocity[odometry:]))

    def order(self, ordered="left", better="right", risk=2.0):
        """Order the option with this much more risk; the same again would insist. Returns a wait for the action."""

        # Each node discovers the others in its own time, so only the supervisor can say that it would be heard.
        def heard(report):
            return report.name == "/supervisor" and "nobody is listening" not in report.message

        self.probe.wait(lambda: self.supervisor and self.supervisor[-1]["ready"], "the supervisor")
        self._reports.clear()
        self.probe.wait(lambda: any(map(heard, self._reports)), "the supervisor to find the console")
        id = next(self._ids)
        options = {ordered: {"risk": risk, "time": 10}, better: {"risk": 0, "time": 10}}
        order = {
            "id": id,
            "order": ordered,
            "options": options,
        }
        self.probe.publish("orders", String(data=json.dumps(order)))
        return lambda: self.probe.wait(lambda: [one for one in self.actions if one["id"] == id], "an action")[0]


def _motion(twist):
    return twist.linear.x, twist.angular.z


def trained_supervisor(folder, trusted=False, answer_timeout=60):
    storage.save(folder / "supervisor/default.json", FORMAT, 1, {"state": profile(trusted)})
    return NodeSpec(
        "supervisor", {"profile_folder": str(folder), "answer_timeout": answer_timeout, "switch_timeout": 60}
    )


def address(probe, process):
    return probe.wait(lambda: re.search(r"http://127.0.0.1:\d+/", process.output), "the console's address")[0]


def screens(page):
    """Give the page each size in turn."""
    for name, (width, height) in SCREENS.items():
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate("document.documentElement.scrollWidth") == width, name
        yield name


def assert_nothing_covers_the_robot_or_is_cut_off(page, screen):
    assert page.evaluate(COVERED) == [], screen


def assert_accessible(page):
    """axe-core finds no violation, in light colours on a laptop and in dark ones on a phone."""
    from axe_playwright_python.sync_playwright import Axe

    for scheme, (width, height) in {"light": SCREENS["laptop"], "dark": SCREENS["phone"]}.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": height})
        results = Axe().run(page)
        assert not results.violations_count, results.generate_report()
