"""Small plans, and sessions of them that need no console."""

import yaml

from obedience_ros.studies.user_study.plan import StudyTask, read_plan
from obedience_ros.studies.user_study.session import SessionRecord, StudySession, enrol

PLAN = {
    "version": 1,
    "kind": "driving",
    "conditions": {"zq_brakes": {"help": "braking"}, "zq_steers": {"help": "assistant"}},
    "practice": {"warm_up": {"world": "empty"}},
    "tasks": {"near": {"world": "empty"}, "far": {"world": "empty", "seed": 1}},
    "questions": {"in_control": {"text": "I was in control."}, "comments": {"text": "Anything else?", "points": 0}},
}


def write_plan(folder, base=PLAN, **changes):
    (path := folder / "plan.yaml").write_text(yaml.safe_dump({**base, **changes}, sort_keys=False))
    return path


def begin(folder, participant="P01", robot=None, sequence=0, **changes):
    """Enrol in `folder`/results, or carry on there."""
    path = write_plan(folder, **changes)
    record = SessionRecord(str(path), robot, sequence)
    return StudySession(enrol(folder / "results", participant, read_plan(path), record))


def complete(session, seconds=lambda step: 10.0, rating=lambda step: step.content.scale[1], text="", steps=10**6):
    """Write the rows of the next `steps` steps."""
    for step in session.remaining[:steps]:
        if isinstance(step.content, StudyTask):
            session.write(outcome="finished", finished=1, seconds=seconds(step))
        else:
            session.write(**{"rating": rating(step)} if step.content.scale else {"text": text})
