"""An outline's corners, as people write them. Reading the result again changes nothing."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from obedience_ros.errors import SettingError

MAX_CORNERS = 256


def without_z(corners: Any) -> Any:
    """Drop the z of corners that are given as x, y, z, as a `Polygon` has them.

    A flat list is x, y pairs wherever those make a polygon. Otherwise it is x, y, z if every third number is the same.
    """
    text = str(corners.tolist() if hasattr(corners, "tolist") else corners)
    groups = re.findall(r"[\[(]([^\[\]()]*)[\])]", re.sub(r"np\.\w+\(([^()]*)\)", r"\1", text)) or [text]
    rows = [group.replace(",", " ").split() for group in groups]
    flat = rows[0] if len(rows) == 1 else []
    if len(flat) % 3 == 0 and len(flat) >= 9 and len(set(flat[2::3])) == 1 and not _are_pairs(flat):
        rows = [flat[start : start + 3] for start in range(0, len(flat), 3)]
    elif len(rows) == 1 or {len(row) for row in rows} == {2}:
        return corners
    if {len(row) for row in rows} != {3}:
        raise SettingError("each corner of footprint must be x, y or x, y, z")
    return [row[:2] for row in rows]


def polygon(coordinates: Sequence[float]) -> np.ndarray:
    """Complex corners, from x, y, x, y and so on. Raises `SettingError` unless they make a simple polygon."""
    if len(coordinates) % 2 or not 3 <= len(coordinates) // 2 <= MAX_CORNERS:
        raise SettingError(f"footprint must be 3 to {MAX_CORNERS} corners, written as [[x, y], [x, y], ...]")
    corners = np.array(coordinates).view(complex)
    edges = np.roll(corners, -1) - corners

    def side(points: np.ndarray) -> np.ndarray:
        return ((points - corners[:, None]) * edges.conj()[:, None]).imag

    straddles = side(corners) * side(corners + edges) < -1e-12
    if (straddles & straddles.T).any() or abs((corners.conj() * edges).imag.sum()) < 1e-6:
        raise SettingError("footprint must enclose an area without crossing itself: list the corners in turn")
    return corners


def _are_pairs(words: list[str]) -> bool:
    try:
        polygon([float(word) for word in words])
    except ValueError:
        return False
    return True
