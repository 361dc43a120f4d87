"""A stick, a mode button and a gripper's button, all on `joy`."""

import time
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, String

from obedience_ros.reach.inputs import SceneReacher
from obedience_ros.reach.stick import STILL, Button, ModalStick, StickSettings
from obedience_ros.ros.loop import WithInfo
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.shared_control import SharedControlNode
from obedience_ros.ros.twists import UNUSABLE, lag
from obedience_ros.switch.backlog import Backlog

QUEUE = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Deep enough that a short press is not overwritten by its release."""


class Joystick:
    """Gives orders if there are `joy_modes`, and works the gripper if there is a `gripper_button`.

    Args:
        node: The reacher's, after its `serve`.
        reacher: Says which mode is the most useful.
        settings: The modes, the axes and the buttons.
    """

    def __init__(self, node: SharedControlNode, reacher: SceneReacher, settings: StickSettings) -> None:
        self._node, self._reacher, self.mode = node, reacher, ""
        self._backlog = Backlog(node.inputs.settings.max_delay)
        self._stick: ModalStick | None = None
        self._grip_button, self._closed = Button(settings.gripper_button), False
        if settings.joy_modes:
            limits = (reacher.settings.max_speed,) * 3 + (reacher.settings.max_turn,) * 3
            self._stick = ModalStick(
                settings, limits, lambda: STILL if node.inputs.settings.shadow else reacher.needs()
            )
            self._modes = node.create_publisher(String, "reacher/joy_mode", LATCHED)
            self._show_mode(self._stick.modes.name)
        if settings.gripper_button >= 0:
            self._gripper = node.create_publisher(Bool, "close_gripper", 10)
            node.create_subscription(Bool, "close_gripper", self._follow_gripper, 10)
        if settings.joy_modes or settings.gripper_button >= 0:
            node.create_subscription(Joy, "joy", WithInfo(self._receive), QUEUE)

    def _receive(self, joy: Joy, info: Any) -> None:
        behind = lag(info)
        late = self._backlog.is_late(time.monotonic(), behind)
        if self._stick:
            order = tuple(UNUSABLE)  # This stops the arm, if the message is late or lacks the stick's axes.
            with self._reacher.scene.reporting("joy"):
                order = order if late else self._stick.read(joy.axes, joy.buttons)
            self._reacher.frame = ""
            self._node.act(self._node.inputs.order(self._node.now(), order, self._backlog.delay(behind)))
            self._show_mode(self._stick.modes.name)
        # During a stop the gripper is sent nothing, so it keeps its grasp. A press made then is not kept for later.
        if self._grip_button.is_pressed(joy.buttons) and not late and self._node.resumption.running:
            self._closed = not (self._closed or self._reacher.scene.holding)
            self._gripper.publish(Bool(data=self._closed))

    def _follow_gripper(self, close: Bool) -> None:
        """A press reverses the gripper's last order, whoever gave it."""
        self._closed = close.data

    def _show_mode(self, mode: str) -> None:
        if mode != self.mode:
            self.mode = mode
            self._modes.publish(String(data=mode))
