"""The sections of a ROS parameter file, and which nodes each is for."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from obedience_ros.errors import InputError

MAX_BYTES = 2**20
MISSPELLING = 0.85
"""A name at least this like one of ours is a misspelling, and not another node's parameter."""


class Section(NamedTuple):
    heading: str
    """A node's full name, or a pattern such as `/**/assistant`."""
    values: Mapping[str, Any]

    @property
    def is_shared(self) -> bool:
        return self.heading.endswith("*")

    def applies_to(self, node: str) -> bool:
        """By ROS's rule for a full name such as `/r1/assistant`. A bare name stands for that node in any namespace."""
        heading, node = (self.heading, node) if "/" in node else ("/" + self.heading.rpartition("/")[2], f"/{node}")
        return bool(re.fullmatch(re.escape(heading).replace(r"/\*\*", "(/.+)?").replace(r"\*", "[^/]+"), node))

    def leaves(self, name: str, known: Collection[str]) -> bool:
        """Whether `name` may be meant for another node: this section is shared, and no `known` name is like it."""
        shared = self.is_shared and name.partition(".")[0] in {key.partition(".")[0] for key in self.values}
        return shared and not get_close_matches(name.lower(), known, cutoff=MISSPELLING)


def read_sections(*paths: Path) -> list[Section]:
    """The files' sections, in order, with their values as text."""
    return [section for path in paths for section in sections(load(path))]


def merge(chosen: Iterable[Section]) -> dict[str, Any]:
    """Later sections override earlier ones."""
    return {name: value for section in chosen for name, value in section.values.items()}


def sections(content: Mapping[str, Any], above: str = "") -> Iterator[Section]:
    """Each `ros__parameters` section in a file's content, with the heading that leads to it."""
    for name, value in content.items():
        if name == "ros__parameters" and isinstance(value, dict):
            yield Section(above, value)
        elif isinstance(value, dict):
            yield from sections(value, f"{above}/{name.strip('/')}")


def load(path: Path) -> dict[str, Any]:
    """A parameter file's content, with its values as text. Raises `InputError` for any other file."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES} bytes, so it is no parameter file")
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not a parameter file: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a parameter file: it has no `name: value` lines")
    return content


class _Loader(yaml.BaseLoader):
    """Leaves values as text, for the settings to read. Like ROS it refuses aliases, which can expand without end."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("ROS does not allow aliases")
        return super().compose_node(parent, index)
