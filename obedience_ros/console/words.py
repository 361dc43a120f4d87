"""What the assistant has learnt, and what the supervisor may do, in plain words."""

from obedience_ros.control.modes import Cause
from obedience_ros.supervisor.replies import SupervisorSummary
from obedience_ros.teleop.messages import DecisionMessage, SummaryMessage

_PLACES = {"left": "on your left", "right": "on your right", "ahead": "ahead", "behind": "behind you"}
_THINGS: dict[Cause | None, str] = {Cause.DROP: "a drop", Cause.PERSON: "someone"}


def describe_obstruction(decision: DecisionMessage) -> str:
    """What is in the way and where, such as "a drop on your left"."""
    return f"{_THINGS.get(decision.cause, 'an obstacle')} {_PLACES.get(decision.side, '')}".rstrip()


def describe_learning(summary: SummaryMessage) -> str:
    """Only a measured tremor is stated as a fact about the hand, since a person can also choose to be steadied."""
    hertz = summary.tremor_hz
    hand = f"your hand shakes at about {hertz:.{1 + (hertz >= 9.5)}g} Hz" if hertz else ""
    if summary.shadow:
        return sentence(hand, "help is off, so I change nothing", "I still learn from how you drive")
    return sentence(f"{hand}; I smooth it" if hand and summary.steadying else hand, _describe_steering(summary))


def _describe_steering(summary: SummaryMessage) -> str:
    if summary.steering_mode == "never":
        return "I never steer, as you chose"
    if summary.in_doubt:
        return "my model of you predicts badly, so I do not steer"
    if summary.steering:
        cause = "as you chose" if summary.steering_mode == "always" else "since you have needed it"
        return f"I steer clear of what you would graze, {cause}"
    if summary.burn_in < 1:
        return "I am still learning how you drive"
    return "you have not needed me to steer round anything"


def describe_authority(supervisor: SupervisorSummary) -> str:
    if supervisor.policy == "blind":
        return "Its policy, blind, always obeys."
    if not supervisor.asks:
        return f"Its policy, {supervisor.policy}, never asks, and may change an order unasked."
    if supervisor.may_act_unasked:
        return "You let it change an order without asking. You can take that back at any time."
    if supervisor.earned:
        return "It has earned your trust, so you can let it change an order without asking."
    return "Once your answers have earned it trust, you can let it change an order without asking."


def sentence(*phrases: str) -> str:
    """Make a sentence of each phrase. One may start with a name, such as off_switch, which must stay as it is."""
    return " ".join(
        f"{text[0].upper() if text.partition(' ')[0].rstrip(',:').isalpha() else text[0]}{text[1:]}"
        + ("" if text[-1] in ".?!" else ".")
        for text in phrases
        if text
    )
