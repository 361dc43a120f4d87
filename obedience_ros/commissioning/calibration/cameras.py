"""A depth camera's height, tilt and noise, from the floor in its frames. A 3-D lidar is measured in the same way."""

import math
from collections.abc import Iterator

import numpy as np

from obedience_ros.commissioning.calibration.mounts import Mount
from obedience_ros.commissioning.calibration.result import Placement
from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.errors import InputError
from obedience_ros.records.bag import Bag
from obedience_ros.teleop.sensing.depth.floor import NEAR, Floor, fit_floor
from obedience_ros.teleop.sensing.depth.optics import TO_OPTICAL
from obedience_ros.teleop.sensing.kinds.cloud import sample
from obedience_ros.teleop.sensing.kinds.depth import CAMERA_INFO, image_points, info_topic

FRAMES = 60
"""So many frames are fitted, evenly spread over the bag."""
ON_PLANE = 0.03
"""The floor is the plane that has the most points within so many metres."""
MAX_TURN = math.radians(15)
"""A plane that is tilted farther than this from the expected floor is something else."""
AGREE = math.radians(1.5)
"""Most frames must give the same tilt to within this."""
NOISE_AT = 2.0
"""The range, in metres, at which the noise is given."""


def measure_camera(bag: Bag, mount: Mount, floor: float) -> Placement:
    """The median over the frames, so that a ramp or a dip under braking does not count. The x, y and yaw are kept.

    Args:
        bag: An open bag.
        mount: One of its clouds or depth images.
        floor: The floor's z in the base frame.

    Raises:
        InputError: With the reason, if the frames do not show it.
    """
    if not (frames := list(_frames(bag, mount))):
        raise InputError("its frames have no returns")
    axis = 2 if np.mean(frames[0][2] > 0) > 0.99 else 0
    if mount.pose is not None and mount.pose[2, 3] <= floor:
        raise InputError("its frame is not above the floor, as with a cloud that is fused from several sensors")
    some = frames[:: 1 + len(frames) // 5]
    starts = [(_fit(one, pose, floor), pose) for one in some for pose in _starts(one, mount.pose, axis, floor)]
    _, pose = max(starts, key=lambda start: np.mean(np.abs(start[0].errors) < ON_PLANE) if start[0] else 0)
    for _ in range(2):  # Which points count as floor depends on the pose, so it is fitted again.
        fits = [fit for points in frames if (fit := _fit(points, pose, floor))]
        if len(fits) < len(frames) / 3:
            raise InputError("too little floor is in view; face open floor, and check its pose")
        _, rolls, pitches, _ = table = np.array([fit[:4] for fit in fits]).T
        height, roll, pitch, noise = np.median(table, axis=1).tolist()
        pose[:3, :3], pose[2, 3] = pose_from_angles(0, 0, 0, roll, pitch, 0)[:3, :3] @ pose[:3, :3], floor + height
    if np.median(np.hypot(rolls - roll, pitches - pitch)) > AGREE:
        raise InputError("the floor's slope varies from frame to frame; tighten the mount, and drive on a level floor")
    tilt = -math.degrees(math.asin(np.clip(pose[2, axis], -1, 1)))
    return mount.found_at(pose, noise * NOISE_AT**2)._replace(height=height, tilt=tilt)


def _fit(points: np.ndarray, pose: np.ndarray, floor: float) -> Floor | None:
    fit = fit_floor(pose[:3, :3] @ points, pose[2, 3] - floor)
    return fit if fit and fit.height > 3 * ON_PLANE and math.hypot(fit.roll, fit.pitch) < MAX_TURN else None


def _starts(points: np.ndarray, pose: np.ndarray | None, axis: int, floor: float) -> Iterator[np.ndarray]:
    """Poses from which to look for the floor: tilts near the given pose or, with none, all that face forwards."""
    for tilt in np.radians(range(0, 60, 10) if pose is None else (0, -6, 6)):
        if pose is None:
            start = pose_from_angles(0, 0, 0, 0, tilt, 0)
            start[:3, :3] = start[:3, :3] @ (TO_OPTICAL.T if axis else np.eye(3))
            x, y, z = start[:3, :3] @ points
            start[2, 3] = floor - np.percentile(np.append(z[np.hypot(x, y) < NEAR], 0), 25)
            yield start
        else:
            yield pose @ pose_from_angles(0, 0, 0, tilt if axis else 0, 0 if axis else tilt, 0)


def _frames(bag: Bag, mount: Mount) -> Iterator[np.ndarray]:
    """The returns of some frames, each with the shape (3, n)."""
    info, due = next((info for _, _, info in bag.messages([info_topic(mount.topic)], CAMERA_INFO)), None), 0.0
    if mount.kind.name == "depth" and info is None:
        raise InputError(f"the bag has no {info_topic(mount.topic)}")
    for time, topic, kind, data in bag.raw_messages([mount.topic], mount.kind.message):
        if time >= due and (message := bag.decode(topic, kind, data)):
            points = (image_points(message, info) if mount.kind.name == "depth" else sample(message)).reshape(3, -1)
            ranges, due = np.linalg.norm(points.astype(float), axis=0), time + bag.seconds / FRAMES
            if (returned := (ranges > 0.05) & (ranges < 100)).any():
                yield points[:, returned].astype(float)
