"""The options that several commands take, each declared once."""

from argparse import ArgumentParser, ArgumentTypeError
from os import W_OK, access
from pathlib import Path
from typing import Any


def picture_path(text: str, suffixes: tuple[str, ...] = (".png", ".svg", ".pdf")) -> Path:
    """The `type` of an argument that names a picture. It refuses a bad path before the work begins, and not after."""
    path = Path(text).expanduser()
    if path.suffix.lower() not in suffixes:
        raise ArgumentTypeError(f"must end in {' or '.join(suffixes)}, unlike {text}")
    if path.is_dir() or not path.parent.is_dir() or not access(path if path.exists() else path.parent, W_OK):
        raise ArgumentTypeError(f"cannot write {path.absolute()}: its folder must exist and be writable")
    return path


def seed(text: str) -> int:
    """The `type` of an argument that seeds a simulation. Its range is that of the nodes' `seed` parameters."""
    if not 0 <= int(text) <= 2**31:
        raise ArgumentTypeError(f"must be from 0 to {2**31}, not {text}")
    return int(text)


_SHARED: dict[str, dict[str, Any]] = {
    "params": {"action": "append", "default": [], "metavar": "FILE"},
    "json": {"action": "store_true"},
    "plot": {"type": picture_path, "metavar": "FILE"},
    "seed": {"type": seed, "default": 0},
    "odometry": {"metavar": "TOPIC"},
    "decimal": {"choices": ".,", "metavar": "MARK"},
    "port": {"type": int},
    "no_browser": {"action": "store_true"},
}


def add_shared(parser: ArgumentParser, **helps: str) -> None:
    """Declare some of the shared options. Each keyword names one, and gives its line of this command's `--help`."""
    for name, text in helps.items():
        parser.add_argument(f"--{name.replace('_', '-')}", help=text, **_SHARED[name])
