"""Run independent jobs on every core."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

from obedience_ros.errors import ObedienceError

Map = Callable[[Callable[[Any, Any], Any], Iterable[Any]], Iterator[Any]]
_shared: Any = None


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(jobs: int, shared: Any) -> Iterator[Map]:
    """Give a `map` that calls `function(shared, item)` for each item. `shared` is sent to each worker only once.

    Workers are spawned, since a fork hangs once ROS has started. One job needs none.
    """
    if jobs == 1:
        yield lambda function, items: map(partial(function, shared), items)
        return
    parent_pipe, our_end = Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (shared, parent_pipe))

    def spread(function: Callable[[Any, Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        # Workers start here and inherit the mask, so that Ctrl-C is the parent's alone to handle.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            # Not `pool.map`, whose cancelled futures crash a pool that is then ended, before Python 3.12.
            futures = [pool.submit(_call, function, item) for item in items]
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return (future.result() for future in futures)

    try:
        yield spread
    except BrokenProcessPool as error:
        raise ObedienceError("a worker process died; if memory ran out, use fewer jobs") from error
    finally:
        our_end.close()
        pool.shutdown()


def _start_worker(shared: Any, parent_pipe: Connection) -> None:
    global _shared
    _shared = shared
    Thread(target=_exit_on_close, args=(parent_pipe,), daemon=True).start()


def _exit_on_close(parent_pipe: Connection) -> None:
    """It closes when the parent is done, interrupted or killed. No job is worth waiting for then."""
    parent_pipe.poll(None)
    os._exit(0)


def _call(function: Callable[[Any, Any], Any], item: Any) -> Any:
    return function(_shared, item)
