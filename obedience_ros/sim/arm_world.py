"""A free-flying gripper at one task. There is no physics: it passes through things, and each touch is counted."""

import math
from dataclasses import dataclass

import numpy as np

from obedience_ros.irl.checks import Array
from obedience_ros.reach.messages import PoseRow
from obedience_ros.reach.poses import moved, rotation, twists_to
from obedience_ros.schema import Count, NonNegative
from obedience_ros.sim.arm_tasks import CUP, GRIP, LIMITS, ArmTask, cup_at

ARM_LAG = 0.06
"""The time constant, in seconds, with which the arm follows a command."""
GRIPPER = np.array(
    [
        *((0, y, z, 0.008) for y in (-0.055, 0.055) for z in (-0.008, -0.03)),
        *((0, y, -0.075, 0.028) for y in (-0.05, 0, 0.05)),
        *((0, 0, z, 0.035) for z in (-0.125, -0.18)),
    ]
)
"""The fingers, the palm and the wrist, as spheres: x, y, z in the tool's frame, and the radius."""
WITHIN_GRASP = np.repeat([0.02, 0.2], 3)
"""How near, in metres and radians on each axis, the tool must be to take the object or to set it down."""
SPILL = math.radians(15)
CAMERA = np.array([0.0, 0.45, 0.95])
_RAYS = np.array([(0.5 + 0.7 * across, -0.45 + 0.7 * along, -0.7) for across in np.linspace(-1, 1, 56)
                  for along in np.linspace(-1, 1, 56)]) + 1e-6  # fmt: skip
_RAYS /= np.linalg.norm(_RAYS, axis=1, keepdims=True)
_FLOOR = (0, 0, -0.8, 9, 9, 0.05)
DEPTH_NOISE, CLOUD_PERIOD = 0.003, 0.2  # m, s


@dataclass(frozen=True)
class ArmRunState:
    """`arm_simulator/state`: one run so far, and all that a display needs."""

    run: Count
    task: str
    seed: Count
    seconds: NonNegative
    """From the first motion."""
    switches: Count
    """Changes of the stick's mode."""
    touches: Count
    spills: Count
    """Times that the cup was tilted by over 15°, or dropped."""
    finished: bool
    holding: bool
    closed: bool
    touching: bool
    arrived: bool
    """Whether the tool is near enough to `target` to close or to open."""
    tool: PoseRow
    target: PoseRow
    cup: tuple[float, float, float, float, float, float]
    solids: tuple[tuple[float, float, float, float, float, float], ...]


class ArmWorld:
    """One task in progress. Set `command` and call `advance`; `ArmRunState` says what the other attributes mean."""

    def __init__(self, task: ArmTask) -> None:
        self.task, self.tool, self.command, self.velocity = task, task.start, np.zeros(6), np.zeros(6)
        self.closed = self.holding = self.finished = self.touching = self._spilling = False
        self.seconds, self.switches, self.touches, self.spills = 0.0, 0, 0, 0
        self._up = np.zeros(3)
        """The cup's axis in the tool's frame, while it is held."""
        self._depths: dict[bool, Array] = {}
        """Along each of the camera's rays, to what stands still: before the cup has been picked up, and after."""

    @property
    def target(self) -> Array:
        """The pose that is wanted now."""
        return self.task.place if self.holding or self.finished else self.task.grasp

    @property
    def arrived(self) -> bool:
        """Whether the tool is near enough to `target` to close or to open."""
        return bool((np.abs(twists_to(self.target[None], self.tool)[:, 0]) < WITHIN_GRASP).all())

    @property
    def cup(self) -> Array:
        """The wanted object's solid."""
        return cup_at(self.tool if self.holding else self.target)

    def advance(self, seconds: float) -> None:
        """Follow `command`, a base-frame twist, for this long."""
        self.velocity += (np.clip(self.command, -LIMITS, LIMITS) - self.velocity) * (1 - math.exp(-seconds / ARM_LAG))
        self.tool = moved(self.tool, self.velocity * seconds)
        if self.finished or not (self.seconds or self.command.any()):
            return
        self.seconds += seconds
        centres, radii = self._spheres()
        beyond = np.maximum(np.abs(centres[:, None] - self._solids()[:, :3]) - self._solids()[:, 3:], 0)
        touching = bool((np.linalg.norm(beyond, axis=2) < radii[:, None]).any())
        spilling = self.holding and bool(rotation(self.tool)[2] @ self._up < math.cos(SPILL))
        self.touches, self.touching = self.touches + (touching > self.touching), touching
        self.spills, self._spilling = self.spills + (spilling > self._spilling), spilling
        self.finished = self.holding and not self.task.lets_go and self.arrived

    def grip(self, close: bool) -> None:
        """Close or open the gripper. A cup that is let go of away from its place is spilt, and put back."""
        if close and not (self.closed or self.finished) and self.arrived:
            self.holding, self._up = True, rotation(self.tool)[2]
        elif self.holding and not close:
            self.finished |= self.arrived
            self.holding, self.spills = False, self.spills + (not self.finished)
        self.closed = close

    def cloud(self, rng: np.random.Generator) -> Array:
        """What a depth camera at `CAMERA` sees, the gripper and its load included, as base-frame rows of x, y, z."""
        if (moved_cup := self.holding or self.finished) not in self._depths:
            boxes = np.vstack([self.task.solids, _FLOOR, *[self.cup] * (not moved_cup)])[:, None]
            middles, halves = (boxes[..., :3] - CAMERA) / _RAYS, boxes[..., 3:] / np.abs(_RAYS)
            enters, leaves = (middles - halves).max(2), (middles + halves).min(2)
            self._depths[moved_cup] = np.where((enters > 0) & (enters < leaves), enters, np.inf).min(0)
        centres, radii = self._spheres()
        along = (centres - CAMERA) @ _RAYS.T
        chords = along**2 + (radii**2 - np.square(centres - CAMERA).sum(1))[:, None]
        own = np.where((chords > 0) & (along > 0), along - np.sqrt(np.abs(chords)), np.inf).min(0)
        depths = np.minimum(self._depths[moved_cup], own) + rng.normal(0, DEPTH_NOISE, len(_RAYS))
        return CAMERA + _RAYS * depths[:, None]

    def state(self, run: int, name: str, seed: int) -> ArmRunState:
        """The message for `arm_simulator/state`.

        Args:
            run: How often the simulator has been reset.
            name: The task's name.
            seed: The seed from which the task was drawn.
        """
        return ArmRunState(
            run=run,
            task=name,
            seed=seed,
            seconds=round(self.seconds, 2),
            switches=self.switches,
            touches=self.touches,
            spills=self.spills,
            finished=self.finished,
            holding=self.holding,
            closed=self.closed,
            touching=self.touching,
            arrived=self.arrived,
            tool=self.tool.round(4).tolist(),
            target=self.target.round(4).tolist(),
            cup=self.cup.round(4).tolist(),
            solids=self.task.solids.round(4).tolist(),
        )

    def _solids(self) -> Array:
        return self.task.solids if self.holding else np.vstack([self.task.solids, self.cup])

    def _spheres(self) -> tuple[Array, Array]:
        """Centres and radii. The load ends a little above its base, so that it may stand on something."""
        load = [(*(self._up * (height - GRIP)), CUP[0]) for height in (0.04, 0.07)] * self.holding
        spheres = np.vstack([GRIPPER, *load])
        return self.tool[:3] + spheres[:, :3] @ rotation(self.tool).T, spheres[:, 3]
