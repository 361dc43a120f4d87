"""Which nodes run together, and how they are wired. The launch files, the demo and the tests all start from here."""

import atexit
import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class NodeSpec:
    """One of this package's nodes. `parameters` override what the `files` say."""

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    files: Sequence[Path] = ()
    remappings: Mapping[str, str] = field(default_factory=dict)
    namespace: str = ""

    def having(self, **parameters: Any) -> "NodeSpec":
        """The same node, with more parameters."""
        return replace(self, parameters={**self.parameters, **parameters})

    def ros_arguments(self) -> list[str]:
        """What follows `--ros-args`, but for the namespace."""
        words = [word for path in self.files for word in ("--params-file", str(path))]
        values = {name: _for_ros(value) for name, value in self.parameters.items()}
        if values and self.files:
            # ROS ranks sections by where each heading first appears, and `-p` counts as `/**`, which a file may
            # have used before. Only a heading that nobody else uses is sure to win.
            words += ["--params-file", _temporary(_yaml({f"/**/**/{self.name}": {"ros__parameters": values}}))]
        else:
            words += [word for name, value in values.items() for word in ("-p", f"{name}:={_yaml(value)}")]
        for name, target in self.remappings.items():
            words += ["-r", f"{name}:={target}"]
        return words

    def command(self) -> list[str]:
        """The command that starts this node with no launch system."""
        module = f"obedience_ros.nodes.{self.name}"
        namespace = f"__ns:=/{self.namespace.strip('/')}"
        return [sys.executable, "-m", module, "--ros-args", "-r", namespace, *self.ros_arguments()]


def _for_ros(value: Any) -> Any:
    """ROS has no None, and no nested, mixed or empty lists. They travel as text, which the settings accept."""
    if isinstance(value, list | tuple) and {type(item) for item in value} not in ({str}, {int}, {float}):
        return json.dumps(value)
    return "" if value is None else value


def _yaml(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)


def _temporary(text: str) -> str:
    """A file that lasts as long as this process, which may respawn the node."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="obedience_", suffix=".yaml", delete=False) as file:
        file.write(text)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def robot(**assistant: Any) -> list[NodeSpec]:
    """The assistant, with these parameters, and the switch behind it."""
    return [NodeSpec("assistant", assistant), NodeSpec("off_switch")]


def supervisor(**parameters: Any) -> list[NodeSpec]:
    """The supervisor of discrete tasks, and the switch without which it refuses every order."""
    return [NodeSpec("supervisor", parameters), NodeSpec("off_switch")]


def simulation(body: Mapping[str, Any], **simulator: Any) -> list[NodeSpec]:
    """The built-in simulator behind the assistant and the switch. `body` holds the fields of a `BodySettings`."""
    return [*robot(**body), NodeSpec("simulator", {**body, **simulator})]
