"""The banner: the one thing that a page most needs to know, in plain words."""

import re
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from obedience_ros.console.controller import ConsoleController
from obedience_ros.console.state import Expiring, RobotState
from obedience_ros.console.words import describe_obstruction, sentence
from obedience_ros.control.modes import Cause, Mode
from obedience_ros.switch.status import Status

BRAKING_TIME = 1.5  # s after a stop in which motion is no cause for alarm.


@dataclass(frozen=True)
class Headline:
    tone: str
    """calm, active, stopped, danger or unknown. The last three interrupt a screen reader."""
    title: str
    detail: str


_MODES = {
    "burn_in": ("calm", "Obeying"),
    "obeying": ("calm", "Obeying"),
    "in_doubt": ("calm", "Model in doubt"),
    "assisting": ("active", "Assisting"),
    "braking": ("active", "Braking"),
    "insisting": ("active", "You insist"),
    "no_scan": ("unknown", "No scan"),
    "no_goals": ("calm", "No goals"),
    "bad_order": ("unknown", "Unusable order"),
}
_UNREPORTED = "Use the hardware stop. The off switch has not confirmed yours, and is being asked again."
_SILENT = "It is not running, or not answering"
_HELP_OFF = Headline("active", "Help is off", "Orders go to the robot as they are, unguarded.")
LET_GO = Headline("active", "Let go first", "A held order starts nothing. Let go of the keys or the stick, then drive.")


def headline(controller: ConsoleController, page: Hashable, now: float) -> Headline:
    """The banner. A stop or a missing switch outranks all else.

    Args:
        controller: Holds the robot's state, and who is driving.
        page: Identifies one open page.
        now: Seconds on the steady clock.
    """
    state, nodes = controller.state, controller.state.nodes()
    status = state.status.get(now)
    if status is None or status.engaged or controller.switch.stopping:
        return _halted(controller, status, page, now)
    run: Expiring[Any] = state.arm_run if state.simulates_arm else state.run
    if controller.settings.simulated and run.get(now) is None:
        return _absent("simulator", state.is_awaited(run, now), "nothing can move")
    if status.waiting_for_neutral and status.input in ("moving", "too fast"):
        return LET_GO
    if "assistant" in nodes:
        return _driving(controller, page, now)
    if "reacher" in nodes:
        return _reaching(controller, page, now)
    if "supervisor" in nodes:
        return _supervising(state, now)
    if state.is_awaited(state.summary, now):
        return Headline("unknown", "Connecting", "Looking for the robot's nodes. You can already stop it.")
    return Headline("calm", "Not stopped", "No assistant, reacher or supervisor is running. This page can only stop.")


def _absent(node: str, awaited: bool, consequence: str) -> Headline:
    if awaited:
        return Headline("unknown", "Connecting", f"Looking for the {node}. Until it is found, {consequence}.")
    return Headline("unknown", f"No {node}", f"{_SILENT}, so {consequence}.")


def _halted(controller: ConsoleController, status: Status | None, page: Hashable, now: float) -> Headline:
    state, requests = controller.state, controller.switch
    if status is None and requests.stopping:
        return Headline("unknown", "No off switch", _UNREPORTED)
    if status is None:
        return _absent("off switch", state.is_awaited(state.status, now), "this page cannot drive or stop the robot")
    if not status.engaged:
        return Headline("danger", "Stop asked for", _UNREPORTED)
    is_recent = status.clock < status.last_stop + BRAKING_TIME
    if is_recent and (status.motion == "moving" or status.goals) and not status.rivals:
        return Headline("stopped", "Stopping", "The stop is not confirmed until the robot is at rest.")
    if status.doubts():  # They can be of any length, so the card that scrolls lists them, and the banner does not.
        return Headline("danger", "Stop not confirmed", "Use the hardware stop. The robot may still move.")
    source, since = (status.stop.source, status.stop.time) if status.stop else ("an unknown source", 0.0)
    if source == "service":
        source = {None: "a call to off_switch/stop", page: "you"}.get(requests.stopper, "this console")
    return Headline("stopped", "Stopped", f"By {source}{_when(since)}.")


