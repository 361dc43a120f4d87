"""A stick with few axes and a mode button, which together order all six axes of an arm."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from obedience_ros.errors import InputError, SettingError
from obedience_ros.reach.limits import Axes
from obedience_ros.settings import Settings, setting

AXIS_NAMES = ("x", "y", "z", "roll", "pitch", "yaw")
STILL = (0.0,) * 6


@dataclass(frozen=True, kw_only=True)
class StickSettings(Settings):
    joy_modes: tuple[str, ...] = setting(
        (),
        "The base-frame axes that the stick on `joy` drives in each mode, such as `[x/y, z/yaw, -pitch/roll]`: one"
        " name for each of `joy_axes`. Empty: `joy` gives no orders.",
    )
    joy_axes: tuple[int, ...] = setting((1, 0), "The stick's axes on `joy`: forwards, then left.", low=0, high=255)
    joy_deadband: float = setting(0.05, "A smaller deflection is none.", low=0, high=0.9)
    mode_button: int = setting(0, "The button on `joy` that changes the mode.", low=0, high=255)
    offer_modes: bool = setting(True, "Offer the most useful mode first. If false, keep the order of `joy_modes`.")
    gripper_button: int = setting(
        -1, "The button on `joy` that closes and opens the gripper, on `close_gripper`; -1 for none.", low=-1, high=255
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for mode in self.joy_modes:
            if len(read_mode(mode)) > len(self.joy_axes):
                raise SettingError(f"the mode {mode!r:.60} of joy_modes has more axes than joy_axes")
        if self.joy_modes and self.mode_button == self.gripper_button:
            raise SettingError("mode_button and gripper_button must differ")


def read_mode(mode: str) -> list[tuple[int, float]]:
    """The index and the sign of each axis in a mode such as "pitch/-roll". Raises SettingError for a bad name."""
    names = [re.fullmatch(f"(-?)({'|'.join(AXIS_NAMES)})", name) for name in mode.lower().split("/")]
    axes = [(AXIS_NAMES.index(name[2]), -1.0 if name[1] else 1.0) for name in names if name]
    if len(dict(axes)) != len(names):
        raise SettingError(f"each of joy_modes must join some of {', '.join(AXIS_NAMES)} with /, unlike {mode!r:.60}")
    return axes


class ModeCycle:
    """Which mode is on, and which one the button gives next (Herlant, Holladay and Srinivasa, 2016).

    The mode never changes by itself. After the stick has moved, the first press gives the most useful other mode.
    Further presses give the rest in turn, so every mode stays as few presses away as in a fixed cycle at its worst.
    """

    def __init__(self, modes: Sequence[str]) -> None:
        self._names, self._axes = modes, [read_mode(mode) for mode in modes]
        self._turns = list(range(len(modes)))
        """The mode that is on, and then those to come."""
        self._used = True

    @property
    def name(self) -> str:
        return self._names[self._turns[0]]

    @property
    def axes(self) -> list[tuple[int, float]]:
        """`read_mode` of the mode that is on."""
        return self._axes[self._turns[0]]

    def use(self) -> None:
        """Note that the operator has moved the arm in this mode."""
        self._used = True

    def press(self, needs: Sequence[float]) -> None:
        """Go to the next mode, given how much work each of the six axes needs. Equal needs give the fixed order."""
        current, *others = self._turns
        if self._used:
            others.sort(key=lambda mode: (mode - current) % len(self._names))
            others.sort(key=lambda mode: -max(needs[axis] for axis, _ in self._axes[mode]))
        self._turns, self._used = [*others, current], False


class ModalStick:
    """Turns the axes and buttons of a `Joy` into orders.

    Args:
        settings: The modes, the axes and the buttons.
        limits: A full order on each of the six axes.
        needs: Gives the argument of `ModeCycle.press`.
    """

    def __init__(self, settings: StickSettings, limits: Sequence[float], needs: Callable[[], Sequence[float]]) -> None:
        self.settings, self._limits, self._needs = settings, limits, needs
        self.modes, self._mode_button = ModeCycle(settings.joy_modes), Button(settings.mode_button)
        self._centred = True
        """Whether the stick has been at rest since the mode changed. A held stick must not drive the new axes."""

    def read(self, axes: Sequence[float], buttons: Sequence[int]) -> Axes:
        """The order in m/s and rad/s. Raises InputError if an axis of the stick is missing, or is not finite."""
        settings, order = self.settings, list(STILL)
        if max(settings.joy_axes) >= len(axes) or not all(math.isfinite(axes[index]) for index in settings.joy_axes):
            raise InputError(f"it needs finite values for joy_axes {settings.joy_axes}, and has {len(axes)} axes")
        if self._mode_button.is_pressed(buttons):
            self.modes.press(self._needs() if settings.offer_modes else STILL)
            self._centred = False
        for index, (axis, sign) in zip(settings.joy_axes, self.modes.axes, strict=False):
            size = max(min(abs(axes[index]), 1.0) - settings.joy_deadband, 0.0) / (1 - settings.joy_deadband)
            order[axis] = math.copysign(size, sign * axes[index]) * self._limits[axis] + 0.0
        self._centred |= all(abs(axes[index]) <= settings.joy_deadband for index in settings.joy_axes)
        if not (self._centred and any(order)):
            return STILL
        self.modes.use()
        return tuple(order)


class Button:
    """Finds the presses of one button. One that is down in the first message is stuck or held, and is no press."""

    def __init__(self, index: int) -> None:
        self._index, self._down = index, True

    def is_pressed(self, buttons: Sequence[int]) -> bool:
        """Whether it has gone down since the last message."""
        was_down, self._down = self._down, 0 <= self._index < len(buttons) and bool(buttons[self._index])
        return self._down and not was_down
