"""The console's rules: what a page's request does to the robot. Times are of one monotonic clock."""

import math
from collections.abc import Hashable
from typing import Protocol

from obedience_ros.console.lease import Deflection, DriverLease
from obedience_ros.console.requests import PageRequest
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.console.state import RobotState
from obedience_ros.sim.hands import Hand, HandSettings
from obedience_ros.switch.status import Status

ZEROS = 3
"""How often the zero that ends an order is sent. Then there is silence, which leaves the topic to a joystick."""
STOP_PERIOD = 0.5


class RobotInterface(Protocol):
    """What the console can do. No call may block."""

    def order(self, speed: float, turn: float, insist: bool) -> None: ...
    def stop(self) -> None: ...
    def resume(self) -> None: ...
    def answer(self, text: str) -> None: ...
    def set_help(self, on: bool) -> None: ...
    def reset(self) -> None: ...


class Controller:
    def __init__(self, settings: ConsoleSettings, state: RobotState, robot: RobotInterface) -> None:
        self.settings, self.state, self._robot = settings, state, robot
        self.lease = DriverLease(settings.link_timeout)
        self.pages: set[Hashable] = set()
        self.lagging: set[Hashable] = set()
        """The pages whose last order came late."""
        self.stopper: Hashable | None = None
        """The page whose stop is the one in force, or on its way."""
        self.stopping = False
        """Whether a stop has been asked for that the switch has not confirmed."""
        self._stop_sent = -math.inf
        self._hand: tuple[Hashable, Hand] | None = None
        self._zeros = 0

    def enter(self, page: Hashable) -> None:
        self.pages.add(page)

    def leave(self, page: Hashable, now: float) -> None:
        self.pages.discard(page)
        self.lagging.discard(page)
        self.handle(page, PageRequest(do="leave"), now)

    def close(self, now: float) -> None:
        for page in list(self.pages):
            self.leave(page, now)

    def handle(self, page: Hashable, request: PageRequest, now: float) -> None:
        """A request that makes things safer is honoured however late it is. No other is."""
        self._advance(now)
        drove = self.lease.driver == page
        proposal = self.state.proposals(now).get(request.proposal)
        fresh, simulated = self.lease.is_fresh(request.seen, now), self.settings.simulated
        match request.do:
            case "order":
                (self.lagging.discard if fresh else self.lagging.add)(page)
                self.lease.order(page, Deflection(request.ahead, request.left, request.insist), request.seen, now)
            case "leave":
                self.lease.forget(page)
            case "stop":
                self._stop(page, now)
            case "veto" if proposal:
                self._robot.answer(proposal.answer(False))
            case "allow" if proposal and fresh:
                self._robot.answer(proposal.answer(True))
            case "resume" if fresh and not self.stopping and (status := self.state.status.get(now)) and status.engaged:
                self._robot.resume()
            case "help_on" | "help_off" if fresh and simulated:
                self._robot.set_help(request.do == "help_on")
            case "reset" if fresh and simulated:
                self._robot.reset()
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
        if self.stopping and now >= self._stop_sent + STOP_PERIOD:
            self._send_stop(now)

    def _advance(self, now: float) -> None:
        status, summary = self.state.status.get(now), self.state.summary.get(now)
        if _is_engaged(self.state.status.get(now, since=self._stop_sent)):
            self.stopping = False
        elif status and not status.engaged and not self.stopping:
            self.stopper = None
        self.lease.advance(now)
        if status is None or status.engaged or self.stopping or summary is None or summary.holds_orders:
            self.lease.end()
        if self._hand and self._hand[0] != self.lease.driver:
            self._hand = None  # With it go the orders that its simulated delay still holds.

    def _stop(self, page: Hashable, now: float) -> None:
        self._send_stop(now)
        if not (self.stopping or _is_engaged(self.state.status.get(now))):
            self.stopper = page
        self.stopping = True

    def _send_stop(self, now: float) -> None:
        self._robot.stop()
        self._stop_sent = now

    def _drive(self, request: PageRequest, now: float) -> None:
        if (limits := self.state.summary.get(now)) is None:
            return
        stick = self.lease.stick
        ahead, left = stick.ahead, stick.left
        if self.settings.simulated:
            self._hand = self._hand or (self.lease.driver, Hand(HandSettings(), 1.0, 1.0))
            hand = self._hand[1]
            hand.settings = HandSettings(tremor=request.tremor, delay=request.delay)
            ahead, left = hand(now, (ahead, left))
        self._send(
            ahead * (limits.max_speed if ahead > 0 else limits.max_reverse), left * limits.max_turn, stick.insist
        )

    def _send(self, speed: float, turn: float, insist: bool = False) -> None:
        if speed or turn:
            self._zeros = ZEROS
            self._robot.order(speed, turn, insist)
        elif self._zeros:
            self._zeros -= 1
            self._robot.order(0.0, 0.0, False)


def _is_engaged(status: Status | None) -> bool:
    return status is not None and status.engaged
