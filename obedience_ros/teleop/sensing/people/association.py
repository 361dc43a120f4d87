"""Which runs of a reading are whose legs."""

from collections.abc import Sequence

import numpy as np

from obedience_ros.teleop.sensing.people.scenery import STRIDE, Changes
from obedience_ros.teleop.sensing.people.silhouette import CHANGE, STANCE, Silhouette
from obedience_ros.teleop.sensing.people.track import HIPS, Track


def associate(tracks: Sequence[Track], view: Silhouette, changes: Changes) -> tuple[list[list[int]], list[int]]:
    """Give each loose run to the nearest track that may own it. A track takes its nearest two.

    Args:
        tracks: Predicted up to the reading's time, or beyond.
        view: The reading.
        changes: What has moved in it.

    Returns:
        The indices of each track's runs, and those of the runs that have moved and are nobody's.
    """
    owned, unowned = [list[int]() for _ in tracks], changes.loose & changes.moved
    if tracks:
        stands = np.array([one.is_person and not one.walks for one in tracks])
        apart = np.abs(view.centres[:, None] - [one.at(view.time) for one in tracks])
        # Only someone who stands on that very spot owns a fixed run, so a track cannot jump to a post.
        apart[apart > np.where(changes.fixed[:, None], HIPS * stands, np.where(stands, STANCE, STRIDE))] = np.inf
        # People have first claim, so that a stray track cannot take one of their legs.
        owners, gaps = (apart + [0 if one.is_person else CHANGE for one in tracks]).argmin(axis=1), apart.min(axis=1)
        for run in sorted(np.flatnonzero(changes.loose & (gaps < np.inf)).tolist(), key=gaps.item):
            legs, track = owned[owners.item(run)], tracks[owners.item(run)]
            span = abs(view.centres.item(run) - view.centres.item(legs[0])) if legs else CHANGE
            longest = STANCE + STRIDE * (abs(track.velocity) if track.is_person else 1)
            if len(legs) < 2 and CHANGE <= span < longest:
                legs.append(run)
            # A run that is left over may be a piece of a leg. Otherwise it is someone else's.
            unowned[run] &= run not in legs and span >= CHANGE and gaps.item(run) > HIPS
    return owned, np.flatnonzero(unowned).tolist()
