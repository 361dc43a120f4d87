"""The report's words. Every text that came from a file is escaped, and the page may run no script and load nothing."""

from collections import Counter
from html import escape
from pathlib import Path
from string import Template

from obedience_ros.records.description import Description
from obedience_ros.records.report import charts
from obedience_ros.records.report.cards import card
from obedience_ros.records.report.history import History

HELP = {
    "obstacle": "Slowed or stopped for an obstacle",
    "person": "Slowed or waited for a person",
    "drop": "Slowed or stopped for a step or kerb",
    "steering": "Steered clear of an obstacle",
    "steadying": "Steadied the driver's hand",
    "no_scan": "Crept or stopped, because a sensor had failed",
    "insisting": "Crept, because the driver insisted on going close",
    "limit": "Kept to the speed limit",
}
MIN_TREND = 300.0
"""Seconds of driving that each half of the days needs, for the two to be compared."""


def render(history: History) -> str:
    """The whole page."""
    total = _total(list(history.days.values()))
    dates = [*history.days, *(incident.began.date() for incident in history.incidents)]
    figures = {
        "driven": _duration(total["seconds"]),
        "travelled": f"{total['metres'] / 1000:.1f} km" if total["metres"] >= 1000 else f"{total['metres']:.0f} m",
        "of the driving was helped": f"{_helped(total):.0%}",
        f"{'stop' if total['stop'] == 1 else 'stops'} by the off switch": f"{total['stop']:.0f}",
        "near miss" if total["hard_brake"] == 1 else "near misses": f"{total['hard_brake']:.0f}",
        f"{'time' if total['veto'] == 1 else 'times'} help was refused": f"{total['veto']:.0f}",
    }
    return Template(Path(__file__).with_name("page.html").read_text("utf-8")).substitute(
        style=Path(__file__).with_name("page.css").read_text("utf-8"),
        operator=escape(history.operator),
        period=" to ".join(dict.fromkeys(f"{day.day} {day:%B %Y}" for day in (min(dates), max(dates)))),
        figures="".join(f"<li><b>{value}</b> {label}</li>" for label, value in figures.items()),
        notes="".join(f'<p class="note">Left out: {escape(note)}</p>' for note in history.notes),
        help=_help(total),
        trend=_trend(history),
        incidents=_incidents(history.incidents),
    )


def _help(total: Counter[str]) -> str:
    kinds = sorted((kind for kind in HELP if total[kind]), key=lambda kind: -total[kind])
    rows = "".join(
        f'<tr><th scope="row">{HELP[kind]}</th><td>{_duration(total[kind])}</td>'
        f'<td><span class="meter" style="width:{total[kind] / total[kinds[0]]:.0%}"></span></td></tr>'
        for kind in kinds
    )
    words = "The rest of the time, the robot did just as it was told." if kinds else "No help was given."
    if total["shadow"]:
        words += f" For {_duration(total['shadow'])} it was only watching, and could neither help nor brake."
    return f"<table>{rows}</table><p>{words}</p>"


def _trend(history: History) -> str:
    if not history.days:
        return "<p>No day's totals were found.</p>"
    days, totals = list(history.days), list(history.days.values())
    early, late = _total(totals[: len(days) // 2]), _total(totals[len(days) // 2 :])
    words = "There is not yet enough driving to compare earlier days with later ones."
    if min(early["seconds"], late["seconds"]) >= MIN_TREND:
        misses = [3600 * half["hard_brake"] / half["seconds"] for half in (early, late)]
        words = (
            f"From the first half of these days to the second, help went from {_helped(early):.0%} to "
            f"{_helped(late):.0%} of the driving, and near misses from {misses[0]:.1f} to {misses[1]:.1f} an hour. "
            "Different places can cause this as well as a change in the driver."
        )
    series: dict[str, list[float]] = {
        "Minutes driven": [day["seconds"] / 60 for day in totals],
        "Help, as a percentage of the driving": [100 * _helped(day) for day in totals],
        "Near misses": [day["hard_brake"] for day in totals],
        "Stops": [day["stop"] for day in totals],
    }
    return f'<p>{words}</p><div class="charts">{"".join(charts.bars(t, days, v) for t, v in series.items())}</div>'


def _incidents(incidents: list[Description]) -> str:
    """Newest first, in a folding section for each day."""
    by_day: dict[str, list[str]] = {}
    for incident in reversed(incidents):
        by_day.setdefault(f"{incident.began:%A} {incident.began.day} {incident.began:%B %Y}", []).append(card(incident))
    sections = [
        f"<details{' open' * (index == 0)}><summary>{day} ({len(cards)})</summary>{''.join(cards)}</details>"
        for index, (day, cards) in enumerate(by_day.items())
    ]
    return "".join(sections) or "<p>None was recorded.</p>"


def _total(days: list[Counter[str]]) -> Counter[str]:
    return sum(days, Counter())


def _helped(totals: Counter[str]) -> float:
    return sum(totals[kind] for kind in HELP) / (totals["seconds"] or 1)


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    if seconds >= 120:
        return f"{minutes} min"
    return "under 1 s" if 0 < seconds < 1 else f"{seconds:.0f} s"
