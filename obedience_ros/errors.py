"""Every error that a user can cause. Each message is one line that names the cause."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class ObedienceError(Exception):
    """The root of this package's errors."""


class InputError(ObedienceError, ValueError):
    """An order, scan, log, map or bag that cannot be used."""


class SettingError(ObedienceError, ValueError):
    """A setting that is missing or out of range."""


class UnknownNameError(SettingError):
    """A name that is not one of the choices. The message lists them, and suggests the closest.

    Args:
        kind: What the name is of, such as "setting".
        name: The name that was given.
        choices: The valid names.
    """

    def __init__(self, kind: str, name: object, choices: Iterable[str]) -> None:
        self.kind, self.name, self.choices = kind, name, tuple(choices)
        hint = "".join(f" (did you mean {match!r}?)" for match in get_close_matches(str(name), self.choices, n=1))
        super().__init__(f"unknown {kind} {name!r}{hint}; choose from {', '.join(self.choices)}")


class StorageError(ObedienceError):
    """A stored file that cannot be read or written."""


def check_names(kind: str, names: Iterable[object], choices: Collection[str]) -> None:
    """Raise `UnknownNameError` for the first name that is not a choice.

    Args:
        kind: What the names are of, such as "setting".
        names: The names that a user gave.
        choices: The valid names.
    """
    for name in names:
        if name not in choices:
            raise UnknownNameError(kind, name, choices)


def explain_missing(error: ModuleNotFoundError) -> str:
    """One line that says how to get a module that an optional feature needs."""
    module = (error.name or "").partition(".")[0]
    extras = {"matplotlib": "plots", "rosbags": "bags", "aiohttp": "console"}
    if module in extras:
        return f'this needs {module}: in the checkout, run pip install ".[{extras[module]}]"'
    if module == "rclpy":
        return 'this needs ROS 2: source your installation or, without one, run pip install ".[ros]" in the checkout'
    if module == "gz":
        return "this needs Gazebo's Python bindings: ./run gazebo installs them"
    return str(error)
