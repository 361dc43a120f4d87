"""The switch's rules against a separate account of events, over random histories. Exits with 1 on a breach.

python -m benchmarks.histories [--histories 100000] [--quick]

A history has kills at any point, a disk that lags, restarts, freezes, and reboots that reset the clock; requests that
are delayed and reordered; a panel that repeats a fresh, stale or early `resume_at`; slow senders; and buttons that come
and go, on each middleware's way of naming a message's sender.
"""

import argparse
import itertools
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from obedience_ros.switch.latch import recover
from obedience_ros.switch.rules import TICK, Switch
from obedience_ros.switch.settings import SwitchSettings
from obedience_ros.switch.state import State

SETUPS = [SwitchSettings()] * 3 + [SwitchSettings(heartbeats=["radio"], heartbeat_timeout=2)]
PUSHES = [0.03, 0.5, 0.5, 0.5, -0.5, 1e30, math.nan, -math.inf]
EVENTS = {"wait": 10, "push": 4, "centre": 3, "let_go": 0.5, "send_stop": 1, "send_resume": 4, "deliver": 7}
EVENTS |= {"toggle": 1.5, "replace_button": 0.3, "cut_link": 0.3, "write": 2, "freeze": 0.3}
EVENTS |= {"kill": 0.6, "exit": 0.6, "reboot": 0.6, "set_panel": 2.5}
CASES = (
    *("motions", "orders while stopped", "orders before neutral", "slow orders before neutral", "resumes"),
    *("overtaken resumes", "resumes with a button down", "kills before a stop was written", "presses while away"),
    *("quoted resumes", "repeats of a refused resume", "early resumes that came due", "resumes from an earlier boot"),
)


@dataclass
class Button:
    id: str
    streams: bool
    found: float  # When the present switch discovers it.
    down: bool = False
    heard: bool = False  # By the present switch.
    known: bool = False  # To any switch, as far as the account can tell.


@dataclass
class Quote:
    """A value for `resume_at`. `issued` is when a status had it, by the account's time; NaN if none ever did."""

    clock: float
    issued: float
    boot: int
    refused: bool = False


