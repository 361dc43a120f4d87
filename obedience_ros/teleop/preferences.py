"""Settings that an operator may change while running, and that are kept in their profile."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from obedience_ros.errors import SettingError, UnknownNameError
from obedience_ros.settings import specs
from obedience_ros.teleop.settings import AssistantSettings, SteeringSettings

S = TypeVar("S", bound=SteeringSettings)
PREFERENCES = ("steering", "max_speed", "max_reverse", "max_turn")


def read_preferences(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, checked. Raises SettingError for a name or a value that cannot be a preference."""
    for name in values:
        if name not in PREFERENCES:
            raise UnknownNameError("preference", name, PREFERENCES)
    return {name: specs(AssistantSettings)[name].read(value) for name, value in values.items()}


def with_preferences(settings: S, stored: Mapping[str, Any]) -> S:
    """The settings for an operator. What was stored never lifts a limit, nor a `steering` of `never`."""
    allowed = {name: value for name, value in stored.items() if not _lifts(settings, name, value)}
    return replace(settings, **allowed | ({"steering": "never"} if settings.steering == "never" else {}))


def check_changes(settings: SteeringSettings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """`read_preferences`, which also refuses a limit above that of the `settings`."""
    checked = read_preferences(changes)
    for name, value in checked.items():
        if _lifts(settings, name, value):
            raise SettingError(f"{name} can only be lowered while running: {value} is above {_top(settings, name):g}")
    return checked


def _lifts(settings: SteeringSettings, name: str, value: Any) -> bool:
    return name != "steering" and (value is None or value > _top(settings, name))


def _top(settings: Any, name: str) -> float:
    return float(getattr(settings, "reverse_speed" if name == "max_reverse" else name))
