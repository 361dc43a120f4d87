"""The console's rules: what a page's request does to the robot. Times are of one monotonic clock."""

from collections.abc import Hashable
from typing import Protocol

from obedience_ros.console.contacts import ContactWatch
from obedience_ros.console.lease import DriverLease
from obedience_ros.console.requests import PageRequest
from obedience_ros.console.runs import RunLog, Sliders
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.console.state import ObedienceChart, RobotState
from obedience_ros.console.stopping import SwitchRequests
from obedience_ros.schema import dumps
from obedience_ros.sim.hands import Hand, HandSettings
from obedience_ros.supervisor.messages import Answer

ZEROS = 3
"""How often the zero that ends an order is sent. Then there is silence, which leaves the topic to a joystick."""


class RobotInterface(Protocol):
    """What the console can do. No call may block."""

    def order(self, speed: float, turn: float, insist: bool) -> None:
        """Publish an order to drive.

        Args:
            speed: Forwards, in m/s.
            turn: To the left, in rad/s.
            insist: Whether the person insists.
        """

    def stick(self, ahead: float, left: float, insist: bool) -> None: ...
    def press(self, button: int) -> None: ...
    def resume(self, clock: float) -> None: ...
    def tell_supervisor(self, topic: str, text: str) -> None: ...
    def trigger(self, service: str) -> None: ...
    def set_parameter(self, node: str, name: str, value: bool | str) -> None:
        """Ask another node to set a parameter.

        Args:
            node: Its name, in the console's namespace.
            name: The parameter.
            value: The new value.
        """


