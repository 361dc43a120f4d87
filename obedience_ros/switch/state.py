"""What must outlive the switch's process."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stop:
    """Who stopped the robot, and when. The calendar `time` is only ever shown."""

    source: str
    time: float

    @classmethod
    def parse(cls, content: object) -> "Stop":
        """Read what JSON made of one. Raises `ValueError` for anything else."""
        match content:
            case {"source": str(source), "time": float(when) | int(when)} if 0 <= when < 1e11:
                return cls(source, when)
        raise ValueError("not a stop")


@dataclass(frozen=True)
class State:
    """The stop in force, the buttons that hold it, and each button's publishers that must speak after a restart."""

    stop: Stop | None = None
    held: frozenset[str] = frozenset()
    heard: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a button's name and a publisher's id in the graph."""
