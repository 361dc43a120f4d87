"""Which actions a stop cancels."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

CANCEL, SEND, STATUS = "/_action/cancel_goal", "/_action/send_goal", "/_action/status"
MAX_ACTIONS = 128
_SWITCH = "/off_switch/stop"
_GRIPPER = re.compile(r"grip|grasp|finger|claw|suction|robotiq|(?<![a-z])(hand|jaw)s?(?![a-z])", re.IGNORECASE)


def choose_actions(
    services: Mapping[str, Collection[str]], namespace: str, patterns: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The full names of the actions that a stop cancels, and of the robot's other actions.

    An action that is named in full is always cancelled. A pattern never matches a gripper's action, since cancelling it
    can drop what the gripper holds, nor an action in the namespace of another robot's switch.

    Args:
        services: The types of every service in the graph, by its full name.
        namespace: The switch's own.
        patterns: Names of actions, absolute or relative to `namespace`. A `*` matches within one part of a name.
    """
    home, wanted = posixpath.join(namespace, ""), [posixpath.join(namespace, pattern) for pattern in patterns]
    robots = (name.removesuffix(_SWITCH) + "/" for name in services if name.endswith(_SWITCH))
    others = tuple(robot for robot in robots if not home.startswith(robot))
    cancelled, left = list[str](), list[str]()
    for action in sorted(name.removesuffix(CANCEL) for name in services if name.endswith(CANCEL)):
        is_ours = not action.startswith(others)
        is_gripper = _GRIPPER.search(" ".join([action.removeprefix(home), *services.get(action + SEND, ())]))
        matches = any(fnmatchcase(action, one) and action.count("/") == one.count("/") for one in wanted)
        if (action in wanted or (matches and is_ours and not is_gripper)) and len(cancelled) < MAX_ACTIONS:
            cancelled.append(action)
        elif is_ours and action.startswith(home):
            left.append(action)
    return cancelled, left[:MAX_ACTIONS]


def describe_reach(cancelled: Sequence[str], left: Sequence[str]) -> tuple[list[str], list[str]]:
    """A sentence on each of the two lists of `choose_actions`, or none where that list is empty."""
    cancels = f"a stop cancels the goals of {', '.join(cancelled)}"
    leaves = f"a stop does not cancel {', '.join(left)}: if one moves the robot, add it to cancel_actions"
    return [cancels] if cancelled else [], [leaves] if left else []