class SwitchHistory:
    """Each method named in `EVENTS` is something that may happen next. The account's time, `now`, never goes back."""

    def __init__(self, seed: int, seen: Counter[str]) -> None:
        self.rng, self.seen, self.ids = random.Random(seed), seen, map(str, itertools.count())
        self.settings, self.middleware = self.rng.choice(SETUPS), self.rng.choice(["fast", "cyclone"])
        self.now, self.boot, self.disk, self.on_disk = 0.0, 0, (State(), None), set()
        self.buttons = [self._new_button() for _ in range(2)]
        self.order, self.period, self.ordered = self.rng.choice([None, 0.5]), 0.05, -math.inf
        self.axis = 0
        self.requests: list[tuple[str, float]] = []
        self.stopped, self.stopped_at, self.link_up = False, -math.inf, True
        self.booted, self.quotes = 0.0, list[Quote]()
        self.panel: Quote | None = None
        self._start()

    @property
    def clock(self) -> float:
        """The switch's steady clock, which starts again at each boot."""
        return self.now - self.booted

    def run(self) -> None:
        for event in self.rng.choices(list(EVENTS), list(EVENTS.values()), k=40):
            self.now += 0.001
            getattr(self, event)()
        self._recover()

    def wait(self, seconds: float | None = None) -> None:
        seconds = seconds or self.rng.choice([TICK, TICK, 0.2, 0.2, 0.6, 1.4, 3.2])
        for _ in range(round(seconds / (step := min(seconds, 0.2)))):
            self.now += step
            found = [one for one in self.buttons if one.found <= self.now]
            for button in (one for one in found if one.streams):
                self._speak(button)
            self.switch.see(self.clock, "e_stop", frozenset(one.id for one in found))
            for button in found:
                button.known |= button.heard
            self._beat()
            if self.order is not None and self.now - self.ordered >= self.period - 1e-9:
                self._command()
            zero = self.switch.tick(self.clock)
            self.rolling &= not zero
            assert zero or not self.stopped, "no zero while stopped"
            assert not self.rolling or self.now - self.commanded < self.settings.timeout, "silence did not mean zero"
            if self.rolling:
                woken = self.now + self.switch.idle_time(self.clock)
                assert woken - self.commanded < self.settings.timeout, "it would sleep through the timeout"
            self.owes_neutral &= self.stopped or not self.neutral
            self.quotes.append(Quote(self.switch.issue_clock(self.clock), self.now, self.boot))
            self._repeat_panel()

    def push(self) -> None:
        if self.order == 0:
            self.period = self.rng.choice([0.05, 0.05, 0.5, 1.0, 2.4])
        elif self.order is None:
            return  # A sender that went quiet with no zero is centred before it is pushed again.
        if (order := self.rng.choice(PUSHES)) is not self.order:  # A change is sent at once, whatever the period.
            self.order, self.axis = order, self.rng.choice([0, 0, 1, 2, 5])
            self._command()

    def centre(self) -> None:
        self.order = 0.0
        self._command()

    def let_go(self) -> None:
        self.order, self.neutral = None, True

    def send_stop(self) -> None:
        self.requests.append(("stop", self.now))

    def send_resume(self) -> None:
        self.requests.append(("resume", self.now))

    def set_panel(self) -> None:
        """The panel takes a value, and repeats it from now on. Its link may be down for a while."""
        if self.quotes:
            latest, ahead = self.quotes[-1], self.rng.choice([0.2, 1.0, 3.0])
            early = Quote(latest.clock + ahead, math.nan, self.boot)
            self.panel = self.rng.choice([latest, latest, early, self.rng.choice(self.quotes)])

    def deliver(self) -> None:
        if self.requests:
            verb, sent = self.requests.pop(self.rng.randrange(len(self.requests)))
            if verb == "stop":
                self.switch.stop(self.clock, "service")
                self._halt()
            else:
                self._resume(sent)

    def toggle(self) -> None:
        button = self.rng.choice([one for one in self.buttons if one.down] or self.buttons)
        if self.rng.random() < 0.2:
            button = self.rng.choice(self.buttons)
        button.down = not button.down
        self._speak(button)

    def replace_button(self) -> None:
        self.buttons[self.rng.randrange(len(self.buttons))] = self._new_button()

    def cut_link(self) -> None:
        self.link_up = not self.link_up

    def write(self) -> None:
        self.disk = self.switch.state(), str(self.boot)
        self.on_disk = {one.id for one in self.buttons if one.known}

    def freeze(self) -> None:
        self.now += self.rng.choice([0.3, 1.1, 116, 1e6])

    def kill(self) -> None:
        self.seen["kills before a stop was written"] += self.stopped and not self.disk[0].stop
        self._halt()
        self._start()

    def exit(self) -> None:
        self.write()
        self.disk = self.disk[0], None
        self._start()

    def reboot(self) -> None:
        """The power fails once the disk has caught up. The buttons are on other computers."""
        self.write()
        self.boot, self.booted = self.boot + 1, self.now
        self._start()

    def _start(self) -> None:
        self.now += 0.5
        for button in self.buttons:
            button.heard, button.known = False, button.id in self.on_disk
            button.found = self.now + self.rng.choice([0, 0, 0.5, 2.5])
            if not button.down and self.rng.random() < 0.15:
                button.down = True
                self.seen["presses while away"] += button.known
        self.switch = Switch(self.settings, self.clock, recover(self.disk, str(self.boot)), {"e_stop": False})
        if not self.switch.latched:
            self.write()
        self.owes_neutral, self.neutral, self.rolling = True, self.order is None, False
        self.commanded = self.beaten = self.now

    def _new_button(self) -> Button:
        return Button(next(self.ids), self.rng.random() < 0.6, self.now)

    def _speak(self, button: Button) -> None:
        if button.found <= self.now:
            sender = {"fast": button.id, "cyclone": f"handle {button.id}"}[self.middleware]
            if not button.down:  # As the node does.
                self.switch.see(
                    self.clock, "e_stop", frozenset(one.id for one in self.buttons if one.found <= self.now)
                )
            self.switch.press(self.clock, "e_stop", sender, button.down)
            if button.down and not (self.stopped and button.streams):
                self.stopped = self.owes_neutral = True
            button.heard = True

    def _beat(self) -> None:
        if self.settings.heartbeats:
            if self.now - self.beaten >= self.settings.heartbeat_timeout + 0.5:
                self.stopped = self.owes_neutral = True
            if self.link_up:
                self.switch.beat(self.clock, "radio")
                self.beaten = self.now

    def _halt(self) -> None:
        self.stopped, self.owes_neutral, self.stopped_at = True, True, self.now

    def _is_pressed(self) -> bool:
        return any(one.down and one.known for one in self.buttons)

    def _repeat_panel(self) -> None:
        if (quote := self.panel) is None or not self.link_up:
            return
        refusals = self.switch.resume_at(self.clock, quote.clock)
        if self.stopped:
            is_due = self.switch.last_stop < quote.clock <= self.clock
            self.seen["quoted resumes"] += not refusals
            self.seen["repeats of a refused resume"] += quote.refused
            self.seen["early resumes that came due"] += is_due and math.isnan(quote.issued)
            self.seen["resumes from an earlier boot"] += is_due and quote.boot != self.boot
            assert refusals or not quote.refused, "a resume that had been refused was obeyed"
        quote.refused |= bool(refusals)
        self._judge_resume(quote.issued, refusals)

    def _resume(self, sent: float) -> list[str]:
        return self._judge_resume(sent, self.switch.resume(self.clock, sent - self.booted))

    def _judge_resume(self, sent: float, refusals: list[str]) -> list[str]:
        if self.stopped:
            self.seen["overtaken resumes"] += sent < self.stopped_at
            self.seen["resumes with a button down"] += self._is_pressed()
            self.seen["resumes"] += not refusals
            assert refusals or sent > self.stopped_at, "a resume undid a later stop"
            assert refusals or not self._is_pressed(), "a resume with a button down"
        self.stopped &= bool(refusals)
        self.owes_neutral &= self.stopped or not self.neutral
        return refusals

    def _command(self) -> Sequence[float]:
        velocity = [0.0] * 6
        velocity[self.axis] = self.order
        self.ordered = self.commanded = self.now
        self.neutral = self.order == 0
        self.owes_neutral &= self.stopped or not self.neutral
        sent = self.switch.command(self.clock, velocity)
        self.rolling = any(sent)
        self.seen["motions"] += self.rolling
        assert math.hypot(*sent) <= self.settings.max_turn + 1e-9, "too fast, or not a number"
        if not self.neutral and (self.stopped or self.owes_neutral):
            slow = "slow " * (self.period >= 1)
            self.seen["orders while stopped" if self.stopped else f"{slow}orders before neutral"] += 1
            assert not self.rolling, "motion while stopped" if self.stopped else "motion before neutral"
        assert not (self.rolling and self._is_pressed()), "motion with a button down"
        return sent

    def _recover(self) -> None:
        """Whatever happened, a person can always get the robot going again."""
        self.link_up, self.order, self.panel = True, 0.0, None
        self.wait(3.2)
        for button in self.buttons:
            button.down = False
            self._speak(button)
        self.wait(0.6)
        assert not (refusals := self._resume(self.now)), f"stranded: {refusals}"
        self._command()
        self.order = 0.5
        assert max(self._command()) == 0.5, "stranded after a resume"


def check(seeds: range) -> Counter[str]:
    """How often each of `CASES` arose. Raises `AssertionError` at the first breach."""
    seen: Counter[str] = Counter()
    for seed in seeds:
        try:
            SwitchHistory(seed, seen).run()
        except AssertionError as error:
            raise AssertionError(f"history {seed}: {error}") from error
    return seen


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=100_000)
    parser.add_argument("--quick", action="store_const", const=1000, dest="histories")
    count = parser.parse_args(argv).histories
    seen = check(range(count))
    print(f"{count} histories, and no breach, in:", *(f"{seen[case]:>9} {case}" for case in CASES), sep="\n")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
