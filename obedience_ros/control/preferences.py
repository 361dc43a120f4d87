"""Settings that an operator may change while running, and that are kept in their profile."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar, cast

from obedience_ros.errors import SettingError, check_names
from obedience_ros.settings import Settings, setting, specs

S = TypeVar("S", bound="SteeringSettings")


@dataclass(frozen=True, kw_only=True)
class SteeringSettings(Settings):
    """The settings of anything that helps an operator. Every preference other than `steering` is an upper limit."""

    preferences: ClassVar[tuple[str, ...]] = ("steering",)

    steering: str = setting(
        "auto", "When help may add to an order. Live, and kept for each operator.", choices=("auto", "never", "always")
    )

    def preference(self, name: str) -> Any:
        """The value of a preference. A subclass fills in a limit that was left unset."""
        return getattr(self, name)

    @classmethod
    def read_preferences(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values, checked. Raises `SettingError` for a name or a value that cannot be a preference."""
        check_names("preference", values, cls.preferences)
        return {name: specs(cast(type, cls))[name].read(value) for name, value in values.items()}

    def check_changes(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Like `read_preferences`, but it also refuses a limit that is above the one in these settings."""
        checked = self.read_preferences(changes)
        for name, value in checked.items():
            if self._lifts(name, value):
                top = self.preference(name)
                raise SettingError(f"{name} can only be lowered while running: {value} is above {top:g}")
        return checked

    def with_preferences(self: S, stored: Mapping[str, Any]) -> S:
        """The settings for one operator. What was stored never lifts a limit, nor a `steering` of `never`."""
        allowed = {name: value for name, value in stored.items() if not self._lifts(name, value)}
        return replace(self, **allowed | ({"steering": "never"} if self.steering == "never" else {}))

    def _lifts(self, name: str, value: Any) -> bool:
        return name != "steering" and (value is None or value > self.preference(name))
