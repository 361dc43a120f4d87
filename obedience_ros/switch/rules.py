"""When the robot may move. Every time is in seconds on the switch's steady clock."""

import math
import random
import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from obedience_ros.switch.buttons import StopButton
from obedience_ros.switch.gate import NeutralGate
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.switch.state import State, Stop
from obedience_ros.switch.status import OVERTAKEN, UNQUOTED, Status

TICK = 0.025  # s between zeros.
IDLE = 0.2  # s between calls of `tick` while no zero is near.
EARLY = 1.5 * TICK  # Timeouts act this much early, so that they are met although ticks come late.
WARM_UP = 0.5  # s of zeros at the start, in which held stops, heartbeats and rivals can be discovered.
BURST = 20  # Zeros sent when the input falls silent. After them other sources are left in peace.
STALL = 1.0  # s without a tick, after which a stop may be waiting unread.
QUOTES = 3000  # The latest clocks that a resume may quote: ten minutes of statuses.
ZERO = (0.0,) * 6


class Switch:
    """Decides what is sent to the robot. The strictest source wins.

    Args:
        settings: The node's parameters.
        now: When the switch started.
        state: What the latch held at the start.
        buttons: Whether each stop button is momentary, by its name.
    """

    def __init__(self, settings: SwitchSettings, now: float, state: State, buttons: Mapping[str, bool]) -> None:
        self.settings, self.latched, self.input = settings, state.stop, "silent"
        self.started = self.last_stop = self._ticked = now
        self.gate = NeutralGate(settings.deadband)
        self.buttons = {
            name: StopButton(now, name in state.held, (id for of, id in state.heard if of == name), momentary=momentary)
            for name, momentary in buttons.items()
        }
        self.goals: list[str] = []  # The actions that still have an active goal, which the node keeps up to date.
        self._quotes = deque[float](maxlen=QUOTES)
        self._held, self._unheard = set[str](), set[str]()
        self._beats, self._overdue = dict.fromkeys(settings.heartbeats, now + WARM_UP), set[str]()
        self._never_beat = set(settings.heartbeats)
        self._commanded, self._zeros = -math.inf, BURST
        self._resting = True  # Until the stick is next pushed, its drift within the deadband is zero.
        for name in buttons:
            self._follow(now, name)

    def state(self) -> State:
        """What the latch must store."""
        heard = ((name, id) for name, button in self.buttons.items() for id in button.publishers())
        return State(self.latched, frozenset(self._held), frozenset(heard))

    def status(self, now: float) -> Status:
        """The status, without the fields that only the node knows, such as rivals and measured motion."""
        engaged = self.latched is not None
        status = Status(engaged, self.latched, self.blockers(), not engaged and not self.gate.is_open, self.input, [])
        times: dict[str, Any] = {"clock": now, "started": self.started, "last_stop": self.last_stop}
        return replace(status, deadband=self.gate.deadband, goals=self.goals, **times)

    def issue_clock(self, now: float) -> float:
        """The `clock` for a status, which one `resume_at` may quote.

        Its last digits are random, so that no guess or clock of an earlier boot equals it, however coarse the timer.
        """
        self._quotes.append(now - 1e-6 * random.random())
        return self._quotes[-1]

    @property
    def is_undecided(self) -> bool:
        """Whether it is still finding out if it missed a stop. Nothing moves meanwhile."""
        return bool(self._unheard) and self.latched is None

    def stop(self, now: float, source: str) -> None:
        """Latch a stop. The first cause is the one that is shown, and a resume must follow the last."""
        self.latched, self.last_stop = self.latched or Stop(source, time.time()), now
        self.gate.hold(True)

    def press(self, now: float, name: str, sender: str, down: bool) -> None:
        """Take a button's message.

        Args:
            now: When it arrived.
            name: The button's.
            sender: The id of the publisher that sent it.
            down: True stops the robot. False only allows a resume.
        """
        if self.buttons[name].hear(now, sender, down):
            self.stop(now, name)
        self._follow(now, name)

    def see(self, now: float, name: str, publishers: frozenset[str]) -> None:
        """Take the graph's view of a button.

        Args:
            now: When the graph was read.
            name: The button's.
            publishers: The ids of the publishers on its topic.
        """
        self.buttons[name].see(now, publishers)
        self._follow(now, name)

    def beat(self, now: float, name: str) -> None:
        """A heartbeat arrived. If it is overdue, it has stopped the robot all the same."""
        self._settle(now)
        self._beats[name] = now
        self._never_beat.discard(name)
        self._overdue.discard(name)

    def blockers(self) -> list[str]:
        """Why any resume would be refused."""
        silent = "has not spoken since the switch restarted, and may be down: press and release it"
        return [
            *(f"{name} is held" for name in sorted(self._held)),
            *(f"{name} {silent}" for name in sorted(self._unheard - self._held)),
            *(f"heartbeat {name} is missing" for name in sorted(self._never_beat | self._overdue)),
            *(f"{name} still has an active goal" for name in self.goals),
        ]

    def resume_at(self, now: float, clock: float) -> list[str]:
        """Resume as of a status's `clock`, or return why not.

        Only a clock that this process issued counts, and only once. So a request that was refused is refused for ever,
        and nothing need be stored to keep it so across a restart or a reboot.
        """
        if clock not in self._quotes:
            return [UNQUOTED]
        self._quotes.remove(clock)
        return self.resume(now, clock)

    def resume(self, now: float, sent: float) -> list[str]:
        """Clear the stops that came before the request was `sent`, or return why not."""
        self._settle(now)
        refusals = self.blockers()
        if self.latched and not refusals and not self.last_stop < sent <= now:
            refusals = [OVERTAKEN]
        if self.latched and not refusals:
            self.latched, self._resting = None, True
            self._commanded, self._zeros = -math.inf, BURST
            self._settle(now)
        return refusals

    def command(self, now: float, velocity: Sequence[float]) -> Sequence[float]:
        """What to send for a velocity: its speed, turn, sideways speed, climb, roll and pitch."""
        self._settle(now)
        admitted, usable = self.gate.admit(now, velocity), all(map(math.isfinite, velocity))
        self.input = "unusable" if not usable else "moving" if any(velocity) else "zero"
        self._commanded, self._zeros = now, BURST
        self._resting &= self.gate.is_neutral or not admitted
        return self._limited(velocity) if admitted and usable and not self._resting else ZERO

    def tick(self, now: float) -> bool:
        """Apply the timeouts, and return whether a zero must be sent now."""
        self._settle(now)
        self._ticked = now
        self.gate.watch(now)
        halted = bool(self.latched or self._unheard)
        if now - self._commanded < self.settings.timeout - EARLY:
            return halted
        self.input, self._zeros = "silent", max(self._zeros - 1, -1)
        return halted or self._zeros >= 0 or self.settings.hold_mux

    def idle_time(self, now: float) -> float:
        """After a tick that sent no zero, how long the next may wait, whatever input comes meanwhile."""
        commanded = now if self.input == "silent" else self._commanded
        beats = (last + self.settings.heartbeat_timeout for last in self._beats.values())
        return min(max(min((commanded + self.settings.timeout, *beats)) - EARLY - now, TICK / 10), IDLE)

    def repeat_zeros(self) -> None:
        """Send a burst of zeros again. A new subscriber may be a base that still holds an old command."""
        self._zeros = BURST

    def _follow(self, now: float, name: str) -> None:
        button = self.buttons[name]
        self._held = self._held | {name} if button.is_held() else self._held - {name}
        self._unheard = self._unheard | {name} if button.is_unheard() else self._unheard - {name}
        if not self.latched and (button.is_held() or (button.is_unheard() and not button.is_discovering())):
            self.stop(now, name)
        self._settle(now)

    def _settle(self, now: float) -> None:
        for name, last in self._beats.items():
            if now - last >= self.settings.heartbeat_timeout - EARLY and name not in self._overdue:
                self._overdue.add(name)
                self.stop(now, f"heartbeat {name}")
        if now - self._ticked > STALL:
            self.last_stop = now
        self.gate.hold(bool(self.latched or self._unheard or self._never_beat))

    def _limited(self, velocity: Sequence[float]) -> Sequence[float]:
        """Scale every axis alike, so that the robot keeps to the path that was asked for."""
        speed, turn, sideways, climb, roll, pitch = velocity
        linear, angular = math.hypot(speed, sideways, climb), math.hypot(roll, pitch, turn)
        excess = max(linear / self.settings.max_speed, angular / self.settings.max_turn)
        if excess <= 1:
            return velocity
        self.input = "too fast"
        return [round(axis / excess, 12) for axis in velocity]
