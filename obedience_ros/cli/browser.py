"""What the commands that serve a console share: they run until Ctrl+C, and open its page."""

import re
import signal
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from obedience_ros.bringup.processes import Processes

LINK_TIMEOUT = 1.0  # s, for a simulator. Nothing real moves, and one busy computer runs both the robot and the browser.


def until_interrupted() -> suppress:
    """A context that Ctrl+C, a kill or a closed terminal ends quietly, so that the nodes are ended in good order."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    return suppress(KeyboardInterrupt)


def open_console(processes: Processes, watch: Callable[[], None], browse: bool) -> re.Match[str]:
    """Wait for the console to log its address. The match is that line, with the groups `address` and `port`.

    Args:
        processes: One of them is the console.
        watch: Is called while waiting. It pauses, and raises if a node has failed.
        browse: Whether to open the page in this computer's browser.
    """
    while not (found := re.search(r"open (?P<address>http://\S+:(?P<port>\d+)/).*", processes["console"].output)):
        watch()
    if browse:
        Thread(target=webbrowser.open, args=[found["address"]], daemon=True).start()
    return found
