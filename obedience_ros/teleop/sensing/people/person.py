"""What the guard and steering are told of someone."""

from typing import NamedTuple


class Person(NamedTuple):
    """Complex numbers on the base frame's axes: the centre in metres, and the velocity over the ground in m/s."""

    position: complex
    velocity: complex