def _driving(controller: ConsoleController, page: Hashable, now: float) -> Headline:
    state, lease = controller.state, controller.lease
    summary, decision, run = state.summary.get(now), state.decision.get(now), state.run.get(now)
    if summary is None:
        return _absent("assistant", False, "this page cannot drive")
    ended = lease.is_refused(page) and lease.driver is None and not summary.holds_orders
    if ended or (decision and decision.ordered and decision.blocked):
        return LET_GO
    if contact := controller.contacts.describe(run, now):
        return Headline("danger", "Contact", contact)
    if summary.shadow:
        return replace(_HELP_OFF, detail="Orders pass unchanged and unguarded. It still learns from them.")
    if decision and decision.ordered and (explained := state.explained.get(now)):
        if explained.mode is Mode.ASSISTING and explained.cause is Cause.OBSTACLE:
            return _explain(explained.mode, f"keeping clear of {describe_obstruction(explained)}")
        return _explain(explained.mode, explained.reason)
    if (seen := state.surroundings.get(now)) and seen["distrusted"]:
        if state.is_settling(now):
            return Headline("active", "Getting ready", "Waiting for the sensors.")
        return Headline("active", "Sensor in doubt", f"It does not trust {', '.join(seen['distrusted'])}.")
    if summary.in_doubt:
        return Headline("calm", "Model in doubt", "Its model of you predicts badly, so it obeys and only brakes.")
    promise = "It corrects your slips" if summary.steering or summary.steadying else "It obeys"
    return Headline("calm", "Ready", f"{promise}, and brakes before a collision.")


def _reaching(controller: ConsoleController, page: Hashable, now: float) -> Headline:
    state, lease = controller.state, controller.lease
    if (reacher := state.reacher.get(now)) is None:
        return _absent("reacher", state.is_awaited(state.reacher, now), "no order reaches the arm")
    decision, run = state.reach_decision.get(now), state.arm_run.get(now)
    if (decision and decision.cause is Cause.BLOCKED and any(decision.order)) or (
        run and lease.is_refused(page) and lease.driver is None
    ):
        return LET_GO
    if run and run.touching:
        return Headline("danger", "Contact", "The gripper or its load is touching something. Go back the way you came.")
    if reacher.shadow:
        return _HELP_OFF
    if reacher.tool is None:
        return Headline("calm", "No tool pose", "It does not know where the tool is, so it only obeys.")
    if not reacher.goals:
        title, missing = ("Carrying", "places") if reacher.holding else ("No goals", "goals")
        return Headline("calm", title, f"No {missing} are listed, so it only obeys.")
    if explained := state.reach_explained.get(now):
        # The bars show how sure it is. In the banner, that figure would never hold still.
        return _explain(explained.mode, re.sub(r" \(\d+% sure\)", "", explained.reason))
    if run:
        return Headline("calm", "Ready", "It lines the gripper up with what you head for, and never moves by itself.")
    return Headline("calm", "Ready", "Move the arm with its own controls. This page shows, and stops.")


def _supervising(state: RobotState, now: float) -> Headline:
    if (supervisor := state.supervisor.get(now)) is None:
        return _absent("supervisor", False, "no order or answer is acted on")
    if supervisor.halted:
        return Headline("active", "Refusing orders", sentence(supervisor.halted))
    if state.orders.proposal(now):
        return Headline("active", "Asking you", "Allow or veto the proposal. With no answer, your order stands.")
    return Headline("calm", "Taking orders", sentence(supervisor.standing))


def _explain(mode: str, reason: str) -> Headline:
    detail = "Your order passes unchanged." if mode == Mode.OBEYING else sentence(reason)
    return Headline(*_MODES.get(mode, ("active", "Holding still")), detail)


def _when(moment: float) -> str:
    if not 0 < moment < 2**33:
        return ""
    local = time.localtime(moment)
    return time.strftime(" at %H:%M:%S" if local[:3] == time.localtime()[:3] else " on %Y-%m-%d at %H:%M", local)
