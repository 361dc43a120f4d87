"""One incident as a card: what happened, how close the robot came, and how it stopped. No file or topic is named."""

from datetime import timedelta
from html import escape
from itertools import groupby

import numpy as np

from obedience_ros.records.description import Description
from obedience_ros.records.report import charts

TITLES = {"stop": "stop", "hard_brake": "near miss", "veto": "help refused", "request": "saved on request"}
MEANINGS = {
    "stop": "The off switch stopped the robot",
    "hard_brake": "The robot braked hard, although the driver was asking it to go on",
    "veto": "The driver pushed against the robot's steering, and it gave way",
    "request": "Somebody asked for this moment to be kept",
}
STOP_SOURCES = {
    "service": "a person or a program asked it to",
    "e-stop": "an emergency stop was pressed",
    "button": "the stop button on the controller was pressed",
    "heartbeat": "it lost touch with a device that must stay connected",
    "a flood": "a stop button sent too many signals to be trusted",
    "crash": "it had restarted unexpectedly",
    "state file": "it could not use its disk",
}
"""Why the switch stopped the robot, by how its name for the source begins."""


def card(incident: Description) -> str:
    """An `article`, whose heading comes first so that on a narrow screen all else is plainly under it."""
    kinds = dict.fromkeys(cause.kind for cause in incident.causes)
    title = ", then ".join(TITLES.get(kind, kind) for kind in kinds).capitalize()
    caption = "From above, when it began" if incident.closest is None else "From above, at its closest"
    if plan := charts.plan(incident):
        plan = f"<figure><figcaption>{caption}</figcaption>{plan}</figure>"
    return (
        f"<article><h3>{incident.began:%H:%M} · {escape(title)}</h3><ul>{''.join(_events(incident))}</ul>"
        f'<p>{_approach(incident)}</p><p>{_halt(incident)}</p><div class="pictures">'
        f"{plan}{charts.speeds(incident)}</div></article>"
    )


def _events(incident: Description) -> list[str]:
    """A line for every stop, and one for each run of another cause. The robot's own words are its tooltip."""
    lines = []
    for _, run in groupby(incident.causes, lambda cause: id(cause) if cause.kind == "stop" else cause.kind):
        cause, *repeats = run
        words = MEANINGS.get(cause.kind, cause.kind) + (f" ({len(repeats) + 1} times)" if repeats else "")
        if cause.kind == "stop":
            words += "".join(f", because {why}" for key, why in STOP_SOURCES.items() if cause.detail.startswith(key))
        time = incident.began + timedelta(seconds=cause.after)
        lines.append(f'<li title="{escape(cause.detail)}"><time>{time:%H:%M:%S}</time> {escape(words)}.</li>')
    return lines


def _approach(incident: Description) -> str:
    if incident.gap is None:
        return ""
    distance = f"{100 * incident.gap:.0f}&nbsp;cm" if incident.gap >= 0.01 else "under 1 cm"
    if incident.closest is None:
        return f"When it began, the nearest thing was {distance} away. The closest approach was not recorded."
    when = f"{abs(incident.closest):.1f}&nbsp;s {'before' if incident.closest < 0 else 'after'} it began"
    return f"<b>Closest approach: {distance}</b>, {when if abs(incident.closest) >= 0.1 else 'as it began'}."


def _halt(incident: Description) -> str:
    if not len(incident.speeds):
        return ""
    times, _, speeds = incident.speeds.T
    if incident.halted == 0:
        return "The robot was already at rest."
    # A hard brake is noticed only once some speed is lost, so this is the top speed of the second before.
    began = f"The robot had been moving at {speeds[np.abs(times + 0.5) <= 0.5].max(initial=0):.1f}&nbsp;m/s"
    if incident.halted is not None:
        return f"{began}, and <b>came to rest {incident.halted:.1f}&nbsp;s later</b>."
    if times[-1] >= 1:
        return f"{began}, and was still moving {times[-1]:.0f}&nbsp;s later."
    return f"{began}. What followed is not shown."
