"""Where the shipped parameter files are, whether this is a checkout, a pip install or a colcon install."""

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
    presets = {path.stem: path for path in sorted(config_folder().glob("*.yaml"))}
    if (found := presets.get(name.strip().lower())) is None:
        raise UnknownNameError("preset", name, presets)
    return found
