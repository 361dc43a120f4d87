"""The nodes of one trial. Each trial gets new processes, so nothing but a profile can outlast it."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.processes import Process, Processes

SETTLE = 0.3  # s in which the last messages of nodes that have ended may still be delivered.


class Stage:
    """Runs one set of nodes at a time, in this process's ROS domain. A thread changes them, so that no stop waits."""

    def __init__(self) -> None:
        self._worker, self._stack = ThreadPoolExecutor(1, "stage"), ExitStack()
        self.run([])

    def run(self, nodes: Sequence[NodeSpec]) -> None:
        """End the present nodes, and then start these. Returns at once."""
        self._wanted = nodes
        self._change: Future[tuple[float, list[Process]]] = self._worker.submit(self._replace, nodes)

    @property
    def since(self) -> float:
        """The monotonic time after which a message is from the present nodes. It is infinite during a change."""
        return self._present()[0]

    @property
    def error(self) -> BaseException | None:
        """Why the nodes could not be started, as on a full disk."""
        change = self._change
        return change.exception() if change.done() else None

    def ended(self) -> list[Process]:
        """The present nodes that have ended by themselves."""
        return [process for process in self._present()[1] if process.exit_code is not None]

    def _present(self) -> tuple[float, list[Process]]:
        change = self._change
        return change.result() if change.done() and not change.exception() else (math.inf, [])

    def _replace(self, nodes: Sequence[NodeSpec]) -> tuple[float, list[Process]]:
        self._stack.close()
        wanted = nodes if nodes is self._wanted else ()  # Another change may be waiting already.
        processes = self._stack.enter_context(Processes(*wanted, private=False))
        return time.monotonic() + SETTLE, processes.started
