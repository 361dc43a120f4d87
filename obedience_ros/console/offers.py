"""Options that a task puts on the page, so that a person can give the supervisor an order."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from obedience_ros.schema import Length, Text, dumps
from obedience_ros.supervisor.messages import Id

MAX_OPTIONS = MAX_FEATURES = 50
Cell = int | float | bool | Text | None


@dataclass(frozen=True)
class Offer:
    """A message on `offers`: an order that lacks only its `order` key, which the person then chooses."""

    id: Id
    options: Annotated[dict[str, dict[str, Cell]], Length(1, MAX_OPTIONS)]
    labels: dict[str, Text | dict[str, Text]] = field(default_factory=dict)
    units: dict[str, Text] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.features) > MAX_FEATURES:
            raise ValueError(f"a page shows at most {MAX_FEATURES} features")

    @property
    def features(self) -> list[str]:
        """Every feature that any option has, in the order in which they were given."""
        return list(dict.fromkeys(name for row in self.options.values() for name in row))

    def order(self, option: int) -> str:
        """The message for `orders` that chooses the option of this index."""
        return dumps({**vars(self), "order": list(self.options)[option]})

    def table(self) -> dict[str, Any]:
        """The words to show: a heading for each feature, and for each option its name and then its cells."""
        features = self.features
        return {
            "columns": [self._label(feature) for feature in features],
            "rows": [
                [self._label(name), *(self._cell(row.get(feature), feature) for feature in features)]
                for name, row in self.options.items()
            ],
        }

    def _label(self, name: str) -> str:
        return label if isinstance(label := self.labels.get(name), str) else name

    def _cell(self, value: Cell, feature: str) -> str:
        if value is None or isinstance(value, bool):
            return {None: "unknown", True: "yes", False: "no"}[value]
        if isinstance(value, str):
            return self._label(value)
        return f"{value:{'g' if isinstance(value, float) else 'd'}} {self.units.get(feature, '')}".rstrip()
