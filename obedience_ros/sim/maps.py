"""Maps as map_server saves them: a YAML file that describes an image."""

import cmath
import os
from dataclasses import MISSING, dataclass
from pathlib import Path, PureWindowsPath

import numpy as np
import yaml
from PIL import Image

from obedience_ros.errors import InputError, SettingError
from obedience_ros.settings import Settings, setting, specs
from obedience_ros.sim.occupancy import Occupancy
from obedience_ros.sim.world import World

MAX_YAML_BYTES = 2**16
MAX_CELLS = 80_000_000
_UNKNOWN_SHADE = 205
_UNREADABLE = (OSError, ValueError, RecursionError, SyntaxError, yaml.YAMLError, Image.DecompressionBombError)
"""Pillow raises `SyntaxError` for a broken PNG chunk."""


@dataclass(frozen=True, kw_only=True)
class _Description(Settings):
    image: str = setting(MISSING, "The image, from this file's folder.")
    resolution: float = setting(MISSING, "The side of a pixel.", unit="m", low=0.001, high=10)
    origin: tuple[float, ...] = setting((0.0, 0.0, 0.0), "The lower left corner: x, y, yaw.", low=-1e8, high=1e8)
    negate: bool = setting(False, "Whether black is free.")
    free_thresh: float = setting(0.196, "A pixel less occupied than this is free.", low=0, high=1)
    mode: str = setting("trinary", "What shades mean.", choices=("trinary", "scale", "raw"))


def read_map(path: Path) -> World:
    """The world in a map's YAML file. Whatever is not known to be free is solid."""
    path = _expanded(path)
    try:
        description = _describe(path)
        solid = ~_free(_find_image(path, description.image), description)[::-1]
    except _UNREADABLE as error:
        raise InputError(f"cannot use the map {path}: {' '.join(str(error).split())}") from error
    x, y, yaw = description.origin
    grid = Occupancy(solid, complex(x, y), cmath.rect(description.resolution, yaw))
    return World(grid, grid.walls())


def _expanded(path: Path | str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 `Path.expanduser` raises on an unknown user.


def _describe(path: Path) -> _Description:
    if path.suffix.lower() in Image.registered_extensions():
        raise InputError("this is the image; give the YAML file that describes it")
    if path.stat().st_size > MAX_YAML_BYTES:
        raise InputError(f"a map's YAML file may have at most {MAX_YAML_BYTES} bytes")
    content = yaml.load(path.read_bytes(), yaml.BaseLoader)  # Text only: an image may be called 1.10 or no.
    if not isinstance(content, dict):
        raise InputError("expected lines such as 'image: map.pgm' and 'resolution: 0.05'")
    values = {name: value for key, value in content.items() if (name := key.lower()) in specs(_Description)}
    if any(not isinstance(item, str) for value in values.values() for item in value):
        raise InputError("its values must be plain numbers, text or lists of numbers")
    description = _Description.parse(values)
    if len(description.origin) != 3:
        raise SettingError(f"origin must be three numbers, x, y and yaw, not {values['origin']!r:.80}")
    return description


def _find_image(path: Path, name: str) -> Path:
    """Old map savers write the image's full path, which goes stale when the pair of files is copied elsewhere."""
    named, beside = path.parent / _expanded(name), path.parent / PureWindowsPath(name).name
    return beside if beside.is_file() and not named.is_file() else named


def _free(path: Path, description: _Description) -> np.ndarray:
    with Image.open(path) as image:
        if image.width * image.height > MAX_CELLS:
            raise InputError(f"its image may have at most {MAX_CELLS:,} pixels")
        if image.mode.startswith("I"):  # Pillow clips 16-bit shades when it converts them.
            shades, alpha = np.asarray(image) >> 8, 255
        else:
            shades, alpha = np.moveaxis(np.asarray(image.convert("LA")), -1, 0)
    levels = np.arange(256)
    if description.mode == "raw":
        is_free = levels / 100 < description.free_thresh
    else:
        is_free = (levels if description.negate else 255 - levels) / 255 < description.free_thresh
        # Nav2's saver paints the unknown in a shade that its own default threshold then reads as free.
        is_free[_UNKNOWN_SHADE] &= description.mode != "trinary"
        is_free[_outside_shades(shades, is_free, description.negate)] = False
    free = is_free[shades] & (alpha == 255)
    if not free.any():
        raise InputError("it has no free space; check negate and free_thresh")
    return free


def _outside_shades(shades: np.ndarray, is_free: np.ndarray, negate: bool) -> list[int]:
    """Other savers paint the unknown in other greys. Such a grey rims the image, and the floor is clearly lighter."""
    rim = np.concatenate([shades[0], shades[-1], shades[:, 0], shades[:, -1]])
    on_rim = np.bincount(rim, minlength=256) * is_free
    grey = int(on_rim.argmax())
    lighter = shades < grey - 8 if negate else shades > grey + 8
    return [grey] if on_rim[grey] and np.count_nonzero(lighter) > 0.02 * np.count_nonzero(shades == grey) else []
