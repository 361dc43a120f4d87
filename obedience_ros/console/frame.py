"""All that one page shows at one moment, ready for JSON."""

from collections.abc import Hashable
from dataclasses import asdict
from typing import Any

from obedience_ros.console.controller import Controller
from obedience_ros.console.messages import ProposalMessage, SummaryMessage
from obedience_ros.console.words import assistant_headline, learnt_text, sentence, switch_headline

MAX_WEIGHTS = 8


def frame(controller: Controller, page: Hashable, now: float) -> dict[str, Any]:
    state = controller.state
    status, summary, decision = state.status.get(now), state.summary.get(now), state.decision.get(now)
    explained = state.explained.get(now) if decision and any(decision.order) else None
    stopper = (
        "" if controller.stopper is None else "you" if controller.stopper == page else "another page of this console"
    )
    halt = switch_headline(status, controller.stopping, stopper)
    switch = (
        "absent" if not status else "stopped" if status.engaged else "stopping" if controller.stopping else "running"
    )
    blockers = (status and status.blockers) or [state.refusal.get(now) or ""]
    simulator = {"help": bool(summary and not summary.shadow), "contacts": state.contacts}
    return {
        "switch": switch,
        "headline": asdict(halt or assistant_headline(summary, explained)),
        "blockers": " ".join(map(sentence, blockers)),
        "problem": " ".join(sentence(one) for one in (*(status.problems if status else ()), state.scan_problem) if one),
        "hint": _hint(controller, page, None if halt else summary),
        "body": summary and {"outline": summary.footprint, "max_speed": summary.max_speed},
        "scan": state.scan.get(now),
        "decision": decision and {"order": decision.order, "command": _sent(summary, decision.order, decision.command)},
        "learnt": summary and _learnt(summary),
        "history": state.history,
        "proposal": _oldest(state.proposals(now)),
        "simulator": simulator if controller.settings.simulated else None,
    }


def _hint(controller: Controller, page: Hashable, summary: SummaryMessage | None) -> str:
    """Why this page cannot drive. Without a `summary`, the headline says so already."""
    if page in controller.lagging:
        return "This page or its link is too slow to drive or resume. You can still stop."
    if summary is None:
        return ""
    if summary.holds_orders:
        return "No page can drive while the assistant's order_heartbeat is set. You can still stop."
    if controller.lease.driver not in (None, page):
        return "Another page is driving. You can still stop."
    return "Your order was ended. Let go, then drive again." if controller.lease.is_refused(page) else ""


def _sent(summary: SummaryMessage | None, order: tuple[float, ...], command: tuple[float, ...]) -> tuple[float, ...]:
    return order if summary and summary.shadow else command


def _learnt(summary: SummaryMessage) -> dict[str, Any]:
    largest = dict(sorted(summary.weights, key=lambda item: -abs(item[1]))[:MAX_WEIGHTS])
    return {
        "operator": "" if summary.operator == "default" else summary.operator,
        "lesson": learnt_text(summary),
        "burn_in": summary.burn_in,
        "obedience": summary.obedience,
        "weights": [(name.replace("_", " "), weight) for name, weight in summary.weights if name in largest],
    }


def _oldest(proposals: dict[int, ProposalMessage]) -> dict[str, Any] | None:
    return next(({"key": key, "waiting": len(proposals) - 1, **asdict(one)} for key, one in proposals.items()), None)
