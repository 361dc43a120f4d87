"""Tells a topic's publishers apart by how they number their messages, for Jazzy, which does not say who sent one."""

from dataclasses import dataclass
from itertools import count

MAX_SENDERS, MAX_REMEMBERED = 64, 10_000


@dataclass
class _Sender:
    name: str
    stamp: int = 0
    number: int = 0
    down: bool = False


class Senders:
    """Each publisher counts up by itself, so a message is from the one whose last number is nearest below its own."""

    def __init__(self) -> None:
        self._senders: list[_Sender] = []
        self._names = (f"sender {number}" for number in count(1))
        self._heard: dict[tuple[int, int], str] = {}

    def identify(self, stamp: int, number: int, down: bool) -> str:
        """A name for the publisher of the message with this source stamp and sequence number, however often heard."""
        if (stamp, number) not in self._heard:
            self._heard[stamp, number] = self._assign(stamp, number, down)
            if len(self._heard) > MAX_REMEMBERED:
                del self._heard[next(iter(self._heard))]
        return self._heard[stamp, number]

    def _assign(self, stamp: int, number: int, down: bool) -> str:
        # Where two could have sent it, take the one that it changes least: a doubtful false must release nobody.
        earlier = (one for one in self._senders if one.number < number)
        sender = max(earlier, key=lambda one: (one.number, one.down == down), default=None)
        if not down and not (sender and sender.number == number - 1):
            for one in self._senders:
                if one.stamp > stamp and one.number > number and not one.down:
                    return one.name  # It was overtaken on its way, which shows no further publisher.
        sender = sender or _Sender(next(self._names))
        sender.stamp, sender.number, sender.down = stamp, number, down
        self._senders = [*(one for one in self._senders[-MAX_SENDERS:] if one is not sender), sender]
        return sender.name
