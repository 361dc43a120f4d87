"""Other people's weights, as a new operator's prior."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from obedience_ros.errors import SettingError
from obedience_ros.schema import Within, loads

MAX_BYTES = 2**24


@dataclass(frozen=True)
class _Fitted:
    """The part of what `obedience fit --json` prints that a prior needs. It may also be typed by hand."""

    weights: dict[str, float]
    beta: Annotated[float, Within(0)] | None = None
    undetermined: tuple[str, ...] = ()


def read_prior(path: str) -> dict[str, float]:
    """θ/β by name, from what `obedience fit --json` printed, less undetermined weights. Raises `SettingError`."""
    try:
        with Path(path).expanduser().open("rb") as file:
            fitted = loads(_Fitted, file.read(MAX_BYTES + 1), "its content", limit=MAX_BYTES)
    except (OSError, RuntimeError, ValueError) as error:
        raise SettingError(f"cannot read the prior_file {path}: {error}") from None
    beta = fitted.beta or 1.0
    weights = {name: weight / beta for name, weight in fitted.weights.items() if name not in fitted.undetermined}
    if not (weights and all(abs(weight) <= 1e30 for weight in weights.values())):
        raise SettingError(f'the prior_file {path} needs finite "weights" by name, as `obedience fit --json` prints')
    return weights
