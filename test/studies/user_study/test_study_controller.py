"""A session as the console runs it, with nodes that are only listed, and never started."""

import json
import math
import os
from types import SimpleNamespace

import pytest
from console_bench import ACTION, DECISION, ENGAGED, RELEASED, STOP, SUPERVISOR, Bench
from study_rig import begin, complete

from obedience_ros.console.requests import ACTS, ARM_ACTS
from obedience_ros.schema import plain
from obedience_ros.studies.user_study import controller
from obedience_ros.studies.user_study.blinding import blinded_frame
from obedience_ros.studies.user_study.tables import ANSWERS, INTERRUPTED, TRIALS

ROBOT = {"preset": "jackal"}
CHOOSING = {
    "kind": "supervisor",
    "conditions": {"zq_obeys": {"help": "blind"}, "zq_asks": {"help": "consent"}},
    "costs": {"time": 1, "risk": 3},
    "practice": {},
    "tasks": {"deliveries": {"rounds": 2}},
}


class StudyBench(Bench):
    """It is also the controller's `Stage`, whose new nodes are heard from the next moment on."""

    def __init__(self, session):
        self.session, self.since, self.nodes, self.dead = session, math.inf, [], []
        super().__init__(simulated=session.simulated and session.plan.kind == "driving", study=str(session.folder))
        self.summary["operator"] = "study"
        if session.plan.kind == "supervisor":
            self.summary, self.supervisor = None, SUPERVISOR | {"operator": "study"}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                controller, "Stage", lambda: SimpleNamespace(run=self.stage, error=None, ended=lambda: self.dead)
            )
            patch.setattr(controller.StudyController, "_set_stage", lambda _: None)
            self.controller = controller.StudyController(self.controller.settings, self.state, self)
        self.controller._set_stage()
        self.wait(0.05)

    def stage(self, nodes):
        self.nodes, self.dead, self.controller.stage.since = nodes, [], self.now

    def frame(self, page="a"):
        return plain(blinded_frame(self.controller, page, self.now))

    def press(self, do, **fields):
        self.ask(do, **{"step": self.frame()["study"]["step"], **fields})
        self.wait(0.05)

    @property
    def rows(self):
        return TRIALS.read(self.session.folder)

    @property
    def phase(self):
        return self.frame()["study"]["phase"]


def test_the_page_is_sent_the_same_frames_whatever_the_condition_is_and_does(tmp_path):
    conditions = {"zq_nothing": {"help": "none"}, "zq_steers": {"help": "assistant"}}
    unaided, aided = (StudyBench(begin(tmp_path, code, conditions=conditions)) for code in ("P01", "P02"))
    unaided.summary |= {"shadow": True, "steering": False, "steering_mode": "never", "burn_in": 0.1, "weights": {}}
    contact = {"contacts": 1, "touching": True, "last_contact": {"kind": "solid", "at": [1, 0]}}
    shown = {}
    for bench, decision in (unaided, {"mode": "obeying", "obeyed": True}), (aided, {"command": [0, 0]}):
        shown[bench] = frames = [bench.frame()]
        bench.press("start")
        bench.push()
        for change in {"seconds": 1}, contact, {"arrived": True}:
            bench.run |= change
            bench.publish("assistant/decisions", DECISION | decision, cause="obstacle", bearing=1.0)
            bench.wait(0.05)
            frames.append(bench.frame())
    assert [bench.nodes[0].parameters["shadow"] for bench in shown] == [True, False]
    assert shown[unaided] == shown[aided]
    assert shown[aided][1]["decision"] == {"order": [1, 0, 0]} and shown[aided][1]["run"]["seconds"] == 1
    assert [frame["headline"]["title"] for frame in shown[aided]] == ["Part 1 of 2"] * 2 + ["Contact", "Part 1 of 2"]
    assert "zq_" not in json.dumps(shown[aided])
    assert [bench.rows[0]["changed"] for bench in shown] == [0, 1]


@pytest.mark.parametrize("robot", [None, ROBOT])
def test_no_request_sets_the_help_or_the_hand_but_any_page_can_always_stop(tmp_path, robot):
    bench = StudyBench(begin(tmp_path, robot=robot))
    for _ in "before the trial", "during it":
        for do in {*ACTS, *ARM_ACTS} - {"stop", "resume"}:
            for on in False, True:
                bench.press(do, on=on, steering="always")
        bench.press("start")
    assert (bench.calls, bench.rows, bench.phase) == ([], [], "running")
    bench.push(delay=1, tremor=1)
    assert bench.orders == [(2.0, 0.0, False)]
    bench.ask("stop", page="another")
    assert bench.calls == [STOP] and not bench.moving


def test_a_simulated_trial_runs_from_its_start_to_the_arrival_and_its_row_is_written_at_once(tmp_path):
    bench = StudyBench(begin(tmp_path))
    bench.push()
    assert not bench.moving
    bench.press("start")
    for status in ENGAGED, RELEASED:
        bench.status = status
        bench.wait(0.2)
    bench.push()
    assert bench.moving
    bench.run |= {"arrived": True, "seconds": 7.5, "contacts": 2}
    bench.wait(0.1)
    (row,) = bench.rows
    assert [row[name] for name in ("outcome", "seconds", "contacts", "stops")] == ["finished", 7.5, 2, 1]
    assert bench.phase == "ready" and not bench.moving


