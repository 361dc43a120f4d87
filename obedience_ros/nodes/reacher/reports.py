"""What the reacher tells people: each decision, and a summary of the goals, the belief and the operator."""

import math

from std_msgs.msg import String

from obedience_ros.control.outcome import Outcome
from obedience_ros.nodes.reacher.joystick import Joystick
from obedience_ros.reach import Mode, ReachStep
from obedience_ros.reach.inputs import SceneReacher
from obedience_ros.reach.messages import ReachDecisionMessage, ReachSummaryMessage
from obedience_ros.ros.loop import every
from obedience_ros.ros.qos import LATCHED
from obedience_ros.ros.shared_control import SharedControlNode
from obedience_ros.schema import dumps

SUMMARY_PERIOD = 0.25  # s
_STEP_FIELDS = ("command", "mode", "obeyed", "reason", "cause", "goal", "belief", "unlisted")


class ReachReports:
    """Publishes `reacher/decisions` and `reacher/summary`.

    Args:
        node: The reacher's, after its `serve`.
        reacher: What is reported on.
        joystick: Gives the name of the stick's mode.
    """

    def __init__(self, node: SharedControlNode, reacher: SceneReacher, joystick: Joystick) -> None:
        self._node, self._reacher, self._joystick = node, reacher, joystick
        self._decisions = node.create_publisher(String, "reacher/decisions", 10)
        self._summary = node.create_publisher(String, "reacher/summary", LATCHED)
        self._step = ReachStep(reacher.still, Mode.IDLE, True, "no order has come")
        self.summarise()
        every(node, SUMMARY_PERIOD, self.summarise)

    def tell(self, decision: Outcome) -> None:
        """Report one decision."""
        step = self._step = decision.step
        if self._decisions.get_subscription_count():
            message = ReachDecisionMessage(
                order=tuple(axis if math.isfinite(axis) else 0.0 for axis in decision.request.order),
                frame=self._reacher.frame or self._reacher.scene.settings.base_frame,
                **{name: getattr(step, name) for name in _STEP_FIELDS},
            )
            self._decisions.publish(String(data=dumps(message)))

    def summarise(self) -> None:
        """Report what has been learnt, and all that a display needs."""
        reacher, inputs, scene = self._reacher, self._node.inputs.settings, self._reacher.scene
        listed, tool = reacher.listed(), scene.tool(self._node.now())
        goals = [] if listed is None else listed.round(4).tolist()
        belief, unlisted, objects = reacher.belief()
        if len(belief) != len(goals):
            belief, unlisted, objects = (0.0,) * len(goals), 1.0, tuple(range(len(goals)))
        message = ReachSummaryMessage(
            **vars(reacher.summary()),
            operator=self._node.profiles.operator,
            max_speed=reacher.settings.max_speed,
            max_turn=reacher.settings.max_turn,
            holds_orders=bool(inputs.order_heartbeat),
            shadow=inputs.shadow,
            mode=self._step.mode,
            reason=self._step.reason,
            tool=None if tool is None else tool.round(4).tolist(),
            holding=scene.holding,
            goals=tuple(goals),
            belief=tuple(round(chance, 4) for chance in belief),
            objects=objects,
            unlisted=unlisted,
            joy_mode=self._joystick.mode,
        )
        self._summary.publish(String(data=dumps(message)))
