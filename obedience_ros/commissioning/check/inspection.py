"""Listens to a robot through a hidden node, and gathers the findings."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rcl_interfaces.srv import GetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from obedience_ros.bringup.parameter_files import Robot
from obedience_ros.commissioning.check.commands import switch_findings
from obedience_ros.commissioning.check.coverage import Coverage
from obedience_ros.commissioning.check.listening import SensorListener
from obedience_ros.commissioning.check.robot_setup import (
    ODOMETRY,
    TWISTS,
    Setup,
    first_file,
    guess,
    published,
    read_files,
)
from obedience_ros.ros.diagnostics import ERROR, OK, TOPIC, WARN, Health, full_name
from obedience_ros.ros.listening import Listener, hear_static_transforms
from obedience_ros.ros.loop import Loop
from obedience_ros.ros.remote import hidden_node
from obedience_ros.ros.resumption import NOT_NEUTRAL
from obedience_ros.switch.status import Status
from obedience_ros.teleop.sensing.sensors import SensorSettings

SETTLED = 1.0
"""Seconds without a new topic after which discovery is taken to be over."""
ANNOUNCED = 4.5
"""Seconds in which every node has been found: Fast DDS may miss one until it next announces itself, 3 s later."""
ATTEMPTS = 3
"""The check begins again if discovery was not over after all."""
PERIOD = 0.2
JOURNAL, STATUS = "assistant/journal", "off_switch/status"


class Inspection(NamedTuple):
    """What was found.

    Attributes:
        findings: Each with its level.
        parameters: A first parameter file, if nothing gives the robot's size.
        record: The command that records a drive for calibration.
        coverage: What the sensors show, if the robot's size is known.
    """

    findings: list[Health]
    parameters: str | None = None
    record: str | None = None
    coverage: Coverage | None = None


def inspect(namespace: str, sources: Sequence[str], seconds: float, timeout: float) -> Inspection:
    """Inspect a live robot. It publishes nothing.

    Args:
        namespace: The robot's.
        sources: Parameter files and presets, for those of our nodes that are not running.
        seconds: How long to listen to the sensors.
        timeout: The most seconds to wait for any one thing.
    """
    values, switch, topics = read_files(sources)
    with hidden_node(namespace) as node:
        inspector = _Inspector(node, timeout)
        for _ in range(ATTEMPTS):
            known = inspector.discover()
            if snapshot := inspector.snapshot:
                setup = Setup(Robot.of(snapshot["settings"]), switch, {**topics, **snapshot["topics"]})
            else:
                setup = guess(node, values, switch, topics)
            if status := inspector.status:
                running = replace(switch, **inspector.switch_settings())
                setup = Setup(setup.robot, running, {**setup.topics, "cmd_vel": status.output})
            report = inspector.check(setup, seconds)
            if inspector.final_graph() == known:
                break
    if sources and report.parameters:
        report.findings.append(Health(ERROR, "--params gives no footprint or radius: the size is never guessed"))
    return report


class _Inspector:
    """Hears our running nodes, and keeps the assistant's `snapshot` of its settings and the switch's `status`."""

    def __init__(self, node: Node, timeout: float) -> None:
        self._node, self._loop, self._timeout, self._started = node, Loop(node), timeout, time.monotonic()
        self.snapshot: dict[str, Any] | None = None
        self.status: Status | None = None
        self._health: dict[str, Any] = {}
        self._transforms: list[Any] = []
        self._listener = Listener(node, self._hear)
        hear_static_transforms(node, lambda message: self._transforms.extend(message.transforms))

    def graph(self) -> tuple[Any, ...]:
        """All that decides what is listened to."""
        kinds = (*(kind.message for kind in SensorSettings.kinds()), ODOMETRY, *TWISTS)
        nodes = sorted(one for one in self._node.get_node_names_and_namespaces() if not one[0].startswith("_"))
        heard = (bool(self.snapshot), bool(self.status))
        return published(self._node, *kinds), self._node.count_publishers("/clock"), nodes, *heard

    def final_graph(self) -> tuple[Any, ...]:
        """The `graph`, once no node can still be unknown."""
        self._spin(lambda: False, self._started + ANNOUNCED - time.monotonic())
        return self.graph()

    def discover(self) -> tuple[Any, ...]:
        """The `graph`, once it has stopped changing and those of our nodes that are in it have spoken."""
        node, changed, graph = self._node, time.monotonic(), self.graph()

        def is_known() -> bool:
            nonlocal changed, graph
            self._listener.look(JOURNAL, STATUS, TOPIC)
            if (now := self.graph()) != graph:
                changed, graph = time.monotonic(), now
            return time.monotonic() - changed > SETTLED and len(node.get_node_names()) > 1 and not self._silent()

        self._spin(is_known, SETTLED + self._timeout)
        if node.count_publishers("/clock"):
            node.set_parameters([Parameter("use_sim_time", value=True)])
            self._spin(lambda: node.get_clock().now().nanoseconds > 0, self._timeout)
        return graph

    def switch_settings(self) -> dict[str, Any]:
        """Those of the running switch that its own findings do not cover."""
        client: Any = self._node.create_client(GetParameters, "off_switch/get_parameters")
        self._spin(client.service_is_ready, self._timeout)
        call = client.call_async(GetParameters.Request(names=["hold_mux", "e_stops"]))
        self._spin(call.done, self._timeout)
        hold, stops = call.result().values if call.done() else (None, None)
        return {"hold_mux": hold.bool_value, "e_stops": tuple(stops.string_array_value)} if hold and stops else {}

    def check(self, setup: Setup, seconds: float) -> Inspection:
        """Listen for so many seconds. An arm has no sensors of ours to listen to."""
        if self._count("reacher") and not self._count("assistant"):
            self._spin(lambda: self._health, self._timeout)
            return Inspection(self._with_nodes([], setup, None))
        listener = SensorListener(self._node, setup, self._transforms)
        found = listener.listen(self._spin, self._timeout, seconds)
        return Inspection(
            findings=self._with_nodes(found, setup, listener.survey.odometry_offset()),
            parameters=None if setup.has_size else first_file(self._node, setup, listener.survey.unplaced()),
            record=listener.record_command(),
            coverage=listener.survey.coverage,
        )

    def _with_nodes(self, found: list[Health], setup: Setup, offset: float | None) -> list[Health]:
        """These findings, and then those about our own nodes, each once. `offset` is as for `switch_findings`."""
        found = found + switch_findings(self._node, setup, self.status, offset)
        found += [*self._assistant_findings(setup), *self._diagnostics(" ".join(one.message for one in found))]
        found += [Health(ERROR, f"{name} is in the graph, but is silent") for name in self._silent()]
        return list({one.message: one for one in found}.values())

    def _assistant_findings(self, setup: Setup) -> list[Health]:
        if not self.snapshot:
            return []
        found = [Health(OK, f"the assistant serves {self.snapshot['operator']!r}, on {setup.topics['cmd_vel_teleop']}")]
        if not (self.status or self._count("off_switch")):
            found.append(Health(ERROR, "the assistant runs without an off switch: start both with robot.launch.py"))
        if self._count("assistant") > 1:
            found.append(Health(ERROR, "two assistants run, with one profile and one output: end one of them"))
        return found

    def _diagnostics(self, said: str) -> Iterator[Health]:
        """The assistant's or the reacher's own complaints, other than those that have already been `said`."""
        for name, health in self._health.items():
            for part in health.message.split("; ") if health.level != bytes([OK]) else ():
                if part not in said:
                    harmless = part == NOT_NEUTRAL or "shadow" in part or part.startswith("only obeying")
                    yield Health(WARN if harmless else ERROR, f"the {name} says: {part}")

    def _hear(self, topic: str, _: str, message: Any) -> None:
        if topic == STATUS:
            self.status = Status.from_json(message.data)
        elif topic == JOURNAL:
            snapshots = (entry[1] for entry in json.loads(message.data)["entries"] if entry[0] == "snapshot")
            self.snapshot = next(snapshots, self.snapshot)
        else:
            names = {full_name(self._node.get_namespace(), name): name for name in ("assistant", "reacher")}
            self._health.update({names[one.name]: one for one in message.status if one.name in names})

    def _silent(self) -> list[str]:
        heard = {"assistant": self.snapshot, "off_switch": self.status}
        return [name for name, message in heard.items() if self._count(name) and not message]

    def _count(self, name: str) -> int:
        return self._node.get_node_names_and_namespaces().count((name, self._node.get_namespace()))

    def _spin(self, condition: Callable[[], object], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not condition() and (now := time.monotonic()) < deadline:
            while time.monotonic() < now + PERIOD:
                self._loop.spin_once(PERIOD / 10)
