"""Cancels the robot's goals while it is stopped. That needs no message package of any action's own."""

import math
import posixpath
import time
from collections.abc import Sequence
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node

from obedience_ros.ros.diagnostics import WARN, Health
from obedience_ros.ros.loop import Loop
from obedience_ros.ros.qos import LATCHED
from obedience_ros.switch.goals import CANCEL, STATUS, choose_actions

ACTIVE = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)
CANCEL_PERIOD = 0.25  # s after which a goal that has not ended is cancelled again.
NEW_PER_LOOK = 2  # Actions that are connected at a time while the robot drives, since each takes a millisecond.


class ActionLink:
    """One action's `cancel_goal` service, and the ids of the `goals` that its status shows to be active."""

    def __init__(self, node: Node, name: str) -> None:
        self._node, self._topic = node, name + STATUS
        self.client: Any = node.create_client(CancelGoal, name + CANCEL)
        self.goals, self._servers = set[bytes](), set[bytes]()
        self._subscription: Any = None
        self.cancelled_at = -math.inf
        self.follow_servers()

    def follow_servers(self) -> None:
        """Forget the goals of a server that has gone. A new subscription hears the living ones' status again."""
        servers = {bytes(one.endpoint_gid) for one in self._node.get_publishers_info_by_topic(self._topic)}
        if self._servers - servers or not self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._node.create_subscription(GoalStatusArray, self._topic, self._hear, LATCHED)
            self.goals = set()
        self._servers = servers

    def cancel(self, now: float) -> None:
        """Ask once to cancel all goals, and again while any is active. Only the status counts, so no answer is kept."""
        is_due = self.cancelled_at == -math.inf or (self.goals and now - self.cancelled_at >= CANCEL_PERIOD)
        if is_due and self.client.service_is_ready():
            self.client.remove_pending_request(self.client.call_async(CancelGoal.Request()))
            self.cancelled_at = now

    def _hear(self, status: GoalStatusArray) -> None:
        goals = {bytes(one.goal_info.goal_id.uuid) for one in status.status_list if one.status in ACTIVE}
        if goals - self.goals:
            self.cancelled_at = -math.inf
        self.goals = goals


class GoalCanceller:
    """Works through a hidden node that is spun only during a stop, so that no action slows an order or an e-stop.

    `cancels` and `leaves` are the full names of the running actions whose goals a stop does and does not cancel.
    """

    def __init__(self, namespace: str, patterns: Sequence[str]) -> None:
        self._node = Node(
            "_off_switch_goals",
            namespace=namespace,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._loop, self._patterns = Loop(self._node), patterns
        self._links: dict[str, ActionLink] = {}
        self._chosen: dict[str, ActionLink] = {}
        self.cancels, self.leaves = list[str](), list[str]()

    def look(self, *, stopped: bool) -> None:
        """Find the actions, so that their servers know the switch before a stop. Call it a few times a second."""
        node, links = self._node, self._links
        services = dict(node.get_service_names_and_types())
        chosen, self.leaves = choose_actions(services, node.get_namespace(), self._patterns)
        for name in [name for name in chosen if name not in links][: None if stopped else NEW_PER_LOOK]:
            links[name] = ActionLink(node, name)
        self._chosen = {name: links[name] for name in chosen if name in links}
        self.cancels = [name for name in chosen if name not in links or links[name].client.service_is_ready()]
        for link in self._chosen.values():
            link.follow_servers()

    @property
    def problem(self) -> Health | None:
        """The actions that are listed by name, but that no stop can reach."""
        names = (posixpath.join(self._node.get_namespace(), name) for name in self._patterns if "*" not in name)
        missing = ", ".join(name for name in names if name not in self.cancels)
        return Health(WARN, f"no server has {missing}: start it, or correct cancel_actions") if missing else None

    def cancel(self) -> list[str]:
        """Cancel what is due, and return the actions that still have an active goal. Call it often during a stop."""
        if self._chosen:
            self._loop.spin_once(0)
        self.ask_servers()
        return [name for name, link in self._chosen.items() if link.goals]

    def ask_servers(self) -> None:
        """Send the requests that are due. After a resume, those are only to servers that the stop never reached."""
        for link in self._chosen.values():
            link.cancel(time.monotonic())

    def rearm(self) -> None:
        """Have the next `cancel` ask every server, in case a status is late."""
        for link in self._links.values():
            link.cancelled_at = -math.inf
