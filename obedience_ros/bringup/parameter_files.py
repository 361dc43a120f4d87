"""The assistant's settings, from the parameter files or presets that its node would be given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from obedience_ros.bringup.presets import preset_path
from obedience_ros.bringup.sections import load, sections
from obedience_ros.errors import SettingError, UnknownNameError
from obedience_ros.settings import specs
from obedience_ros.teleop.inputs import InputSettings
from obedience_ros.teleop.sensing.lidars import LidarSettings
from obedience_ros.teleop.settings import AssistantSettings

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


def _read_file(path: Path) -> dict[str, Any]:
    """The assistant's section, with what the file gives every node; or all of a file of bare `name: value` lines."""
    content = load(path)
    if not any(isinstance(value, dict) for value in content.values()):
        return content
    ours = [section for section in sections(content) if section.applies_to("assistant")]
    if len(robots := {section.heading for section in ours if "*" not in section.heading}) > 1:
        raise SettingError(f"{path} is for several robots ({', '.join(sorted(robots))}): give a file with one")
    if not ours:
        raise SettingError(f"{path} has no ros__parameters for the node `assistant`, or for `/**`")
    return {name: value for one in ours for name, value in one.values.items() if not one.leaves(name, _NAMES)}
