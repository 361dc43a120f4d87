"""A running trial: what it has measured so far, and whether it is over."""

from statistics import fmean
from typing import Any

from obedience_ros.console.state import RobotState
from obedience_ros.control.modes import Cause
from obedience_ros.studies.user_study.plan import StudyPlan
from obedience_ros.studies.user_study.rounds import ChoiceRounds
from obedience_ros.studies.user_study.tables import INTERRUPTED


class RunningTrial:
    """Follows what the console hears. `outcome` is None until the trial is over.

    Args:
        plan: It gives the time limit.
        rounds: The supervisor's simulated task, if that is what the trial is.
        began: The time on the console's clock.
    """

    def __init__(self, plan: StudyPlan, rounds: ChoiceRounds | None, began: float) -> None:
        self.outcome: str | None = None
        self._plan, self._rounds, self._began = plan, rounds, began
        self._measures: dict[str, Any] = {"seconds": 0.0, "stops": 0}
        self._stopped, self._changed = False, list[bool]()

    def follow(self, state: RobotState, now: float) -> None:
        """Call it at a steady rate, since the share of changed orders is sampled."""
        if status := state.status.get(now):
            self._measures["stops"] += status.engaged and not self._stopped
            self._stopped = status.engaged
        if (decision := state.decision.get(now)) and decision.ordered and not decision.blocked:
            self._changed.append(not decision.obeyed)
        if (reach := state.reach_decision.get(now)) and any(reach.order) and reach.cause is not Cause.BLOCKED:
            self._changed.append(not (reach.obeyed or (state.reacher.last and state.reacher.last.shadow)))
        progress = self._progress(state, now)
        if progress.pop("finished", False):
            self.outcome = "finished"
        self._measures |= progress
        if self._measures["seconds"] > self._plan.time_limit:
            self.outcome = "timed_out"

    def cells(self) -> dict[str, Any]:
        """The row of a trial that is over. A failed one counts as the whole time limit, so failing is never quick."""
        cells = {"outcome": self.outcome, "changed": fmean(self._changed) if self._changed else None, **self._measures}
        if self.outcome not in ("finished", INTERRUPTED):
            cells["seconds"] = self._plan.time_limit
        return {**cells, "finished": int(self.outcome == "finished")}

    def _progress(self, state: RobotState, now: float) -> dict[str, Any]:
        """A simulator times a run from its first motion. Any other trial is timed from its start."""
        if self._rounds:
            self._rounds.follow(state.orders, now)
            return {"seconds": now - self._began, **self._rounds.measures()}
        if run := state.run.last:
            return {"finished": run.arrived, "seconds": run.seconds, "contacts": run.contacts, "falls": run.falls}
        if arm := state.arm_run.last:
            counts = {"contacts": arm.touches, "spills": arm.spills, "switches": arm.switches}
            return {"finished": arm.finished, "seconds": arm.seconds, **counts}
        return {"seconds": now - self._began}
