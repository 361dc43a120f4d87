"""The assistant: sensors' messages and an order go in, and a command comes out."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any

from numpy.typing import ArrayLike

from obedience_ros.control.controller import Controller
from obedience_ros.control.modes import Cause, Mode
from obedience_ros.errors import InputError, check_names
from obedience_ros.settings import takes_settings
from obedience_ros.teleop.base.bases import kinematics_for
from obedience_ros.teleop.base.footprint import Footprint
from obedience_ros.teleop.base.kinematics import STILL, Motion, approach
from obedience_ros.teleop.candidates import Candidates
from obedience_ros.teleop.guard import Guard, Verdict
from obedience_ros.teleop.obstruction import Obstructions
from obedience_ros.teleop.report import Step, Summary, explain, summarise
from obedience_ros.teleop.sensing.perception import PAUSE, Perception
from obedience_ros.teleop.sensing.points import Sees
from obedience_ros.teleop.sensing.sensors import RECEIVED, Received, Sensors
from obedience_ros.teleop.sensing.situation import Situation
from obedience_ros.teleop.settings import AssistantKeywords
from obedience_ros.teleop.steering.operator_model import OperatorModel
from obedience_ros.teleop.steering.steering import PARTS, Steering

ABSURD = 100.0
"""An order of this many times the limit is a fault: it is limited and guarded, but teaches nothing."""
OBEDIENCE_MEMORY = 30.0
"""Seconds of driving over which `Summary.obedience` is averaged."""
FIRST_PERIOD = 0.2
"""Seconds for which a command is taken to stand, until the rate of orders is known."""
IN_THE_WAY = (Cause.OBSTACLE, Cause.DROP, Cause.PERSON)


@takes_settings(AssistantKeywords)
class Assistant(Controller[AssistantKeywords, OperatorModel]):
    """Assisted driving for one operator. Give it each sensor's message by `receive`, and each order by `step`.

    Args:
        without: Names in `PARTS` to leave out, for an ablation.
        settings: The fields of `AssistantSettings` and `SensorSettings`. Either `footprint` or `radius` is required.

    Raises:
        SettingError: For an unknown name, or a value out of range.
    """

    still = STILL

    def __init__(self, *, without: Collection[str] = (), **settings: Any) -> None:
        check_names("part", without, PARTS)
        limits = AssistantKeywords.parse(settings)
        self.footprint = Footprint(limits)
        self.kinematics = kinematics_for(limits)
        self._guard = Guard(limits, self.footprint, self.kinematics)
        self._steering = Steering(limits, self.kinematics, without)
        self.perception = Perception(limits, self.footprint, self.kinematics, self._steering.paths[0].range)
        self.sensors = Sensors(limits, self.perception)
        self._obstructions, self._period = Obstructions(), FIRST_PERIOD
        super().__init__(limits, OperatorModel())

    def receive(self, time: float, topic: str, message: Any, clock: float | None = None) -> None:
        """Take in a sensor's message, odometry or transforms. The work is done here, so that no order waits for it.

        Args:
            time: The message's arrival, in seconds on the steady clock of `step`.
            topic: A sensor's topic as the settings name it, a `camera_info` topic, "odom", "tf" or "tf_static".
            message: One of rclpy or of rosbags, or any object with the fields of that ROS message.
            clock: The arrival on the clock that the stamps follow, if that is another one.

        Raises:
            InputError: If the topic is unknown, the message is malformed, or nothing tells where its sensor is.
        """
        self.sensors.receive(time, topic, message, clock)

    def step(
        self,
        time: float,
        order: Sequence[float],
        velocity: Sequence[float] | Received | None = RECEIVED,
        points: ArrayLike | Received | None = RECEIVED,
        insist: bool = False,
        *,
        scan_age: float = 0.0,
        pose: Sequence[float] | None = None,
        sideways: float = 0.0,
        sideways_velocity: float = 0.0,
        sees: Sees | None = None,
    ) -> Step:
        """Choose the command for an order, and learn from it.

        Args:
            time: Seconds on a steady clock.
            order: Speed in m/s and turn in rad/s; `sideways` adds m/s to the left.
            velocity: The same as measured, with `sideways_velocity`. If left out, it is that of the received
                odometry. If None, the robot is taken to move as commanded.
            points: Rows of x, y in metres, in the base frame as it was `scan_age` seconds ago. If left out, only the
                received messages count. None means that there is no scan.
            insist: Whether the operator is holding `insist`.
            pose: The odometry's x, y and yaw, to go with `velocity`. If None, the velocity is integrated.
            sees: The field of view of the lidars that gave the `points`. If None, it is inferred from them.

        Raises:
            InputError: If the time is not finite, or an argument has the wrong shape.
        """
        step = self.respond(
            time,
            order,
            velocity,
            points,
            insist,
            scan_age=scan_age,
            pose=pose,
            sideways=sideways,
            sideways_velocity=sideways_velocity,
            sees=sees,
        )
        self.reflect()
        return step

    def respond(
        self,
        time: float,
        order: Sequence[float],
        velocity: Sequence[float] | Received | None = RECEIVED,
        points: ArrayLike | Received | None = RECEIVED,
        insist: bool = False,
        *,
        scan_age: float = 0.0,
        pose: Sequence[float] | None = None,
        sideways: float = 0.0,
        sideways_velocity: float = 0.0,
        sees: Sees | None = None,
    ) -> Step:
        """`step` without its learning, for a caller who sends the command first and then calls `reflect`."""
        if not math.isfinite(time):
            raise InputError(f"time must be finite, not {time}")
        time, asked = float(time), Motion.of("order", order, sideways)
        if velocity is RECEIVED:
            self.sensors.advance(time)
        else:
            measured = None if velocity is None else Motion.of("velocity", velocity, sideways_velocity)
            self.sensors.advance_by(time, measured, pose)
        if points is not RECEIVED:
            self.sensors.receive_points(time, points, scan_age, sees)
        return self._decide(time, asked, insist, latched=False)

    def decide(self, time: float, order: Motion, insist: bool = False, latched: bool = False) -> Step:
        """`respond`, for a node: the order is a `Motion`, and everything else was received.

        Args:
            time: Seconds on a steady clock.
            order: What the operator asks for.
            insist: Whether the operator insists.
            latched: Whether they do so only by `insist_latch`, and are not holding the button.
        """
        self.sensors.advance(time)
        return self._decide(time, order, insist, latched)

    def follow(self, output: Motion) -> None:
        """Take note that the base was sent this, which need not be the command that was chosen."""
        self.perception.follow(output)

    def reflect(self) -> None:
        """Learn from the last order. It is apart from `respond` so that the command need not wait for it."""
        self._steering.reflect()

    def summary(self) -> Summary:
        """What has been learnt about this operator."""
        return summarise(self._steering, self._obedience, self.in_force)

    def adjust(self, **preferences: Any) -> None:
        super().adjust(**preferences)
        self._apply_preferences()

    def use(self, operator: OperatorModel) -> None:
        super().use(operator)
        self._steering.release()
        self._steering.model, self._obedience = operator, 1.0
        self._apply_preferences()

    def _apply_preferences(self) -> None:
        self._permitted = kinematics_for(self.in_force)
        self._steering.mode, self._steering.base = self.in_force.steering, self._permitted
        self._steering.release()

    def _count_veto(self) -> None:
        self._steering.count_veto()

    def _decide(self, time: float, asked: Motion, insist: bool, latched: bool) -> Step:
        """The order's one way through: it is limited, steering gives candidates, and the guard picks."""
        seconds = self._advance(time)
        vetoed = insist and self.veto()
        if all(map(math.isfinite, asked)):
            if insist:
                self.perception.push_through()
            situation = self.sensors.situation(self._period)
            order = self._guard.within_reach(self._permitted.limit(asked), situation)
            candidates = self._candidates(seconds, asked, order, situation, insist)
            verdict = self._guard.pick(candidates, situation, insist, latched)
            mode = self._mode(order, verdict, insist, situation.blind)
            cause, bearing = verdict.cause or candidates.cause or (Cause.LIMIT if order != asked else None), None
            if cause in IN_THE_WAY:
                cause, bearing = self._locate(cause, candidates.wanted, mode, situation)
        else:
            self._steering.release()
            verdict, mode, cause, bearing = Verdict(STILL), Mode.BAD_ORDER, Cause.BAD_ORDER, None
        self.follow(command := verdict.command)
        obeyed = self.kinematics.alike(command, asked)
        if any(asked):
            self._obedience += (obeyed - self._obedience) * seconds / OBEDIENCE_MEMORY
        helping = self._steering.help
        reason = explain(mode, cause, bearing, command, self._steered)
        return Step(command, mode, obeyed, reason, cause, vetoed or bool(helping and helping.vetoed), bearing)

    def _locate(self, cause: Cause, wanted: Motion, mode: Mode, situation: Situation) -> tuple[Cause, float | None]:
        """What is in the way, and its bearing: what the guard brakes for, or what the unsteered command would meet."""
        if mode is not Mode.ASSISTING:
            return self._obstructions.find(wanted, situation, cause) or (cause, None)
        unsteered = wanted._replace(turn=wanted.turn - self._steered * self.settings.max_turn)
        return self._obstructions.find(unsteered, situation) or (cause, None)

    @property
    def _steered(self) -> float:
        return self._steering.help.steered if self._steering.help else 0.0

    def _advance(self, time: float) -> float:
        """The seconds since the last order; zero after a pause, from which steering starts afresh."""
        seconds, self._time = time - self._time, time
        if not 0 <= seconds < PAUSE:
            seconds, self._period = 0.0, max(self._period, FIRST_PERIOD)
            self._steering.release()
        self._period = max(seconds, self._period * math.exp(-seconds))
        return seconds

    def _candidates(
        self, seconds: float, asked: Motion, order: Motion, situation: Situation, insist: bool
    ) -> Candidates:
        absurd = abs(asked.speed) / self.settings.max_speed + abs(asked.turn) / self.settings.max_turn > ABSURD
        if insist or absurd or order == STILL or situation.blind:
            self._steering.release()
            return Candidates(order)
        candidates = self._steering.steer(self._time, seconds, order, situation)
        if self._steering.corrected:
            self._corrected = self._time
        # An order over a limit was scaled down, turn and all, but promise 2 counts from the turn that was asked for.
        wanted, top = candidates.wanted, self.settings.max_turn
        if (turn := approach(approach(0.0, asked.turn, top), wanted.turn, top)) != wanted.turn:
            return candidates._replace(wanted=wanted._replace(turn=turn), slowest=STILL)
        return candidates

    def _mode(self, order: Motion, verdict: Verdict, insist: bool, blind: bool) -> Mode:
        if blind:
            return Mode.NO_SCAN
        if order == STILL or insist:
            return Mode.IDLE if order == STILL else Mode.INSISTING
        if verdict.cause or self._steering.standing_off:
            return Mode.BRAKING
        if verdict.command != order:
            return Mode.ASSISTING
        if self.operator.detector.burning_in and not self._steering.may_help and self._steering.mode == "auto":
            return Mode.BURN_IN
        return Mode.IN_DOUBT if self._steering.in_doubt else Mode.OBEYING
