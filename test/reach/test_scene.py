import math
from types import SimpleNamespace as Message

import numpy as np
import pytest

from obedience_ros.errors import InputError
from obedience_ros.reach.scene import ArmScene, SceneSettings

QUARTER = (0, 0, math.sqrt(0.5), math.sqrt(0.5))
AHEAD = (1, 0, 0, 0, 0, 0, 1)


def parts(row):
    return Message(**dict(zip("xyz", row[:3], strict=True))), Message(**dict(zip("xyzw", row[3:], strict=True)))


def posed(frame, *rows):
    """Both a `PoseStamped` and a `PoseArray`."""
    poses = [Message(position=position, orientation=turn) for position, turn in map(parts, rows)]
    return Message(header=Message(frame_id=frame), poses=poses, pose=poses[0] if poses else None)


def link(parent, child, row):
    shift, turn = parts(row)
    return Message(
        header=Message(frame_id=parent), child_frame_id=child, transform=Message(translation=shift, rotation=turn)
    )


@pytest.fixture
def scene():
    return ArmScene(SceneSettings())


def test_goals_wait_for_the_transform_of_their_frame(scene):
    scene.hear_goals(0, posed("camera", AHEAD))
    assert scene.goals is None and "'camera' is fixed to neither" in scene.problems["goals"]
    scene.hear_transforms(0, [link("base_link", "camera", (0, 0, 1, *QUARTER))])
    assert scene.goals[0] == pytest.approx((0, 1, 1, *QUARTER)) and not scene.problems


def test_a_wrist_cameras_goals_stay_where_they_were_seen(scene):
    scene.hear_transforms(
        0, [link("flange", "tool0", (0.1, *AHEAD[1:])), link("flange", "camera", (0, 0, 1, 0, 0, 0, 1))]
    )
    scene.hear_tool(0, posed("/base_link", (2, 0, 0, *QUARTER)), age=0)
    scene.hear_goals(0, posed("camera", AHEAD))
    scene.hear_tool(0.1, posed("", AHEAD), age=0)
    assert scene.goals[0] == pytest.approx((2, 0.9, 1, *QUARTER))


def test_the_tools_pose_goes_stale_by_its_arrival_or_its_stamp(scene):
    scene.hear_tool(0, posed("", AHEAD), age=0.2)
    assert scene.frame_pose(0, "tool0") == pytest.approx(AHEAD) and scene.tool(0.2) is None
    with pytest.raises(InputError, match="moves with the tool"):
        scene.frame_pose(0.2, "tool0")
    scene.hear_tool(1, posed("", AHEAD), age=5)
    assert scene.tool(1) is None and "stamps" in scene.problems["tool_pose"]


@pytest.mark.parametrize("rows", [[np.zeros(7)], [(math.nan, *AHEAD[1:])], [AHEAD] * 1001])
def test_bad_goals_clear_the_last_ones_until_good_ones_come(scene, rows):
    scene.hear_goals(0, posed("", AHEAD))
    scene.hear_goals(0, posed("", *rows))
    assert scene.goals is None and list(scene.problems) == ["goals"]
    scene.hear_goals(0, posed("anywhere"))
    assert len(scene.goals) == 0 and not scene.problems
