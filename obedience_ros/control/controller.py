"""What the assistant and the reacher have in common: one operator at a time, their preferences, and their veto."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Generic, Protocol, TypeVar

from obedience_ros.control.preferences import S
from obedience_ros.profiles import Storable

VETO_WINDOW = 1.0
"""Seconds after a correction within which a stop or `insist` counts as a veto of it."""


class Learnt(Storable, Protocol):
    """What has been learnt about one operator, with the preferences that they chose."""

    preferences: dict[str, Any]


L = TypeVar("L", bound=Learnt)


class Controller(ABC, Generic[S, L]):
    """Shares the control of a robot with one operator.

    Attributes:
        settings: What it was started with.
        in_force: Those settings, with the present operator's preferences.
        operator: What has been learnt about the present operator.
    """

    def __init__(self, settings: S, operator: L) -> None:
        self.settings, self._time = settings, -math.inf
        self.use(operator)

    def use(self, operator: L) -> None:
        """Serve this operator from now on. What is known of the world stays."""
        self.operator, self._corrected = operator, -math.inf
        self.in_force = self.settings.with_preferences(operator.preferences)

    def state(self) -> dict[str, Any]:
        """What was learnt about the operator, ready for JSON."""
        return self.operator.state()

    def restore(self, state: Any) -> None:
        """Take up what `state()` gave. Raises `InputError`, and changes nothing, if it does not fit."""
        self.operator.restore(state)
        self.use(self.operator)

    def adjust(self, **preferences: Any) -> None:
        """Change this operator's preferences, which `state()` then keeps.

        Args:
            preferences: `steering` and, for driving, a lower `max_speed`, `max_reverse` or `max_turn`.

        Raises:
            SettingError: For any other name, a bad value, or a limit above the one in `settings`.
        """
        changes = self.settings.check_changes(preferences)
        self.operator.preferences.update(changes)
        self.in_force = replace(self.in_force, **changes)

    def preference(self, name: str) -> Any:
        """The value in force of a setting that `adjust` takes."""
        return self.in_force.preference(name)

    def veto(self) -> bool:
        """Count a stop or `insist`, once, against a correction of the last second. Returns whether there was one."""
        vetoed, self._corrected = 0 <= self._time - self._corrected <= VETO_WINDOW, -math.inf
        if vetoed:
            self._count_veto()
        return vetoed

    def reflect(self) -> None:
        """Learn from the last order, where that is left until its command has been sent."""

    @abstractmethod
    def _count_veto(self) -> None:
        """Learn that the operator refused a correction."""
