"""All that one page shows at one moment. The server sends the parts that have changed, as JSON."""

from collections.abc import Hashable
from typing import Any

from obedience_ros.console.arm import arm_parts, reach_part
from obedience_ros.console.controller import ConsoleController
from obedience_ros.console.headlines import headline
from obedience_ros.console.orders import OpenProposal, quote
from obedience_ros.console.state import RobotState
from obedience_ros.console.words import describe_authority, describe_learning, describe_obstruction, sentence
from obedience_ros.teleop.messages import SummaryMessage

MAX_WEIGHTS = 8
_NOTHING_SEEN: dict[str, Any] = {"scan": None, "drops": None, "people": None, "distrusted": {}}


def frame(controller: ConsoleController, page: Hashable, now: float) -> dict[str, Any]:
    """The parts of a page, by name.

    Args:
        controller: Holds the robot's state, and who is driving.
        page: Identifies one open page.
        now: Seconds on the steady clock.
    """
    state = controller.state
    summary, reacher = state.summary.get(now), state.reacher.get(now)
    seen, decision = state.surroundings.get(now) or _NOTHING_SEEN, state.decision.get(now)
    return {
        "nodes": state.nodes() + ["arm" if state.simulates_arm else "simulator"] * controller.settings.simulated,
        "headline": headline(controller, page, now),
        "problem": _problem(controller, seen["distrusted"], now),
        "hint": _hint(controller, page, now),
        "halted": controller.lease.is_refused(page) or bool(decision and decision.halted),
        "steering": summary.steering_mode if summary else reacher and reacher.steering,
        **{name: seen[name] for name in ("scan", "drops", "people")},
        **_switch(controller, now),
        **_driving(state, now),
        **_simulator(controller, now),
        **_orders(state, controller.answers.get(page), now),
        "reach": reach_part(state, now),
    }


def _problem(controller: ConsoleController, distrusted: dict[str, str], now: float) -> str:
    """What the nodes complain of, once they have had time to find each other."""
    state = controller.state
    if state.is_settling(now) or (
        controller.settings.simulated and state.is_awaited(state.arm_run if state.simulates_arm else state.run, now)
    ):
        return ""
    status = state.status.get(now)
    return sentence(
        *(status.problems if status else ()), *(f"not trusting {topic}: {why}" for topic, why in distrusted.items())
    )


def _hint(controller: ConsoleController, page: Hashable, now: float) -> str:
    """Why what this page asks for does not happen."""
    if page in controller.lagging:
        return "This page or its link is too slow to drive, resume or allow. You can still stop."
    if (summary := controller.state.summary.get(now)) and summary.holds_orders:
        return "No page can drive while the assistant's order_heartbeat is set. You can still stop."
    if controller.lease.driver not in (None, page):
        return "Another page is driving. You can still stop."
    return sentence(controller.state.refusal.get(now) or "")


def _switch(controller: ConsoleController, now: float) -> dict[str, Any]:
    status, requests, blockers = controller.state.status.get(now), controller.switch, ""
    if status is None:
        switch = "absent"
    elif status.engaged:
        switch = "unconfirmed" if status.doubts() else "stopped" if status.confirmed else "unmeasured"
        blockers = sentence(*status.doubts(), *status.blockers or [requests.resume_failure])
    else:
        switch = "stopping" if requests.stopping else "running"
    return {"switch": switch, "blockers": blockers, "clock": status and status.clock, "stop_asked": requests.stop_asked}


def _driving(state: RobotState, now: float) -> dict[str, Any]:
    summary, decision = state.summary.get(now), state.decision.get(now)
    return {
        "body": summary and {"outline": summary.footprint, "max_speed": summary.max_speed},
        "decision": decision
        and {"order": (*decision.order, decision.sideways[0]), "command": (*decision.command, decision.sideways[1])},
        "obstruction": _obstruction(state, now),
        "learnt": summary and _learnt(summary),
        "history": state.chart.shares,
    }


def _obstruction(state: RobotState, now: float) -> dict[str, Any] | None:
    """What is in the way of the order that is being given, and on which side."""
    decision, explained = state.decision.get(now), state.explained.get(now)
    if not (decision and decision.ordered and explained and explained.side):
        return None
    return {"bearing": explained.bearing, "side": explained.side, "text": sentence(describe_obstruction(explained))}


def _learnt(summary: SummaryMessage) -> dict[str, Any]:
    largest = sorted(summary.weights, key=lambda name: -abs(summary.weights[name]))[:MAX_WEIGHTS]
    return {
        "operator": _named(summary.operator),
        "text": describe_learning(summary),
        "burn_in": summary.burn_in,
        "weights": [(name.replace("_", " "), weight) for name, weight in summary.weights.items() if name in largest],
    }


def _simulator(controller: ConsoleController, now: float) -> dict[str, Any]:
    if not controller.settings.simulated:
        return {}
    if controller.state.simulates_arm:
        return arm_parts(controller.state, controller.runs, now)
    run, summary, runs = controller.state.run.get(now), controller.state.summary.get(now), controller.runs
    helped = bool(summary and not summary.shadow)
    guide = {
        "help": helped,
        "contact": controller.contacts.describe(run, now),
        "advice": runs.advice(run, helped) if run else "",
        "warning": runs.warning(),
    }
    return {
        "simulator": guide,
        "scene": controller.state.scene.get(now),
        "run": run,
        "results": list(runs.compared.values()),
    }


def _orders(state: RobotState, answer: tuple[int, bool] | None, now: float) -> dict[str, Any]:
    supervisor, offer, proposal = state.supervisor.get(now), state.orders.offer, state.orders.proposal(now)
    return {
        "supervisor": supervisor
        and {
            "operator": _named(supervisor.operator),
            "standing": sentence(supervisor.standing),
            "authority": describe_authority(supervisor),
            "asks": supervisor.asks,
            "may_act_unasked": supervisor.may_act_unasked,
            "earned": supervisor.earned,
            "counts": "Obeyed {obeyed}, changed {overridden}, asked {asked}, refused {refused}.".format_map(
                vars(supervisor)
            ),
        },
        "offer": supervisor
        and offer
        and {"key": offer.key, "chosen": state.orders.chosen.get(offer.key), **offer.table},
        "proposal": proposal and _proposal(proposal, now),
        "outcomes": [
            row.shown(answer) for row in state.orders.rows if not supervisor or row.operator == supervisor.operator
        ],
    }


def _proposal(proposal: OpenProposal, now: float) -> dict[str, Any]:
    message = proposal.message
    return {
        "key": proposal.key,
        "question": f"You ordered {quote(message, message.order)}. It proposes {quote(message, message.proposal)}.",
        "reason": message.reason,
        "timeout": message.timeout,
        "left": round(proposal.deadline - now, 1),
    }


def _named(operator: str) -> str:
    return "" if operator == "default" else operator
