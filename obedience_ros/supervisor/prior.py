"""Other people's weights, as a new operator's prior."""

import json
from pathlib import Path

from obedience_ros.errors import SettingError

MAX_BYTES = 2**24


def read_prior(path: str) -> dict[str, float]:
    """θ/β by name, from what `obedience fit --json` printed, less undetermined weights. Raises `SettingError`."""
    try:
        with Path(path).expanduser().open("rb") as file:
            fitted = json.loads(file.read(MAX_BYTES))
        beta, undetermined = fitted.get("beta") or 1.0, fitted.get("undetermined", ())
        weights = {name: weight / beta for name, weight in fitted["weights"].items() if name not in undetermined}
    except (OSError, RuntimeError, ValueError) as error:
        raise SettingError(f"cannot read the prior_file {path}: {error}") from None
    except (LookupError, TypeError, AttributeError, ArithmeticError):
        weights = {}
    if not (weights and all(abs(weight) <= 1e30 for weight in weights.values())):
        raise SettingError(f'the prior_file {path} needs finite "weights" by name, as `obedience fit --json` prints')
    return weights
