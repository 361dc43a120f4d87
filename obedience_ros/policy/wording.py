"""One option against another, in plain words: "It is 6 s quicker and as safe"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from obedience_ros.irl.checks import Array

_COMPARATIVES = {
    "time": {"less": "quicker", "more": "slower", "same": "as quick"},
    "risk": {"less": "safer", "more": "riskier", "same": "as safe"},
    "distance": {"less": "shorter", "more": "longer", "same": "as short"},
    "cost": {"less": "cheaper", "more": "dearer", "same": "as cheap"},
}
_Phrase = tuple[str, str]  # A verb, and the rest.


@dataclass(frozen=True)
class Wording:
    """The words that came with an order.

    Attributes:
        options: The name of each row.
        values: Each feature's value for each option, as it was given. None is unknown.
        labels: What to call an option or a feature. A feature's may instead be its words for `less`, `more` and `same`.
        units: Each feature's unit. Without one, a difference has no number.
    """

    options: Sequence[str] = ()
    values: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    labels: Mapping[str, Any] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    def option(self, row: int) -> str:
        """What to call a row."""
        return self._label(self.options[row]) if self.options else f"option {row}"

    def compare(self, names: Sequence[str], contrast: Array, weights: Array, order: int, rival: int) -> str:
        """The two features that most favour the `rival`, the one that most tells against it, and what is unknown.

        Args:
            names: The policy's columns.
            contrast: The rival's features less the order's.
            weights: One for each column.
            order: The ordered row.
            rival: The row that is compared with it.
        """
        unknown = [name for name, cells in self.values.items() if cells[order] is None or cells[rival] is None]
        worths = (contrast * weights).tolist()
        known = [index for index, name in enumerate(names) if self._feature(name) not in unknown]
        chief = {self._feature(names[index]): index for index in sorted(known, key=lambda index: abs(worths[index]))}
        ranked = sorted(chief.values(), key=lambda index: -worths[index])
        pros = [self._differ(names[index], contrast[index], rival) for index in ranked[:2] if worths[index] > 0]
        cons = [self._differ(names[index], contrast[index], rival) for index in ranked[-1:] if worths[index] < 0]
        if len(pros) == 1 and not cons:
            level = [names[index] for index in known if not contrast[index] and names[index] in (self.values or names)]
            pros += [("is", word) for name in level if (word := self._word(name, "same"))][:1]
        sentence = f"It {_join(pros)}{f', but {_join(cons, pros[-1][0])}' if cons else ''}." if pros else ""
        gaps = [f"I do not know how they compare in {self._label(name)}." for name in unknown[:2]]
        return " ".join([sentence, *gaps]).strip()

    def _differ(self, name: str, difference: float, row: int) -> _Phrase:
        feature, direction = self._feature(name), "more" if difference > 0 else "less"
        value, label = self.values[feature][row] if feature in self.values else None, self._label(feature)
        if isinstance(value, str):
            return "has", f"{self._label(value)} as its {label}"
        amount = ""
        if unit := self.units.get(name):
            amount = f"{np.format_float_positional(abs(difference), 3, fractional=False, trim='-')} {unit} "
        if word := self._word(name, direction):
            return "is", amount + word
        if isinstance(value, bool):
            return "has", label if value else f"no {label}"
        return "has", f"{amount}{direction} {label}"

    def _feature(self, column: str) -> str:
        """A category's columns are named `feature=value`."""
        return column if column in self.values or not self.values else column.partition("=")[0]

    def _label(self, name: str) -> str:
        return label if isinstance(label := self.labels.get(name), str) else name.replace("_", " ")

    def _word(self, name: str, direction: str) -> str | None:
        words = self.labels.get(name, _COMPARATIVES.get(name))
        return words.get(direction) if isinstance(words, Mapping) else None


def _join(phrases: Sequence[_Phrase], last_verb: str = "") -> str:
    """Leave out a verb that has just been said."""
    said = [last_verb, *(verb for verb, _ in phrases)]
    return " and ".join(rest if verb == said[place] else f"{verb} {rest}" for place, (verb, rest) in enumerate(phrases))
