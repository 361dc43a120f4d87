"""Scans and transforms for tests, with the fields of ROS's messages but no need of ROS."""

import math
from types import SimpleNamespace as Message

import numpy as np

BOX = [[0.25, 0.2], [-0.25, 0.2], [-0.25, -0.2], [0.25, -0.2]]


def bearings(count=360):
    return -math.pi + 2 * math.pi / count * np.arange(count)


def wall(distance, bearing=0.0, count=360):
    """Ranges all round, to a straight wall whose nearest point lies on this bearing."""
    facing = np.cos(bearings(count) - bearing)
    return np.where(facing > 0.1, distance / np.maximum(facing, 0.1), np.inf)


def scan_fields(ranges, **fields):
    spread = {"angle_min": -math.pi, "angle_increment": 2 * math.pi / max(len(ranges), 1)}
    return {"ranges": [float(value) for value in ranges], **spread, "range_min": 0.12, "range_max": 8.0, **fields}


def header(frame="base_link", stamp=0.0):
    return Message(frame_id=frame, stamp=Message(sec=math.floor(stamp), nanosec=round(stamp % 1 * 1e9)))


def scan(ranges, frame="base_link", stamp=0.0, **fields):
    return Message(header=header(frame, stamp), **scan_fields(ranges, **fields))


def transform(parent, child, position=(0, 0, 0), quaternion=(0, 0, 0, 1)):
    shift, turn = (Message(**dict(zip("xyzw", values, strict=False))) for values in (position, quaternion))
    pose = Message(translation=shift, rotation=turn)
    return Message(header=Message(frame_id=parent), child_frame_id=child, transform=pose)


def yawed(angle):
    return (0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2))


def odometry(speed=0.0, turn=0.0, x=0.0, yaw=0.0, y=0.0, stamp=0.0):
    place = transform("", "", (x, y, 0), yawed(yaw)).transform
    twist = Message(linear=Message(x=speed, y=0.0), angular=Message(z=turn))
    pose = Message(position=place.translation, orientation=place.rotation)
    return Message(header=header("odom", stamp), pose=Message(pose=pose), twist=Message(twist=twist))