def test_a_trial_waits_for_its_own_nodes_and_for_the_switch(tmp_path):
    bench = StudyBench(begin(tmp_path))
    bench.controller.stage.since = math.inf
    bench.press("start")
    assert bench.phase == "starting" and bench.frame()["run"] is None
    bench.controller.stage.since, bench.status = bench.now, ENGAGED
    bench.wait(0.1)
    assert bench.phase == "starting"
    bench.status = RELEASED
    bench.wait(0.1)
    assert bench.phase == "running"


def test_giving_up_and_running_out_of_time_count_as_the_whole_limit(tmp_path):
    bench = StudyBench(begin(tmp_path, time_limit=60))
    bench.press("start")
    bench.press("end", on=True)  # Only the simulator can say that its trial is finished.
    bench.press("start")
    bench.run["seconds"] = 60.4
    bench.wait(0.05)
    found = [(row["outcome"], row["finished"], row["seconds"]) for row in bench.rows]
    assert found == [("gave_up", 0, 60), ("timed_out", 0, 60)]


def test_losing_the_page_or_a_node_repeats_the_trial_and_an_error_ends_the_session(tmp_path):
    bench = StudyBench(begin(tmp_path))
    bench.press("start")
    bench.controller.leave("an onlooker", bench.now)
    assert bench.phase == "running"
    bench.controller.leave("a", bench.now)
    bench.press("start")
    bench.dead = [SimpleNamespace(exit_code=-9)]
    bench.wait(0.05)
    assert [(row["trial"], row["outcome"]) for row in bench.rows] == [(1, INTERRUPTED)] * 2
    bench.controller.check()
    bench.dead = [SimpleNamespace(exit_code=1, name="assistant", ending=lambda: "failed")]
    with pytest.raises(SystemExit, match="the assistant failed"):
        bench.controller.check()


def test_a_row_that_the_disk_refuses_is_kept_until_it_is_written(tmp_path, monkeypatch):
    bench = StudyBench(begin(tmp_path))
    bench.press("start")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: os.close(-1))
        bench.run |= {"arrived": True, "seconds": 7.5}
        bench.wait(0.2)
        bench.controller.leave("a", bench.now)
        assert "not saved yet" in bench.frame()["study"]["notice"] and not bench.rows
    bench.wait(0.05)
    assert [(row["outcome"], row["seconds"]) for row in bench.rows] == [("finished", 7.5)]


def test_a_question_takes_one_answer_on_its_own_scale(tmp_path):
    complete(session := begin(tmp_path), steps=3)
    bench = StudyBench(session)
    step = bench.frame()["study"]["step"]
    for rating in 101, 52, -5, 55, 60:
        bench.press("rate", step=step, rating=rating, text="ignored")
    assert [(row["question"], row["rating"], row["text"]) for row in ANSWERS.read(session.folder)] == [
        ("tlx_mental", 55, "")
    ]


def test_a_real_robot_is_under_the_condition_only_during_a_trial_and_a_stranger_ends_the_session(tmp_path):
    bench = StudyBench(begin(tmp_path, robot=ROBOT, sequence=2))
    steering = [bench.nodes[0].parameters["steering"]]
    bench.push()
    assert bench.moving
    for do in "start", "end":
        bench.press(do, on=True)
        steering.append(bench.nodes[0].parameters["steering"])
        bench.wait(2)
    assert steering == ["never", "auto", "never"]
    assert (bench.rows[0]["outcome"], bench.rows[0]["seconds"]) == ("finished", pytest.approx(2, abs=0.06))
    assert math.isnan(bench.rows[0]["contacts"])
    bench.publish("assistant/summary", bench.summary, operator="ann")
    with pytest.raises(SystemExit, match="'ann'"):
        bench.controller.check()


def test_rounds_are_scored_by_the_plans_costs_and_their_outcomes_come_without_reasons(tmp_path):
    bench, regrets = StudyBench(begin(tmp_path, **CHOOSING)), []
    bench.press("start")
    for outcome in "allowed", "obeyed":
        offer = bench.frame()["offer"]
        costs = {name: int(time) + 3 * int(risk) for name, time, risk in offer["rows"]}
        best, worst = min(costs, key=costs.get), max(costs, key=costs.get)
        regrets.append(costs[worst] - costs[best])
        bench.press("choose", offer=offer["key"], option=list(costs).index(worst))
        order, obeyed = json.loads(bench.calls[-1][2]), outcome == "obeyed"
        action = {"id": order["id"], "order": worst, "action": worst if obeyed else best, "obeyed": obeyed}
        bench.publish("actions", ACTION | action, outcome=outcome, operator="study")
        assert bench.frame()["supervisor"] is None and {row["reason"] for row in bench.frame()["outcomes"]} == {""}
        bench.wait(0.05)
    found = [bench.rows[0][name] for name in ("finished", "order_regret", "regret", "asked", "changed")]
    assert found == [1, sum(regrets) / 2, regrets[1] / 2, 0.5, 0.5]
