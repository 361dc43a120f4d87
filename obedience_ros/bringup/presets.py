"""Where the shipped parameter files are, whether this is a checkout, a pip install or a colcon install."""

from collections.abc import Iterable
from itertools import permutations
from pathlib import Path

from obedience_ros.errors import StorageError, UnknownNameError


def config_folder() -> Path:
    """`config/` of the checkout, or else of the prefix that this package was installed under."""
    above = Path(__file__).resolve().parents
    for folder in (above[2], *(prefix / "share" / "obedience_ros" for prefix in above)):
        if (folder / "package.xml").is_file() and (folder / "config").is_dir():
            return folder / "config"
    raise StorageError(f"no share/obedience_ros/config was installed with {above[1]}")


def preset_path(name: str) -> Path:
    """The parameter file of a preset such as "jackal"."""
    presets = {path.stem: path for path in sorted(config_folder().glob("*.yaml")) if "+" not in path.stem}
    if (found := presets.get(name.strip().lower())) is None:
        raise UnknownNameError("preset", name, presets)
    return found


def preset_paths(names: Iterable[str]) -> list[Path]:
    """The files of these presets, and then those for a pair of them, such as `jackal+joystick` for its own pad."""
    paths = [preset_path(name) for name in names]
    pairs = (one.with_stem(f"{one.stem}+{other.stem}") for one, other in permutations(dict.fromkeys(paths), 2))
    return paths + [pair for pair in pairs if pair.is_file()]
