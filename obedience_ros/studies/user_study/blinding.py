"""What a participant's page is sent. It shows the world and the stop, and never what the help is, or is doing."""

from collections.abc import Hashable
from typing import Any

from obedience_ros.console.frame import frame
from obedience_ros.console.headlines import LET_GO, Headline
from obedience_ros.studies.user_study.controller import StudyController
from obedience_ros.studies.user_study.graphs import HELPERS
from obedience_ros.studies.user_study.plan import StudyTask
from obedience_ros.studies.user_study.questions import MAX_ANSWER

STOP_PARTS = ("switch", "blockers", "clock", "stop_asked", "hint")
WORLD_PARTS = ("problem", "scan", "drops", "people", "body", "scene", "run", "arm", "offer", "proposal")
"""The parts of the console's frame that pass. Every other one is as it would be if no node had ever been heard."""
_ALIKE_IN_EVERY_CONDITION = (LET_GO.title, "Contact")


def blinded_frame(controller: StudyController, page: Hashable, now: float) -> dict[str, Any]:
    """The frame of a page in a study.

    Args:
        controller: The session, and what has been heard from the robot.
        page: Whose frame it is.
        now: The time on the console's clock.
    """
    whole, card, kind = frame(controller, page, now), _card(controller), controller.session.plan.kind
    # It starts from a frame that knows nothing, so that a part that is added to the console later stays hidden.
    shown: dict[str, Any] = dict.fromkeys(WORLD_PARTS) | frame(controller.blank, page, now)
    shown |= {name: whole.get(name) for name in STOP_PARTS + (WORLD_PARTS if controller.is_live else ())}
    simulators = ["arm" if kind == "arm" else "simulator"] if controller.settings.simulated else []
    shown["nodes"] = [] if card["phase"] in ("question", "done") else [HELPERS[kind], *simulators]
    if controller.trial:
        shown["decision"] = whole["decision"] and {"order": whole["decision"]["order"]}
        shown["outcomes"] = [{**row, "reason": ""} for row in whole["outcomes"]]
        if "contact" in whole.get("simulator", ()):
            shown["simulator"]["contact"] = whole["simulator"]["contact"]
    headline = whole["headline"]
    if whole["switch"] == "running" and not (controller.trial and headline.title in _ALIKE_IN_EVERY_CONDITION):
        headline = Headline("calm", card["title"], card["detail"])
    return {**shown, "headline": headline, "study": card}


def _card(controller: StudyController) -> dict[str, Any]:
    """The present step. Parts and trials have only numbers, since their names may tell the conditions apart."""
    session, plan, step = controller.session, controller.session.plan, controller.session.step
    card = {"step": len(session.remaining), "notice": controller.notice, "pace": plan.pace}
    if step is None:
        return {**card, "phase": "done", "title": "Finished", "detail": "Thank you. Everything is saved."}
    part = f"Part {step.block} of {len(plan.conditions)}"
    if not isinstance(question := step.content, StudyTask):
        detail = f"Question {step.number} of {len(plan.all_questions)}, about this part only."
        asked = {**vars(question), "scale": list(question.scale), "limit": MAX_ANSWER}
        return {**card, "phase": "question", "title": part, "detail": detail, "question": asked}
    trial = f"Trial {step.number - len(plan.practice)} of {len(plan.tasks) * plan.repeats}."
    place = f"Practice {step.number} of {len(plan.practice)}." if step.practice else trial
    costs = " + ".join(f"{cost:g} × {feature}" for feature, cost in (plan.costs or {}).items())
    return {
        **card,
        "phase": "running" if controller.trial else "starting" if controller.starter else "ready",
        "title": part,
        "detail": f"{place} Cost = {costs}" if costs else place,
        "instructions": [plan.instructions, question.instructions],
        "simulated": session.simulated,
    }
