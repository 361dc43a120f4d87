"""One of our nodes on rclpy's own executor, for comparison: python -m benchmarks.stock_executor NODE --ros-args ..."""

import sys
import time
from importlib import import_module

from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import serialize_message

from obedience_ros.ros import loop, runtime, senders


class StockLoop:
    def __init__(self, node):
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)

    def spin_once(self, timeout):
        self._executor.spin_once(timeout)


def call_with_info(self, message, second):
    """From Jazzy on, rclpy gives a subscription the middleware's facts. It gives a service none."""
    if isinstance(second, dict):
        return self.callback(message, second)
    return self.callback(message, second, {"source_timestamp": time.time_ns()})


def serve_taken(self, message):
    """This executor takes each message itself, so the switch is handed that one, from an unnamed publisher."""
    taken = iter([(serialize_message(message), "")])
    senders.SenderReader.take = lambda _: next(taken, None)
    self.callback()


if __name__ == "__main__":
    runtime.Loop, loop.WithInfo.__call__ = StockLoop, call_with_info
    loop.SelfServed.__call__ = serve_taken
    loop.Polled.__call__ = lambda self, message: vars(self).update(newest=message)
    loop.Polled.take = lambda self: vars(self).pop("newest", None)
    raise SystemExit(import_module(f"obedience_ros.nodes.{sys.argv.pop(1)}").main())
