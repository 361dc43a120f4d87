"""The examples of this manual and of every released one run, and this one's links lead somewhere.

`python` and `sh` blocks are run as they stand. `bash` blocks need a robot, a person or minutes, so only the `obedience`
commands in them are checked, against the real parser.
"""

import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from obedience_ros.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = sorted((ROOT / "test" / "released").glob("*/*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    """The pages that have such blocks. Of pages whose blocks are all the same, only the newest is run."""
    pages = {tuple(found): page for page in RELEASED + PAGES if (found := blocks(page, language))}.values()
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pages_with("python")
def test_python_examples_run(page, tmp_path):
    subprocess.run([sys.executable, "-c", "\n".join(blocks(page, "python"))], cwd=tmp_path, check=True)


@pages_with("sh")
def test_shell_examples_run(page, tmp_path):
    script = 'obedience() { "$PYTHON" -m obedience_ros "$@"; }\n' + "\n".join(blocks(page, "sh"))
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env={**os.environ, "PYTHON": sys.executable}, check=True)


@pages_with("bash")
def test_other_commands_are_accepted(page, monkeypatch):
    pytest.importorskip("rclpy")
    for name in COMMANDS:
        monkeypatch.setattr(import_module(f"obedience_ros.cli.{name}"), "run", lambda arguments: 0)
    script = re.sub(r"(?m)^  '[^']*'", "EXPRESSION", "".join(blocks(page, "bash")))
    for line in script.replace("\\\n", "").splitlines():
        match shlex.split(line.partition(" > ")[0], comments=True):
            case ["./run", "test" | "test-gazebo" | "lint" | "docs" as name, *_]:
                assert f"\n  {name})" in (ROOT / "run").read_text()
            case ["obedience" | "./run", *words]:
                assert main(words) == 0
            case ["ros2", "launch", "obedience_ros", name, *_]:
                assert (ROOT / "launch" / name).exists()
            case ["ros2", "run", "obedience_ros", name, *_]:
                assert (ROOT / "scripts" / name).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda example: example.name)
def test_the_examples_run(example, tmp_path):
    subprocess.run([sys.executable, example], cwd=tmp_path, check=True)


def test_the_page_of_parameters_is_current():
    pytest.importorskip("rclpy")
    page = import_module("docs.parameters").page()
    assert (ROOT / "docs" / "parameters.md").read_text("utf-8") == page + "\n"
