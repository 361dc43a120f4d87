"""`obedience drive`: the simulator, the assistant, the switch and the console, where no real robot can hear them."""

import socket
import time
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from obedience_ros.bringup.arm_simulation import arm_simulation
from obedience_ros.bringup.graph import NodeSpec, simulation
from obedience_ros.bringup.parameter_files import read_robot
from obedience_ros.bringup.processes import Processes
from obedience_ros.cli.browser import LINK_TIMEOUT, open_console, until_interrupted
from obedience_ros.cli.options import add_shared
from obedience_ros.console.settings import ConsoleSettings
from obedience_ros.errors import SettingError
from obedience_ros.settings import specs
from obedience_ros.sim.arm_tasks import TASKS
from obedience_ros.sim.layouts import LAYOUTS
from obedience_ros.sim.lidar import ScanSettings
from obedience_ros.sim.rig import full_rig
from obedience_ros.sim.simulation import SimulatedBody, Simulation, SimulationSettings


def configure(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--world", choices=LAYOUTS, default="hall", help="default: %(default)s")
    where.add_argument("--map", type=Path, metavar="FILE", help="your own map_server YAML file")
    where.add_argument("--arm", nargs="?", const="table", choices=TASKS, help="try an arm instead, at this task")
    add_shared(
        parser,
        seed="chooses the world and the start",
        params="a robot's parameter file, or a preset",
        port=f"default: {ConsoleSettings.port}, or any free port if that is taken",
        no_browser="only print the address",
    )


def run(arguments: Namespace) -> None:
    for module in ("rclpy", "aiohttp"):
        if find_spec(module) is None:
            raise ModuleNotFoundError(name=module)
    if arguments.arm and arguments.params:
        raise SettingError("--params is for driving, and cannot be used with --arm")
    port = _default_port() if arguments.port is None else arguments.port
    console = NodeSpec("console", asdict(ConsoleSettings(port=port, link_timeout=LINK_TIMEOUT, simulated=True)))
    robot = arm_simulation(arguments.arm, arguments.seed) if arguments.arm else _base_simulation(arguments)
    keys = "the arrow keys. M changes the mode, and G works the gripper" if arguments.arm else "the arrow keys"
    with until_interrupted(), Processes(*robot, console) as processes:
        address = open_console(processes, lambda: _watch(processes), not arguments.no_browser)["address"]
        print(f"Drive at {address} with {keys}. The space bar stops. Ctrl+C here quits.", flush=True)
        while True:
            _watch(processes)


def _base_simulation(arguments: Namespace) -> list[NodeSpec]:
    """The nodes of a simulated base. None gets the parameter file itself, which may name a real robot's latch."""
    robot = asdict(read_robot(arguments.params).assistant if arguments.params else SimulatedBody())
    body = {name: robot[name] for name in specs(SimulatedBody)}
    world = SimulationSettings(world=arguments.world, map=arguments.map, seed=arguments.seed)
    if world.map:
        Simulation(world, SimulatedBody(**body), ScanSettings())  # Refuse a bad map before a browser opens.
    assistant, switch, simulator = simulation(body, **asdict(world))
    limits = {name: body[name] for name in ("max_speed", "max_turn")}
    sensors = full_rig(SimulatedBody(**body))
    return [assistant.having(**robot, **sensors), switch.having(**limits), simulator.having(**sensors)]


def _watch(processes: Processes) -> None:
    processes.check(success=None)
    time.sleep(0.2)


def _default_port() -> int:
    try:
        socket.create_server((ConsoleSettings.host, ConsoleSettings.port)).close()
    except OSError:
        return 0
    return ConsoleSettings.port
