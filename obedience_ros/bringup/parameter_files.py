"""The assistant's settings, from the parameter files or presets that its node would be given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from obedience_ros.bringup.presets import preset_paths
from obedience_ros.bringup.sections import Section, load, sections
from obedience_ros.control.orders import InputSettings
from obedience_ros.errors import SettingError, check_names
from obedience_ros.settings import specs
from obedience_ros.teleop.sensing.sensors import SensorSettings
from obedience_ros.teleop.settings import AssistantSettings

NODE_ONLY = ("insist_button", "operator", "profile_folder", "save_period", "stamp_commands", "use_sim_time")
_CLASSES: tuple[Any, ...] = (AssistantSettings, SensorSettings, InputSettings)
_NAMES = (*(name for kind in _CLASSES for name in specs(kind)), *NODE_ONLY)


@dataclass(frozen=True)
class Robot:
    """The assistant's parameters, checked and sorted into its settings classes."""

    assistant: AssistantSettings
    sensors: SensorSettings = field(default_factory=SensorSettings)
    inputs: InputSettings = field(default_factory=InputSettings)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Robot":
        """From the assistant's parameters, by name."""
        check_names("setting", values, _NAMES)
        return cls(*(kind.parse({name: values[name] for name in specs(kind) if name in values}) for kind in _CLASSES))


def read_robot(sources: Sequence[str]) -> Robot:
    """The settings that these files or presets give. Later sources override earlier ones."""
    return Robot.of(read_values(sources))


def read_values(sources: Sequence[str]) -> dict[str, Any]:
    """The assistant's parameters, by name. Later sources override earlier ones."""
    return {name: value for path in parameter_paths(sources) for name, value in _read_file(path).items()}


def parameter_paths(sources: Sequence[str]) -> list[Path]:
    """Each source is a file, or presets' names with commas between them."""
    paths = []
    for source in sources:
        is_path = Path(source).is_file() or Path(source).suffix or "/" in source
        paths += [Path(source)] if is_path else preset_paths(source.split(","))
    return paths


def _read_file(path: Path) -> dict[str, Any]:
    """The assistant's section, with what the file gives every node; or all of a file of bare `name: value` lines."""
    content = load(path)
    if not any(isinstance(value, dict) for value in content.values()):
        return content
    found = list(sections(content))
    ours = [section for section in found if section.applies_to("assistant")]
    costmaps = [section for section in found if section.heading.endswith("/local_costmap")]
    if len(robots := {section.heading for section in ours or costmaps if "*" not in section.heading}) > 1:
        raise SettingError(f"{path} is for several robots ({', '.join(sorted(robots))}): give a file with one")
    if not (ours or costmaps or any(section.applies_to("robot_launch") for section in found)):
        raise SettingError(f"{path} has no ros__parameters for the node `assistant`, or for `/**`")
    values = {name: value for one in ours for name, value in one.values.items() if not one.leaves(name, _NAMES)}
    return {**_nav2_size(costmaps[0]), **values} if costmaps and not values.keys() & {"footprint", "radius"} else values


def _nav2_size(costmap: Section) -> dict[str, Any]:
    """As in Nav2, a footprint outranks a radius, unless it is empty."""
    footprint = specs(AssistantSettings)["footprint"].read(costmap.values.get("footprint"))
    return {"footprint": footprint or None, "radius": None if footprint else costmap.values.get("robot_radius")}
