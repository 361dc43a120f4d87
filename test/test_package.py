"""What pip and colcon install."""

import ast
import os
import pkgutil
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import obedience_ros
from obedience_ros.bringup.presets import preset_path
from obedience_ros.errors import UnknownNameError
from obedience_ros.gazebo import BODY, ROBOT, SENSORS

ROOT = Path(__file__).parents[1]
SOURCES = list((ROOT / "obedience_ros").rglob("*.py"))
MANIFEST = ElementTree.parse(ROOT / "package.xml")


def test_the_version_is_the_manifests():
    assert obedience_ros.__version__ == MANIFEST.findtext("version")


def test_the_manifest_lists_what_the_code_imports():
    imported = set()
    for node in (node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            imported |= {name.partition(".")[0] for name in names}
    keys = {element.text.removeprefix("python3-") for element in MANIFEST.iterfind("exec_depend")}
    without_key = {"obedience_ros", "rosbags", *sys.stdlib_module_names}
    assert {name.lower() for name in imported - without_key} <= keys


def test_every_node_can_be_started_by_ros2_run():
    nodes = {module.name for module in pkgutil.iter_modules([str(ROOT / "obedience_ros" / "nodes")])}
    assert {path.name for path in (ROOT / "scripts").iterdir() if os.access(path, os.X_OK)} == nodes


@pytest.mark.parametrize("library", ["lib/python3.12/site-packages", "local/lib/python3.10/dist-packages", "."])
def test_presets_are_found_under_an_install_prefix(tmp_path, library):
    package, share = tmp_path / library / "obedience_ros", tmp_path / "share" / "obedience_ros"
    (package / "bringup").mkdir(parents=True)
    for name in ("__init__.py", "errors.py", "bringup/presets.py"):
        shutil.copy(ROOT / "obedience_ros" / name, package / name)
    shutil.copytree(ROOT / "config", share / "config")
    shutil.copy(ROOT / "package.xml", share)
    script = "from obedience_ros.bringup.presets import preset_path; print(preset_path('Jackal'))"
    found = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=package.parent, text=True)
    assert found.strip() == str(share / "config" / "jackal.yaml")


def test_a_preset_is_a_name_and_never_a_path():
    with pytest.raises(UnknownNameError, match="choose from"):
        preset_path("../config/jackal")


def test_the_assistant_is_told_the_truth_about_the_gazebo_robot():
    sdf = ElementTree.parse(ROBOT)

    def numbers(path):
        return [float(word) for word in sdf.findtext(f".//{path}").split()]

    assert numbers("collision[@name='body']//size")[:2] == [2 * side for side in BODY.footprint[:2]]
    assert numbers("sensor[@name='lidar']/pose") == SENSORS["lidar_pose"]
    assert numbers("min_linear_acceleration") == [-BODY.max_accel]
    assert numbers("min_angular_acceleration") == [-BODY.max_turn_accel]


def test_the_switch_needs_only_the_standard_library():
    """import-linter can only forbid packages by name, but with -S there are none at all."""
    modules = ", ".join(f"obedience_ros.switch.{path.stem}" for path in SOURCES if path.parent.name == "switch")
    subprocess.run(
        [sys.executable, "-I", "-S", "-c", f"import sys; sys.path.append({str(ROOT)!r}); import {modules}"], check=True
    )


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in SOURCES)
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