class ConsoleController:
    """Applies the requests of every open page to one robot.

    Args:
        settings: How long an order lasts, and whether the robot is simulated.
        state: What has been heard from the robot.
        robot: Carries out what is decided.
    """

    def __init__(self, settings: ConsoleSettings, state: RobotState, robot: RobotInterface) -> None:
        self.settings, self.state, self._robot = settings, state, robot
        self.lease = DriverLease(settings.link_timeout)
        self.switch = SwitchRequests(state, lambda: robot.trigger("off_switch/stop"), robot.resume)
        self.runs, self.contacts = RunLog(), ContactWatch()
        self.pages: set[Hashable] = set()
        self.lagging: set[Hashable] = set()
        """The pages whose last order came late."""
        self.answers: dict[Hashable, tuple[int, bool]] = {}
        """Each page's last answer: the proposal's key, and whether it allowed."""
        self._hand: tuple[Hashable, Hand] | None = None
        self._zeros = 0
        """How many zeros are still to be sent."""
        self._run = 0
        """The number of the simulator's present run."""

    def leave(self, page: Hashable, now: float) -> None:
        """Forget a page that has closed, and end its order."""
        self.pages.discard(page)
        self.lagging.discard(page)
        self.answers.pop(page, None)
        self.handle(page, PageRequest(do="leave"), now)

    def close(self, now: float) -> None:
        """End every page's order, since the console is quitting."""
        for page in list(self.pages):
            self.leave(page, now)

    def handle(self, page: Hashable, request: PageRequest, now: float) -> None:
        """Apply a request. One that makes things safer is honoured however late it is, and no other is.

        Args:
            page: Identifies one open page.
            request: What it asks.
            now: Seconds on the steady clock.
        """
        self._advance(now)
        drove, fresh = self.lease.driver == page, self.lease.is_fresh(request.seen, now)
        match request.do:
            case "order":
                (self.lagging.discard if fresh else self.lagging.add)(page)
                self.lease.order(page, not (request.ahead or request.left), request.seen, now)
            case "leave":
                self.lease.forget(page)
            case "stop":
                self.switch.stop(page, now)
            case "resume":
                self.switch.resume(request.clock, fresh, now)
            case "choose" if fresh and (order := self.state.orders.choose(request.offer, request.option)):
                self._robot.tell_supervisor("orders", order)
            case "allow" | "veto":
                self._answer(page, request, fresh, now)
            case "grant" if fresh or not request.on:
                self._robot.set_parameter("supervisor", "may_act_unasked", request.on)
            case "steer" if fresh:
                for node in {"assistant", "reacher"}.intersection(self.state.nodes()):
                    self._robot.set_parameter(node, "steering", request.steering)
            case "help" if fresh and self.settings.simulated:
                self._robot.set_parameter(self._helper, "shadow", not request.on)
            case "mode" | "grip" if fresh and self._drives_arm and self.lease.driver in (None, page):
                if not self.switch.stopping:  # The reacher itself ignores the gripper's button once it knows of a stop.
                    self._robot.press(("mode", "grip").index(request.do))
            case "task" if fresh and self._drives_arm:
                self.lease.end()
                self.state.put_back = now
                self._robot.set_parameter("arm_simulator", "task", request.text)
            case "restart" | "reset" if fresh and self.settings.simulated:
                self._restart(now, everything=request.do == "reset")
        self._advance(now)
        if self.lease.driver is None:
            if drove or request.do == "stop":
                self._send(0.0, 0.0)
        elif self.lease.driver == page and request.do == "order":
            self._drive(request, now)

    def tick(self, now: float) -> None:
        """Call often. It only ever ends an order: nothing but a fresh order moves the robot."""
        self._advance(now)
        if self.lease.driver is None:
            self._send(0.0, 0.0)
        self.switch.repeat(now)
        state = self.state
        if state.supervisor.get(now) is None and not state.is_awaited(state.supervisor, now):
            state.orders.abandon()
        if (run := state.run.get(now)) and (summary := state.summary.get(now)):
            self.runs.follow(run, not summary.shadow)
            self.contacts.follow(run, now)
            if run.run != self._run:  # The robot has been put back, away from all that the assistant remembers.
                self._run, state.put_back = run.run, now
                self._robot.trigger("assistant/forget_surroundings")
        if (arm_run := state.arm_run.get(now)) and (reacher := state.reacher.get(now)):
            self.runs.follow(arm_run, not reacher.shadow)

    @property
    def _drives_arm(self) -> bool:
        """A page may move only a simulated arm."""
        return self.settings.simulated and self.state.simulates_arm

    @property
    def _helper(self) -> str:
        return "reacher" if self._drives_arm else "assistant"

    def _advance(self, now: float) -> None:
        """End the order if its time is up, if the robot is stopped, or if a node that it must pass is silent."""
        status = self.state.status.get(now)
        summary = self.state.reacher.get(now) if self._drives_arm else self.state.summary.get(now)
        self.switch.update(now)
        self.lease.advance(now)
        if status is None or status.engaged or self.switch.stopping or summary is None or summary.holds_orders:
            self.lease.end()
        if self._hand and self._hand[0] != self.lease.driver:
            self._hand = None  # With it go the orders that its simulated delay still holds.

    def _answer(self, page: Hashable, request: PageRequest, fresh: bool, now: float) -> None:
        allow, proposal = request.do == "allow", self.state.orders.proposal(now)
        self.answers[page] = (request.proposal, allow)
        if proposal and proposal.key == request.proposal and (fresh or not allow):
            self._robot.tell_supervisor("answers", dumps(Answer(proposal.message.id, allow)))

    def _restart(self, now: float, *, everything: bool) -> None:
        self.lease.end()
        self.state.put_back = now
        self._robot.trigger("arm_simulator/reset" if self._drives_arm else "simulator/reset")
        if everything:
            self._robot.trigger(f"{self._helper}/forget")
            self._robot.set_parameter(self._helper, "steering", "auto")
            self.state.chart, self.runs = ObedienceChart(), RunLog()

    def _drive(self, request: PageRequest, now: float) -> None:
        """Send the driver's order. In a simulator, it first passes through the sliders' tremor and delay."""
        ahead, left = request.ahead, request.left
        if self.settings.simulated:
            self._hand = self._hand or (self.lease.driver, Hand(HandSettings(), 1.0, 1.0))
            hand = self._hand[1]
            hand.settings = HandSettings(tremor=request.tremor, delay=request.delay)
            if ahead or left:
                self.runs.use(Sliders(request.pace, request.tremor, request.delay))
            ahead, left = hand(now, (ahead, left))
        if self._drives_arm:
            self._send(ahead, left, request.insist)
        elif limits := self.state.summary.get(now):
            speed = ahead * (limits.max_speed if ahead > 0 else limits.max_reverse)
            self._send(speed, left * limits.max_turn, request.insist)

    def _send(self, speed: float, turn: float, insist: bool = False) -> None:
        send = self._robot.stick if self._drives_arm else self._robot.order
        if speed or turn:
            self._zeros = ZEROS
            send(speed, turn, insist)
        elif self._zeros:
            self._zeros -= 1
            send(0.0, 0.0, False)
