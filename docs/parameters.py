"""Prints parameters.md from the nodes' own settings: python -m docs.parameters > docs/parameters.md"""

import json
from dataclasses import MISSING
from importlib import import_module

from obedience_ros.settings import specs

NODES = ("assistant", "off_switch", "reacher", "supervisor", "recorder", "console", "simulator")
HEAD = """# Parameters

Values are accepted as people type them, such as `1` for `1.0`, or a list as text. A misspelt or out-of-range one
ends the node with one line that says what is allowed. Only `operator` and `shadow` can be changed while a node runs.
This page is [generated](contributing.md#add-a-setting)."""


def row(spec):
    default = "unset" if spec.default in (None, MISSING, "", ()) else f"`{json.dumps(spec.default)}`"
    return f"| `{spec.name}` | {default} | {spec.allowed} | {spec.doc} |"


def page():
    lines = [HEAD]
    for node in NODES:
        lines += ["", f"## {node}", "", "| Name | Default | Allowed | Meaning |", "|---|---|---|---|"]
        for settings in import_module(f"obedience_ros.nodes.{node}").SETTINGS:
            lines += map(row, specs(settings).values())
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
