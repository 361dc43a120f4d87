"""A robot in a world of boxes, whose sensors send messages that a test may spoil. It shares no code with `sim`."""

import cmath
import math
import os
from collections import deque
from itertools import pairwise
from types import SimpleNamespace as Message

import numpy as np
from message_kinds import as_kind
from scan_shapes import header, odometry, scan

from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.kinematics import Motion

TICK, EPOCH = 0.05, 1.7e9
CHAIR = {
    "footprint": [(0.7, 0.32), (-0.35, 0.32), (-0.35, -0.32), (0.7, -0.32)],
    **{"max_speed": 1.0, "max_turn": 1.0, "max_accel": 0.8, "max_turn_accel": 1.6, "height": 1.3},
}


def box(x, y=(-3, 3), z=(0, 2)):
    return np.array([x, y, z], float).T


def post(x, y, width=0.03):
    return box((x, x + width), (y - width / 2, y + width / 2))


def cast(origin, rays, boxes, floor):
    """Distances along unit rays. The floor is a line through corners (x, z), and level beyond them."""
    with np.errstate(all="ignore"):
        found = np.full(len(rays), np.inf)
        for corners in boxes:
            low, high = (corners - origin)[..., None] / np.ascontiguousarray(rays.T)
            enter, leave = np.minimum(low, high).max(0), np.maximum(low, high).min(0)
            found = np.where((enter > 0) & (enter <= leave), np.minimum(found, enter), found)
        corners = [(-99, floor[0][1]), *floor, (99, floor[-1][1])]
        for (x0, z0), (x1, z1) in pairwise(corners):
            slope = (z1 - z0) / (x1 - x0)
            along = (z0 + slope * (origin[0] - x0) - origin[2]) / (rays[:, 2] - slope * rays[:, 0])
            x = origin[0] + along * rays[:, 0]
            found = np.where((along > 0) & (x0 <= x) & (x <= x1), np.minimum(found, along), found)
    return found


