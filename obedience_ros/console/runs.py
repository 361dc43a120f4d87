"""Finished runs in either simulator, whether they can be compared, and what to try next."""

from dataclasses import dataclass
from typing import Any

from obedience_ros.sim.arm_world import ArmRunState
from obedience_ros.sim.messages import RunMessage

MAX_RUNS = 6


@dataclass(frozen=True)
class Sliders:
    """What the page's sliders did to the hand. Two runs can be compared only if these are equal."""

    pace: float = 1.0
    tremor: float = 0.0
    delay: float = 0.0


class RunLog:
    """A result is the simulator's state at the end of a run, with the `sliders` and the `help` that it was driven with.

    Attributes:
        recent: The last results, newest first. Their `help` is "on", "off", or "mixed" if it changed on the way.
        compared: The last result with help "on" and the last with it "off", of those in which nothing changed.
    """

    def __init__(self) -> None:
        self.recent: tuple[dict[str, Any], ...] = ()
        self.compared: dict[str, dict[str, Any] | None] = {"on": None, "off": None}
        self._last: RunMessage | ArmRunState | None = None
        # Each way in which Help and the sliders have been set during the present run.
        self._help: set[str] = set()
        self._sliders: set[Sliders] = set()

    def use(self, sliders: Sliders) -> None:
        """Note the sliders of an order to move."""
        if not (self._last and self._last.finished):
            self._sliders.add(sliders)

    def follow(self, run: RunMessage | ArmRunState, helped: bool) -> None:
        """Take the simulator's newest state and whether Help is on, and keep the result of a run that has finished."""
        last, self._last = self._last, run
        if last is None or run.run != last.run or run.seconds < last.seconds:
            self._help, self._sliders = set(), set()
        elif run.seconds and not last.finished:
            self._help.add("on" if helped else "off")
            if run.finished:
                self._keep(run, "mixed" if len(self._help) > 1 else min(self._help))

    def advice(self, run: RunMessage, helped: bool) -> str:
        """What someone who drives the simulated base should do next."""
        aided, unaided = self.compared.values()
        if not run.arrived:
            if not helped:
                return "Drive to the green goal. Nothing will brake for you."
            return "Drive to the green goal. On the way, aim at a wall, or set Tremor to 50%."
        if self.warning():
            return "You arrived. To compare, drive both runs with the same settings."
        if not (aided and unaided):
            return f"You arrived. Now drive it again {'without' if aided else 'with'} help."
        return "You arrived. Now try more Tremor or Delay."

    def warning(self) -> str:
        """Why this run does not count, or why the two results cannot be compared."""
        if changed := self._changed():
            return f"{changed} changed on the way, so this run does not count."
        differed = _differences({result["sliders"] for result in self.compared.values() if result})
        return f"{' and '.join(differed)} differed, so these runs cannot be compared." if differed else ""

    def _keep(self, run: RunMessage | ArmRunState, help: str) -> None:
        result = {**vars(run), "help": help, "sliders": next(iter(self._sliders), Sliders())}
        self.recent = (result, *self.recent[: MAX_RUNS - 1])
        if not self._changed():
            self.compared[help] = result

    def _changed(self) -> str:
        """The names of the settings that were changed during the present run."""
        return " and ".join((["Help"] if len(self._help) > 1 else []) + _differences(self._sliders))


def _differences(settings: set[Sliders]) -> list[str]:
    """The names of the sliders that were not the same in all of these."""
    return [name.title() for name in vars(Sliders()) if len({getattr(one, name) for one in settings}) > 1]
