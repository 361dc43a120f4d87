"""Real rclpy action servers, on the type that `.ci/drive_actions` builds."""

from itertools import count

from action_msgs.msg import GoalStatus
from drive_actions.action import Drive
from geometry_msgs.msg import Twist
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.task import Future
from switch_rig import ahead

CANCELED, EXECUTING = GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_EXECUTING


def send_goal(probe, name):
    """Return once the server has accepted a goal to drive at 0.5 m/s."""
    client = ActionClient(probe.node, Drive, name)
    probe.wait(client.server_is_ready, f"the action {name}")
    probe.wait(client.send_goal_async(Drive.Goal(speed=0.5)).done, "the goal to be accepted")


class DriveServer:
    """Drives `topic` until its goal is cancelled. Like Nav2 with no progress, it sends a zero and retries."""

    def __init__(self, probe, name, topic=None):
        self._probe, self._name, self._goals, self._ticks = probe, name, [], count()
        self._commands = topic and probe.publisher(Twist, topic)
        self._server = ActionServer(
            probe.node, Drive, name, self._execute, cancel_callback=lambda _: CancelResponse.ACCEPT
        )
        probe.node.create_timer(0.05, self._drive)

    def send_goal(self):
        """The server's handle on a new goal."""
        before = len(self._goals)
        send_goal(self._probe, self._name)
        return self._probe.wait(lambda: self._goals[before:], "the goal to start")[0][0]

    async def _execute(self, goal):
        self._goals.append((goal, cancelled := Future(executor=self._probe.node.executor)))
        await cancelled
        goal.canceled()
        return Drive.Result()

    def _drive(self):
        for goal, cancelled in (one for one in self._goals if not one[1].done()):
            if self._commands:
                gives_up = goal.is_cancel_requested or next(self._ticks) % 10 == 0
                self._commands.publish(ahead(0.0 if gives_up else goal.request.speed))
            if goal.is_cancel_requested:
                cancelled.set_result(None)
