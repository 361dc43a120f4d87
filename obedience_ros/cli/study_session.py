"""A study's session: keep the off switch and the console running until Ctrl+C. The console runs the trials."""

import re
import signal
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread

from obedience_ros import storage
from obedience_ros.bringup.arguments import given
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Processes
from obedience_ros.cli.drive import LINK_TIMEOUT
from obedience_ros.errors import ObedienceError, SettingError
from obedience_ros.ros.probe import Probe
from obedience_ros.studies.user_study.graphs import HELPERS, RESIDENTS, task_graph
from obedience_ros.studies.user_study.session import StudySession

DISCOVERY_TIME = 4.0  # s. A node announces itself every 3 s.


def serve(folder: Path, port: int | None, browse: bool) -> int:
    """Run the session in a participant's folder, from where it was left.

    Args:
        folder: What `enrol` returned.
        port: The console's port, or None for its own setting.
        browse: Whether to open the page in this computer's browser.
    """
    session = StudySession(folder)
    print(f"{folder.name}: {len(session.steps) - len(session.remaining)} of {len(session.steps)} steps are in {folder}")
    if session.step is None:
        return 0
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), storage.locked(folder), Processes(private=session.simulated) as processes:
        graph = task_graph(session.plan, session.record, next(iter(session.plan.tasks.values())))
        residents = {node.name: node for node in graph if node.name in RESIDENTS}
        if not session.simulated:
            _refuse_running_nodes(residents["console"].namespace)
        patience = LINK_TIMEOUT if session.simulated else None
        console = residents["console"].having(study=folder, **given(port=port, link_timeout=patience))
        processes.start(residents["off_switch"])
        processes.start(console)
        while not (address := re.search(r"open (http://\S+:(\d+)/).*", processes["console"].output)):
            _respawn(processes, residents | {"console": console})
        print(f"For the participant, {address[0]}. Ctrl+C here quits, and the same command carries on.", flush=True)
        if browse:
            Thread(target=webbrowser.open, args=[address[1]], daemon=True).start()
        while True:
            _respawn(processes, residents | {"console": console.having(port=int(address[2]))})
    return 0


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
