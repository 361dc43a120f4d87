"""The assistant's settings, from the parameter files or presets that its node would be given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from obedience_ros.bringup.presets import preset_path
from obedience_ros.errors import InputError, SettingError, UnknownNameError
from obedience_ros.settings import specs
from obedience_ros.teleop.inputs import InputSettings
from obedience_ros.teleop.sensing.lidars import LidarSettings
from obedience_ros.teleop.settings import AssistantSettings

MAX_BYTES = 2**20
NODE_ONLY = ("insist_button", "operator", "profile_folder", "save_period", "stamp_commands", "use_sim_time")
_CLASSES: tuple[Any, ...] = (AssistantSettings, LidarSettings, InputSettings)
_NAMES = (*(name for kind in _CLASSES for name in specs(kind)), *NODE_ONLY)


@dataclass(frozen=True)
class Robot:
    assistant: AssistantSettings
    lidars: LidarSettings = field(default_factory=LidarSettings)
    inputs: InputSettings = field(default_factory=InputSettings)


def read_robot(sources: Sequence[str]) -> Robot:
    """Each source is a file, or presets' names with commas between them. Later ones override earlier ones."""
    values: dict[str, Any] = {}
    for source in sources:
        is_path = Path(source).is_file() or Path(source).suffix or "/" in source
        for path in [Path(source)] if is_path else map(preset_path, source.split(",")):
            values.update(_read_file(path))
    for name in values:
        if name not in _NAMES:
            raise UnknownNameError("setting", name, _NAMES)
    return Robot(*(kind.parse({name: values[name] for name in specs(kind) if name in values}) for kind in _CLASSES))


class _Loader(yaml.BaseLoader):
    """Leaves values as text, for the settings to read. Like ROS it refuses aliases, which can expand without end."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("ROS does not allow aliases")
        return super().compose_node(parent, index)


def read_sections(path: Path) -> list[tuple[str, Mapping[str, Any]]]:
    """Each node's name or pattern in a parameter file, such as "/r1/assistant", with its values as text."""
    return list(_sections(_load(path)))


def _load(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES} bytes, so it is no parameter file")
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not a parameter file: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a parameter file: it has no `name: value` lines")
    return content


def _read_file(path: Path) -> dict[str, Any]:
    """The assistant's section, with what the file gives every node; or all of a file of bare `name: value` lines."""
    content = _load(path)
    if not any(isinstance(value, dict) for value in content.values()):
        return content
    sections = [(node, values) for node, values in _sections(content) if node.endswith(("/assistant", "*"))]
    robots = {node for node, _ in sections if "*" not in node}
    if len(robots) > 1:
        raise SettingError(f"{path} is for several robots ({', '.join(sorted(robots))}): give a file with one")
    if not sections:
        raise SettingError(f"{path} has no ros__parameters for the node `assistant`, or for `/**`")
    return {name: value for node, values in sections for name, value in values.items() if _is_ours(node, name)}


def _is_ours(node: str, name: str) -> bool:
    """A section for every node may hold other nodes' parameters, but a near miss of one of ours is a misspelling."""
    return not node.endswith("*") or bool(get_close_matches(name.lower(), _NAMES, cutoff=0.85))


def _sections(content: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    for name, value in content.items():
        if name == "ros__parameters" and isinstance(value, dict):
            yield above, value
        elif isinstance(value, dict):
            yield from _sections(value, f"{above}/{name.strip('/')}")
