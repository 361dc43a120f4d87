"""Prints parameters.md from the nodes' own settings: python -m docs.parameters > docs/parameters.md"""

import json
from dataclasses import MISSING
from importlib import import_module

from obedience_ros.settings import specs

NODES = ("assistant", "off_switch", "reacher", "supervisor", "recorder", "console", "simulator", "arm_simulator")
HEAD = """# Parameters

Values are accepted as people type them, such as `1` for `1.0`, or a list as text. A misspelt or out-of-range one
ends the node with one line that says what is allowed. While a node runs, only `operator`, `shadow`, `steering`,
`may_act_unasked` and the assistant's speed limits can be changed.
This page is [generated](contributing.md#add-a-setting)."""


def row(spec):
    default = "" if spec.default in (None, MISSING, "", ()) else f"`{json.dumps(spec.default)}`"
    return f"|`{spec.name}`|{default}|{allowed(spec)}|{spec.doc}|"


def allowed(spec):
    if spec.choices or spec.kind in (bool, str):
        words = ", ".join(spec.choices) or {bool: "boolean", str: "text"}[spec.kind]
    else:
        bounds = f"{spec.low:g} to {spec.high:g}".replace("-inf to inf", "number")
        words = f"{bounds.replace('to inf', 'or more')} {spec.unit}".strip()
    return f"[{words}]" if spec.many else words


def page():
    lines, listed = [HEAD], {}
    for node in NODES:
        own = [spec for kind in import_module(f"obedience_ros.nodes.{node}").SETTINGS for spec in specs(kind).values()]
        rows = {row(spec): spec.name for spec in own}
        lines += ["", f"## {node}"]
        if shared := [f"`{name}`" for text, name in rows.items() if text in listed]:
            lines += ["", f"As for the assistant: {', '.join(shared)}."]
        lines += [
            "",
            "|Name|Default|Allowed|Meaning|",
            "|---|---|---|---|",
            *(one for one in rows if one not in listed),
        ]
        listed = listed or rows
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
