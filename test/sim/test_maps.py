import numpy as np
import pytest
from PIL import Image

from obedience_ros.errors import InputError
from obedience_ros.sim.maps import read_map

SHADES = np.array([[0, 254, 254], [254, 205, 254]], np.uint8)
SOLID = [[False, True, False], [True, False, False]]
CLEAN = "image: map.pgm\nresolution: 0.5\norigin: [1, 2, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"


def saved(folder, text=CLEAN, image=None, name="map.pgm", encoding="utf-8"):
    (image or Image.fromarray(SHADES)).save(folder / name)
    (folder / "map.yaml").write_bytes(text.replace("map.pgm", name).encode(encoding))
    return read_map(folder / "map.yaml")


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"text": CLEAN.replace("0.196", "0.25") + "mode: Trinary\n"},
        {"text": CLEAN.replace("\n", "\r\n\r\n"), "encoding": "utf-8-sig"},
        {"encoding": "utf-16"},
        {"text": "# Ground floor\n---\n" + CLEAN.replace("image", "Image").replace("0.5", "5e-1") + "saved_by: me"},
        {"text": CLEAN.replace("map.pgm", "/home/someone/maps/map.pgm")},
        {"text": CLEAN.replace("map.pgm", "C:\\maps\\map.pgm")},
        {"text": CLEAN.replace("negate: 0", "negate: true"), "image": Image.fromarray(255 - SHADES)},
        {"text": CLEAN + "mode: raw", "image": Image.fromarray(np.uint8([[100, 0, 0], [0, 255, 0]]))},
        {"name": "map.png", "image": Image.fromarray(SHADES).convert("RGB")},
        {"name": "map.png", "image": Image.fromarray(SHADES).convert("RGB").quantize()},
        {"name": "map.png", "image": Image.fromarray(SHADES.astype(np.uint16) * 257)},
        {"name": "map.bmp", "image": Image.fromarray(SHADES == 254)},
        {"name": "map.png", "image": Image.fromarray(np.uint8(np.dstack([0 * SHADES + 255, 255 * (SHADES == 254)])))},
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(tmp_path, how):
    grid = saved(tmp_path, **how).grid
    assert (grid.solid.tolist(), grid.origin, grid.step) == (SOLID, 1 + 2j, 0.5)


@pytest.mark.parametrize(("outside", "negate"), [(216, False), (230, False), (216, True), (254, False)])
def test_any_grey_that_surrounds_a_lighter_floor_is_unknown(tmp_path, outside, negate):
    shades = np.pad(np.pad(np.full((6, 6), 254, np.uint8), 1), 10, constant_values=outside)
    image = Image.fromarray(255 - shades if negate else shades)
    grid = saved(tmp_path, CLEAN.replace("negate: 0", f"negate: {negate}"), image).grid
    assert np.array_equal(grid.solid, shades != 254)


def test_a_png_with_a_broken_chunk_is_refused(tmp_path):
    noise = np.random.default_rng(0).choice(np.uint8([0, 254, 205, 100]), (600, 600))
    saved(tmp_path, image=Image.fromarray(noise), name="map.png")
    whole = (tmp_path / "map.png").read_bytes()
    second = whole.rindex(b"IDAT")
    (tmp_path / "map.png").write_bytes(whole[:second] + b"\0\1\2\3" + whole[second + 4 :])
    with pytest.raises(InputError, match="broken PNG"):
        read_map(tmp_path / "map.yaml")


def test_the_origin_turns_the_map(tmp_path):
    grid = saved(tmp_path, CLEAN.replace("2, 0]", f"2, {np.pi / 2}]")).grid
    assert grid.centres(np.flatnonzero(grid.solid)) == pytest.approx([0.75 + 2.75j, 0.25 + 2.25j])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected lines"),
        ("image: [", "line 1"),
        ("[" * 600, "recursion"),
        ("#" * 10**5, "at most"),
        (CLEAN.replace("resolution", "scale"), "resolution must be set"),
        (CLEAN.replace("0.5", "0,5"), "resolution must be a number"),
        (CLEAN.replace("[1, 2, 0]", "[1,5, 2, 0]"), "origin must be three"),
        (CLEAN.replace("[1, 2, 0]", "&loop [*loop]"), "recursive"),
        (CLEAN.replace("[1, 2, 0]", "[[1], 2, 0]"), "plain numbers"),
        (CLEAN.replace("map.pgm", "lost.pgm"), "lost.pgm"),
        ("image: ~nouser/lost.pgm\nresolution: 1", "~nouser/lost.pgm"),
        (CLEAN.replace("map.pgm", "map.yaml"), "cannot identify"),
        (CLEAN.replace("0.196", "0"), "no free space"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_map_gets_one_line_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause) as error:
        saved(tmp_path, text)
    assert "\n" not in str(error.value)


def test_the_image_is_not_taken_for_its_description(tmp_path):
    with pytest.raises(InputError, match="give the YAML file"):
        read_map(tmp_path / "map.pgm")
