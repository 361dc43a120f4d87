"""The base's motion by each lidar, and where each further lidar is against the first."""

from collections.abc import Sequence

import numpy as np

from obedience_ros.commissioning.calibration.alignment import MIN_PAIRS, align
from obedience_ros.commissioning.calibration.motion import Clock
from obedience_ros.commissioning.calibration.mounts import Mount
from obedience_ros.commissioning.calibration.result import Calibration
from obedience_ros.commissioning.calibration.scans import ScanTrack, track_scans
from obedience_ros.records.bag import Bag

ASKEW = 0.95
"""The least cosine between the way that a well-placed lidar moves and the way that the base is told to."""


def measure_lidars(result: Calibration, bag: Bag, mounts: Sequence[Mount], clock: Clock) -> dict[str, ScanTrack]:
    """Add each lidar's placement to a calibration, and give the base's track by each.

    Args:
        result: Its `motion` has the commands.
        bag: An open bag.
        mounts: Its lidars. The pose of the first whose scans can be matched is taken as true.
        clock: Dates the scans.
    """
    tracks: dict[str, ScanTrack] = {}
    for mount in mounts:
        pose = np.eye(4) if mount.pose is None else mount.pose
        track = track_scans(bag, mount.topic, pose, clock)
        if len(track.times) < MIN_PAIRS:
            why = "too few could be matched with the next; drive in a room with corners"
            result.notes.append(f"The scans of {mount.topic} were not used: {why}")
            continue
        if not tracks:
            correction = _against_commands(result, mount, track)
            result.sensors[mount.topic] = mount.found_at(pose, track.noise)
        elif (correction := _against_first(next(iter(tracks.values())), track)) is None:
            result.notes.append(f"No pose for {mount.topic}: drive straight, and turn on the spot, for longer")
        else:
            result.sensors[mount.topic] = mount.found_at(correction @ pose, track.noise)
        tracks[mount.topic] = track if correction is None else track.moved_by(correction)
    return tracks


def _against_commands(result: Calibration, mount: Mount, track: ScanTrack) -> np.ndarray | None:
    """A rough correction for a first lidar whose pose is missing or plainly wrong. It is too rough to be written."""
    correction = align(track, *result.motion["commands"]).correction()
    if mount.pose is None:
        result.notes.append(f"Nothing places {mount.topic}: record /tf_static, or set lidar_pose.")
    elif correction is not None and min(correction.diagonal()) < ASKEW:
        result.notes.append(f"{mount.topic} does not move as the base is told to: correct its pose's yaw or roll.")
    else:
        return None
    return correction


def _against_first(first: ScanTrack, other: ScanTrack) -> np.ndarray | None:
    """The correction that makes another lidar's track agree with the first's, sideways drift and all."""
    own, theirs = (align(track, *first.velocity()).correction() for track in (first, other))
    return None if own is None or theirs is None else np.linalg.inv(own) @ theirs
