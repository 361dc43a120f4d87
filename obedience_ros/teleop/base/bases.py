"""The kinds of base, and the settings that select each."""

from collections.abc import Callable

from obedience_ros.teleop.base.car import CarKinematics
from obedience_ros.teleop.base.kinematics import Kinematics
from obedience_ros.teleop.base.settings import BodySettings

BASES: dict[type[Kinematics], Callable[[BodySettings], bool]] = {
    CarKinematics: lambda body: body.min_turn_radius > 0,
}


def kinematics_for(body: BodySettings) -> Kinematics:
    """The first of `BASES` that the settings select, or else a base that can spin."""
    return next((base for base, selected in BASES.items() if selected(body)), Kinematics)(body)
