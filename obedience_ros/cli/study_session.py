"""A study's session: keep the off switch and the console running until Ctrl+C. The console runs the trials."""

import time
from pathlib import Path

from obedience_ros import storage
from obedience_ros.bringup.arguments import given
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.cli.browser import LINK_TIMEOUT, open_console, until_interrupted
from obedience_ros.errors import ObedienceError, SettingError
from obedience_ros.ros.probe import Probe
from obedience_ros.studies.user_study.graphs import BETWEEN_TRIALS, HELPERS, RESIDENTS, task_graphs
from obedience_ros.studies.user_study.session import StudySession

DISCOVERY_TIME = 4.0  # s. A node announces itself every 3 s.


def serve(folder: Path, port: int | None, browse: bool) -> None:
    """Run the session in a participant's folder, from where it was left.

    Args:
        folder: What `enrol` returned.
        port: The console's port, or None for its own setting.
        browse: Whether to open the page in this computer's browser.
    """
    session = StudySession(folder)
    print(f"{folder.name}: {len(session.steps) - len(session.remaining)} of {len(session.steps)} steps are in {folder}")
    if session.step is None:
        return
    with until_interrupted(), storage.locked(folder), Processes(private=session.simulated) as processes:
        graph = task_graphs(session.plan, session.record)[BETWEEN_TRIALS]
        nodes = {node.name: node for node in graph if node.name in RESIDENTS}
        if not session.simulated:
            _refuse_running_nodes(nodes["console"].namespace)
        patience = LINK_TIMEOUT if session.simulated else None
        nodes["console"] = nodes["console"].having(study=folder, **given(port=port, link_timeout=patience))
        for node in nodes.values():
            processes.start(node)
        found = open_console(processes, lambda: _respawn(processes, nodes), browse)
        print(f"For the participant, {found[0]}. Ctrl+C here quits, and the same command carries on.", flush=True)
        nodes["console"] = nodes["console"].having(port=int(found["port"]))  # The open page will look for it there.
        while True:
            _respawn(processes, nodes)


def _respawn(processes: Processes, nodes: dict[str, NodeSpec]) -> None:
    """Start again any node that was killed. One that ends with an error would only do so again, so that is raised."""
    for name, node in nodes.items():
        if (process := processes[name]).exit_code is not None:
            if process.kill() > 0:
                raise ObedienceError(f"the {name} {process.ending()}")
            print(f"The {name} {process.ending()}, and is being started again.", flush=True)
            processes.start(node)
    time.sleep(0.2)


def _refuse_running_nodes(namespace: str) -> None:
    """The robot's own helper would learn the participant's orders into a real operator's profile."""
    with Probe(namespace=namespace) as probe:
        time.sleep(DISCOVERY_TIME)
        for name, place in probe.node.get_node_names_and_namespaces():
            if place == probe.node.get_namespace() and name in (*RESIDENTS, *HELPERS.values()):
                raise SettingError(f"the robot's own {name} is running: end its launch, since a study starts its own")