def cloud(points, width=None, stamp=0.0, frame="base_link"):
    width, padded = width or len(points), np.c_[points, np.zeros(len(points))].astype("<f4")
    fields = [Message(name=name, offset=4 * index, datatype=7) for index, name in enumerate("xyz")]
    layout = {"width": width, "height": len(points) // max(width, 1), "point_step": 16, "row_step": 16 * width}
    return Message(header=header(frame, stamp), fields=fields, is_bigendian=False, data=padded.tobytes(), **layout)


class LidarModel:
    settings = ("scan_topics", "lidar_pose")

    def __init__(self, pose=(0, 0, 0.2, 0, 0, 0), view=360, beams=360, nearest=0.02):
        self.pose, self.nearest, self.step = pose, nearest, math.radians(view) / beams
        self.angles = self.step * (np.arange(beams) - (beams - 1) / 2)
        self.rays = np.c_[np.cos(self.angles), np.sin(self.angles), 0 * self.angles]

    def message(self, ranges, stamp):
        return scan(ranges, stamp=stamp, angle_min=self.angles[0], angle_increment=self.step, range_min=self.nearest)


class CameraModel:
    settings = ("cloud_topics", "cloud_pose")

    def __init__(self, pose=(0.3, 0, 1.0, 0, 0.45, 0), width=80, nearest=0.25):
        self.pose, self.width, self.nearest = pose, width, nearest
        up, left = np.mgrid[0.62 : -0.62 : width * 0.75j, 0.9 : -0.9 : width * 1j].reshape(2, -1)
        self.rays = np.c_[np.ones_like(up), left, up] / np.sqrt(1 + up**2 + left**2)[:, None]

    def message(self, ranges, stamp):
        ranges = np.where((ranges > self.nearest) & (ranges < 8), ranges, np.nan)
        return cloud(self.rays * ranges[:, None], self.width, stamp)


class ImageModel(CameraModel):
    """The same camera in an optical frame, which sends depth images."""

    settings = ("depth_topics", "depth_pose")

    def __init__(self, encoding="16UC1", width=80):
        super().__init__((0.3, 0, 1.0, -math.pi / 2 - 0.45, 0, -math.pi / 2), width)
        self.rays, self.encoding, self.height = self.rays[:, [1, 2, 0]] * (-1, -1, 1), encoding, int(width * 0.75)
        across, down = width - 1, self.height - 1
        matrix = [across / 1.8, 0, across / 2, 0, down / 1.24, down / 2, 0, 0, 1]
        self.info = Message(header=header(), width=width, height=self.height, k=matrix)

    def message(self, ranges, stamp):
        depths = np.where((ranges > self.nearest) & (ranges < 8), ranges * self.rays[:, 2], np.nan)
        pixels = np.nan_to_num(1000 * depths).astype("<u2") if self.encoding == "16UC1" else depths.astype("<f4")
        layout = {"width": self.width, "height": self.height, "step": self.width * pixels.itemsize, "is_bigendian": 0}
        return Message(header=header(stamp=stamp), encoding=self.encoding, data=pixels.tobytes(), **layout)


def ring_lidar(pose, rings):
    """A spinning 3-D lidar, with rings at these degrees of elevation."""
    model = CameraModel(pose, width=360)
    up, around = np.radians(np.meshgrid(rings, np.arange(-180, 180), indexing="ij")).reshape(2, -1)
    model.rays = np.c_[np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]
    return model


class RangeModel:
    def __init__(self, pose, kind="range", view=0.5):
        self.pose, self.view, self.settings = pose, view, (f"{kind}_topics", f"{kind}_pose")
        angles = np.linspace(-view / 2, view / 2, 15)
        self.rays = np.c_[np.cos(angles), np.sin(angles), 0 * angles]

    def message(self, ranges, stamp):
        limits = {"min_range": 0.02, "max_range": 4.0, "field_of_view": self.view}
        return Message(header=header(stamp=stamp), range=float(ranges.min()), **limits)


class World:
    """`spoil[topic](ranges)` may change what a sensor measures, and `spoil["odom"]` its fields. None loses it.

    `messages` is one of `message_kinds.KINDS`. Set SENSOR_MESSAGES to run every test with another kind.
    """

    def __init__(
        self, boxes=(), sensors=None, robot=CHAIR, floor=((0, 0),), noise=0.003, seed=0, messages=None, **settings
    ):
        self._messages = messages or os.environ.get("SENSOR_MESSAGES", "plain")
        self.boxes, self.models, self.floor, self.noise = list(boxes), sensors or {"scan": LidarModel()}, floor, noise
        self.rng = np.random.default_rng(seed)
        wiring = {"scan_topics": []}
        for topic, model in self.models.items():
            wiring.setdefault(model.settings[0], []).append(topic)
            wiring.setdefault(model.settings[1], []).extend(model.pose)
        self.assistant = Assistant(**robot, steering="never", **wiring | settings)
        self.sensors = self.assistant.sensors
        self.ticks, self.position, self.heading, self.velocity, self.least_gap = 0, 0j, 0.0, np.zeros(2), np.inf
        self.spoil, self.delay, self.frozen, self.clock_error = {}, {}, set(), 0.0
        self._paving, self._bed = [], None
        self.lag, self.motors, self._commands = 0, True, []
        self._sent, self._last = {topic: deque() for topic in self.sensors.topics}, {}

    @property
    def time(self):
        return self.ticks * TICK

    @property
    def problems(self):
        return self.sensors.problems(self.time)

    def drive(self, order, seconds, **keywords):
        """Hold an order, and return the last step."""
        limits = self.assistant.settings
        change = np.array([limits.max_accel, limits.max_turn_accel]) * TICK / 2
        for _ in range(max(round(seconds / TICK), 1)):
            self.ticks += 1
            self._sense()
            step = self.assistant.decide(self.time, Motion(*order), **{"insist": False, **keywords})
            self._commands.append(step.command)
            command = self._commands[-1 - min(self.lag, len(self._commands) - 1)] if self.motors else (0, 0)
            for _ in range(2):
                self.velocity = self.velocity + np.clip(command - self.velocity, -change, change)
                self.position += cmath.rect(self.velocity[0] * TICK / 2, self.heading + self.velocity[1] * TICK / 4)
                self.heading += self.velocity[1] * TICK / 2
            self.least_gap = min(self.least_gap, self.gap())
        return step

    def dig(self, x, y, depth=0.15):
        """Make a pit in a level floor."""
        z, wide = (-depth, 0), (-99, 99)
        self._paving = [box(ends, wide, z) for ends in ((-99, x[0]), (x[1], 99))]
        self._paving += [box(x, sides, z) for sides in ((-99, y[0]), (y[1], 99))]
        self._bed = ((0, -depth),)

    def gap(self):
        """To the nearest box that the robot could touch."""
        edges, around = [np.zeros(0, complex)], self.assistant.footprint.reach + 0.1
        for (x0, y0, z0), (x1, y1, _) in self.boxes:
            if z0 < self.assistant.settings.height + np.interp(self.position.real, *zip(*self.floor, strict=True)):
                ticks = np.arange(-around, around, 0.01)
                x, y = (self.position.real + ticks).clip(x0, x1), (self.position.imag + ticks).clip(y0, y1)
                edges += [x + 1j * y0, x + 1j * y1, x0 + 1j * y, x1 + 1j * y]
        local = (np.concatenate(edges) - self.position) * cmath.rect(1, -self.heading)
        return self.assistant.footprint.gap(local).min(initial=np.inf)

    def _sense(self):
        stamp = EPOCH + self.time + self.clock_error
        speed, turn = self.velocity
        fields = {"speed": speed, "turn": turn, "x": self.position.real, "y": self.position.imag, "yaw": self.heading}
        self._send("odom", fields, lambda fields: odometry(**fields, stamp=stamp))
        if self.ticks % 2:
            level = np.interp(self.position.real + np.array([0, -0.3, 0.3]), *zip(*self.floor, strict=True))
            pitch = np.clip((level[1] - level[2]) / 0.6, -0.09, 0.09)
            base = pose_from_angles(self.position.real, self.position.imag, level[0], 0, pitch, self.heading)
            for topic, model in self.models.items():
                pose = base @ pose_from_angles(*model.pose)
                ranges = cast(
                    pose[:3, 3], model.rays @ pose[:3, :3].T, self.boxes + self._paving, self._bed or self.floor
                )
                ranges += self.rng.normal(0, self.noise, len(ranges))
                if isinstance(model, ImageModel):
                    self._send("camera_info", model.info, lambda info: info)
                self._send(topic, ranges, lambda ranges, model=model: model.message(ranges, stamp))
        for topic in sorted(self._sent, key=lambda topic: topic in self.models):
            while self._sent[topic] and self._sent[topic][0][0] <= self.time + 1e-9:
                self.assistant.receive(self.time, topic, self._sent[topic].popleft()[1], EPOCH + self.time)
        self.sensors.advance(self.time)

    def _send(self, topic, measured, make):
        if (measured := self.spoil.get(topic, lambda same: same)(measured)) is not None:
            if topic not in self.frozen or topic not in self._last:
                self._last[topic] = as_kind(self._messages, self.sensors.topics[topic], make(measured))
            self._sent[topic].append((self.time + self.delay.get(topic, 0), self._last[topic]))
