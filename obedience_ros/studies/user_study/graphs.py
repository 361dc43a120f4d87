"""Which nodes a session runs, on the simulator or beside a real robot, and how a condition sets them."""

from dataclasses import asdict
from pathlib import Path

from obedience_ros.bringup.arguments import Launch, RobotLaunch, SimLaunch, SupervisorLaunch, given
from obedience_ros.bringup.arm import ArmLaunch
from obedience_ros.bringup.arm_simulation import arm_simulation
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.errors import SettingError, UnknownNameError
from obedience_ros.sim.arm_tasks import TASKS
from obedience_ros.sim.maps import read_map
from obedience_ros.sim.simulation import SimulationSettings
from obedience_ros.studies.user_study.plan import StudyCondition, StudyPlan, StudyTask
from obedience_ros.studies.user_study.schedule import StudyStep
from obedience_ros.studies.user_study.session import SessionRecord, StudySession

OPERATOR = "study"
"""The operator's name in every condition, so that it tells a participant nothing. Only the profiles' folder differs."""
HELPERS = {"driving": "assistant", "arm": "reacher", "supervisor": "supervisor"}
"""For each kind of plan, the node that a condition sets."""
RESIDENTS = ("off_switch", "console")
"""The nodes that run from a session's start to its end."""
BETWEEN_TRIALS = StudyTask()
"""A robot is simulated between trials too, so that a stop can be confirmed."""
TaskGraphs = dict[StudyTask, list[NodeSpec]]
_LAUNCHES: dict[str, type[Launch]] = {"driving": RobotLaunch, "arm": ArmLaunch, "supervisor": SupervisorLaunch}
_LEAST_HELP = {
    "driving": StudyCondition("braking"),
    "arm": StudyCondition("reacher", steering="never"),
    "supervisor": StudyCondition("blind"),
}


def task_graphs(plan: StudyPlan, record: SessionRecord) -> TaskGraphs:
    """Every node that each task needs, before a condition is applied. Raises `SettingError` or `InputError`."""
    tasks = (BETWEEN_TRIALS, *plan.practice.values(), *plan.tasks.values())
    return {task: _task_graph(plan, record, task) for task in tasks}


def _task_graph(plan: StudyPlan, record: SessionRecord, task: StudyTask) -> list[NodeSpec]:
    if record.robot is not None:
        if refused := record.robot.keys() & {"operator", "policy", "record", "shadow"}:
            raise SettingError(f"a study sets {min(refused)} itself, so leave it out of --robot")
        if any(condition.help == "none" for condition in plan.conditions.values()):
            raise SettingError("only the simulator offers `help: none`: take that condition out of a copy of the plan")
        return _LAUNCHES[plan.kind].parse({**record.robot, "console": True}).nodes()
    if plan.kind == "supervisor":
        if not plan.costs:
            raise SettingError("the simulated rounds need the plan's costs, such as `costs: {time: 2, risk: 3}`")
        return SupervisorLaunch(console=True).nodes()
    if plan.kind == "arm":
        if (name := task.world or "table") not in TASKS:
            raise UnknownNameError("world", name, TASKS)
        return [*arm_simulation(name, task.seed), NodeSpec("console", {"simulated": True})]
    map_file = task.map and str(Path(record.plan_file).parent / Path(task.map).expanduser())
    world = SimulationSettings(**given(world=task.world, map=map_file), seed=task.seed, walkers=task.walkers)
    if map_file:
        read_map(Path(map_file))
    nodes = SimLaunch.parse({"preset": plan.preset, "world": world.world, "console": True}).nodes()
    return [node.having(**asdict(world)) if node.name == "simulator" else node for node in nodes]


def trial_nodes(session: StudySession, graphs: TaskGraphs, trial: StudyStep | None) -> list[NodeSpec]:
    """The nodes to run beside the residents.

    Args:
        session: Its folder takes all that is learnt, so no real operator's profile is read or taught.
        graphs: What `task_graphs` returned.
        trial: Its task and its condition. With None, as between trials, the robot is guarded and has no other help.
    """
    plan, condition = session.plan, trial.condition if trial else None
    task = trial.content if trial and isinstance(trial.content, StudyTask) else BETWEEN_TRIALS
    parameters = given(**asdict(plan.conditions[condition] if condition else _LEAST_HELP[plan.kind]))
    # No name in a plan starts with an underscore.
    memory = "_between_trials" if condition is None else "_shared" if plan.share_learning else condition
    parameters |= {"operator": OPERATOR, "profile_folder": session.folder / "learnt" / memory}
    help_name = parameters.pop("help")
    if plan.kind == "supervisor":
        parameters |= {"policy": help_name, "log_file": condition and session.folder / f"rounds_{condition}.csv"}
    else:
        parameters |= {"shadow": help_name == "none"}
        parameters.setdefault("steering", "never" if help_name == "braking" else "auto")
    nodes = [node for node in graphs[task] if node.name not in RESIDENTS]
    return [node.having(**parameters) if node.name == HELPERS[plan.kind] else node for node in nodes]
