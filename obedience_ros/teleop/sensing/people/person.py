"""What the guard and steering are told of someone."""

from typing import NamedTuple


class Person(NamedTuple):
    """Someone near the robot. The numbers are complex, on the base frame's axes.

    Attributes:
        position: The centre of their body, in metres.
        velocity: Over the ground, in m/s.
        may_set_off: False for a pair of legs that never moved, while nobody else is about. It may be furniture.
        unseen: The seconds for which `position` has only been predicted.
    """

    position: complex
    velocity: complex
    may_set_off: bool = True
    unseen: float = 0.0
