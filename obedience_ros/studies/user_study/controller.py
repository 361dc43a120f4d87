"""The console's rules during a study: a page may work, stop and answer, and nothing that it sends sets the help."""

from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

from obedience_ros.console.controller import ConsoleController, RobotInterface
from obedience_ros.console.requests import PageRequest
from obedience_ros.console.runs import RunLog
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.console.state import RobotState
from obedience_ros.errors import InputError
from obedience_ros.studies.user_study.graphs import OPERATOR, task_graphs, trial_nodes
from obedience_ros.studies.user_study.plan import StudyTask
from obedience_ros.studies.user_study.questions import MAX_ANSWER
from obedience_ros.studies.user_study.rounds import ChoiceRounds
from obedience_ros.studies.user_study.schedule import StudyStep
from obedience_ros.studies.user_study.session import StudySession
from obedience_ros.studies.user_study.stage import Stage
from obedience_ros.studies.user_study.tables import INTERRUPTED
from obedience_ros.studies.user_study.trial import RunningTrial

ALWAYS_ALLOWED = ("leave", "stop", "resume", "veto")
WORK = ("order", "choose", "allow", "mode", "grip")
"""The requests that move the robot. Any request that is in neither list is dropped, whatever the console may offer."""


class StudyController(ConsoleController):
    """Takes the participant through the session in the folder `settings.study`.

    A trial waits for a page to `start` it, runs once its nodes are heard, and ends when its row is on the disk.
    """

    def __init__(self, settings: ConsoleSettings, state: RobotState, robot: RobotInterface) -> None:
        super().__init__(settings, state, robot)
        self.session, self.stage = StudySession(Path(settings.study or "")), Stage()
        # The robot's files are read only now, so that an error in one cannot end the thread that takes stops.
        self._graphs = task_graphs(self.session.plan, self.session.record)
        self.starter: Hashable | None = None
        """The page that started the present trial."""
        self.trial: RunningTrial | None = None
        self.notice = ""
        """What the participant must be told of the last step."""
        self.blank = ConsoleController(settings, RobotState(0.0), robot)
        """A console that never hears anything, from whose frame the hidden parts are taken."""
        self._set_stage()

    @property
    def is_live(self) -> bool:
        """Whether the nodes that should run now have been heard."""
        state, since = self.state, self.stage.since
        heard = max(state.summary.time, state.reacher.time, state.supervisor.time) > since
        return heard and (not self.settings.simulated or max(state.run.time, state.arm_run.time) > since)

    def handle(self, page: Hashable, request: PageRequest, now: float) -> None:
        session, step = self.session, self.session.step
        running = self.trial is not None and self.trial.outcome is None
        returning = not session.simulated and not self.starter  # A real robot is driven back between trials.
        if request.do in WORK and not (running or returning):
            request = PageRequest(do="leave")
        if request.do in ALWAYS_ALLOWED + WORK:
            super().handle(page, replace(request, tremor=session.plan.tremor, delay=session.plan.delay), now)
        elif step and request.step == len(session.remaining):  # A second click must not answer the next question.
            self._handle_step(page, request, step)

    def leave(self, page: Hashable, now: float) -> None:
        super().leave(page, now)
        if page == self.starter:
            self._interrupt()

    def close(self, now: float) -> None:
        super().close(now)
        self.stage.run([])

    def tick(self, now: float) -> None:
        super().tick(now)
        if any((process.exit_code or 0) <= 0 for process in self.stage.ended()):
            self._interrupt()  # A node was killed. One that ended with an error is for `check` to report.
        if self.session.simulated and not self.is_live:
            self.state.put_back = now  # New nodes take a moment to find each other, which is no cause for alarm.
        step, status = self.session.step, self.state.status.get(now)
        if self.trial is None and step and self.starter and self.is_live and status and not status.engaged:
            self.trial, self.runs, self.state.orders.rows = self._begin(step, now), RunLog(), ()
        if self.trial and self.trial.outcome is None:
            self.trial.follow(self.state, now)
        if self.trial and self.trial.outcome:
            self._write(**self.trial.cells())

    def check(self) -> None:
        """Raise `SystemExit` if the session cannot go on. The reason is for the experimenter, and not for the page."""
        if error := self.stage.error:
            raise SystemExit(f"cannot start the nodes: {error}")
        for process in self.stage.ended():
            if (process.exit_code or 0) > 0:
                raise SystemExit(f"the {process.name} {process.ending()}")
        for summary in self.state.summary.last, self.state.reacher.last, self.state.supervisor.last:
            if summary and summary.operator != OPERATOR:
                raise SystemExit(f"a node is learning about the operator {summary.operator!r}: end it, and carry on")

    def _handle_step(self, page: Hashable, request: PageRequest, step: StudyStep) -> None:
        """Take the answer to a question, or the start or the end of a trial."""
        if not isinstance(step.content, StudyTask):
            if request.do == "rate" and request.rating in step.content.scale:
                self._write(rating=request.rating)
            elif request.do == "rate" and not step.content.scale:
                self._write(text=request.text[:MAX_ANSWER])
        elif request.do == "start" and self.starter is None:
            self.starter, self.notice = page, ""
            if not self.session.simulated:
                self._set_stage()
        elif request.do == "end" and self.trial and self.trial.outcome is None:
            self.trial.outcome = "finished" if request.on and not self.session.simulated else "gave_up"

    def _begin(self, step: Any, now: float) -> RunningTrial:
        plan, rounds = self.session.plan, None
        if plan.costs and self.session.simulated:
            # Rounds belong to a place in the session, so a full Latin square gives each condition the same ones.
            rounds = ChoiceRounds(step.content, plan.costs, (step.content.seed, step.block, step.number))
        return RunningTrial(plan, rounds, now)

    def _interrupt(self) -> None:
        """A page or a node has been lost, so the present trial must be started again."""
        if self.trial:
            self.trial.outcome = self.trial.outcome or INTERRUPTED
            self._write(**self.trial.cells())
        else:
            self.starter = None
            self._set_stage()

    def _write(self, **cells: Any) -> None:
        """End the present step. If its row cannot be written, the step stays, and so a trial's row is tried again."""
        self.lease.end()
        try:
            self.session.write(**cells)
        except (OSError, InputError, UnicodeError) as error:
            self.notice = (
                f"This step is not saved yet. Call the experimenter: {getattr(error, 'strerror', 'bad file')}."
            )
            return
        self.notice = "That trial was interrupted, so it is run again." if cells.get("outcome") == INTERRUPTED else ""
        if self.session.simulated:
            self.state.orders.offer = None
        had_trial, self.trial, self.starter = self.trial, None, None
        if had_trial or self._staged_trial():
            self._set_stage()

    def _staged_trial(self) -> StudyStep | None:
        """A simulated trial's nodes start ahead of it. A real robot is under a condition only during a trial."""
        step = self.session.step
        return step if step and step.is_trial and (self.session.simulated or self.starter) else None

    def _set_stage(self) -> None:
        self.stage.run(trial_nodes(self.session, self._graphs, self._staged_trial()))
