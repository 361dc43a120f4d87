"""The robot's state in plain words."""

import time
from dataclasses import dataclass

from obedience_ros.console.messages import DecisionMessage, SummaryMessage
from obedience_ros.switch.status import Status


@dataclass(frozen=True)
class Headline:
    tone: str
    """calm, active, stopped or unknown."""
    title: str
    detail: str


_MODES = {
    "burn_in": ("calm", "Burning in"),
    "obeying": ("calm", "Obeying"),
    "in_doubt": ("calm", "Model in doubt"),
    "assisting": ("active", "Assisting"),
    "braking": ("active", "Braking"),
    "insisting": ("active", "You insist"),
    "no_scan": ("unknown", "No scan"),
    "bad_order": ("unknown", "Unusable order"),
}
_UNCONFIRMED = "The off switch has not confirmed it, and is being asked again. Use the hardware stop."


def switch_headline(status: Status | None, stopping: bool, stopper: str) -> Headline | None:
    """None while the switch lets the robot move. `stopper` names whoever called its service, if that is known."""
    if status is None:
        silence = "It is not running, or not answering, so this page can neither drive nor stop the robot."
        return Headline("unknown", "No off switch", f"Your stop is waiting. {_UNCONFIRMED}" if stopping else silence)
    if status.engaged:
        source, since = (status.stop.source, status.stop.time) if status.stop else ("an unknown source", 0.0)
        who = (stopper or "a call to off_switch/stop") if source == "service" else source
        return Headline("stopped", "Stopped", f"By {who}{_when(since)}.")
    if stopping:
        return Headline("active", "Stop asked for", _UNCONFIRMED)
    return None


def assistant_headline(summary: SummaryMessage | None, decision: DecisionMessage | None) -> Headline:
    if summary is None:
        return Headline("unknown", "No assistant", "It is not running, or not answering, so this page cannot drive.")
    if summary.shadow:
        return Headline("active", "Help is off", "Orders go to the robot as they are, unguarded.")
    if decision:
        tone, title = _MODES.get(decision.mode, ("active", "Holding still"))
        return Headline(tone, title, sentence(decision.reason))
    if summary.burn_in < 1:
        return Headline("calm", "Burning in", "Ready. It obeys while it learns how you drive, and only brakes.")
    if summary.in_doubt:
        return Headline(
            "calm", "Model in doubt", "Ready. Its model of you predicts badly, so it obeys and only brakes."
        )
    return Headline(
        "calm", "Ready", "It will steer where you slip." if summary.steering else "It obeys, and only brakes."
    )


def learnt_text(summary: SummaryMessage) -> str:
    """What the assistant makes of this operator."""
    if summary.burn_in < 1:
        return f"The burn-in is {summary.burn_in:.0%} done. Until it ends, nothing learnt is used."
    evidence = f"From orders on a collision course, it rates your need of help at {summary.need:.0%}"
    if summary.in_doubt:
        return f"{evidence}. It doubts its model, so it does not steer."
    return f"{evidence}, so it {'steers' if summary.steering else 'does not steer'}."


def sentence(words: str) -> str:
    """Capitalise words that may start with a name, such as off_switch, which must stay as it is."""
    start = words[:1].upper() if words.partition(" ")[0].isalpha() else words[:1]
    return words and f"{start}{words[1:].rstrip('.')}."


def _when(moment: float) -> str:
    if not 0 < moment < 2**33:
        return ""
    local = time.localtime(moment)
    return time.strftime(" at %H:%M:%S" if local[:3] == time.localtime()[:3] else " on %Y-%m-%d at %H:%M", local)
