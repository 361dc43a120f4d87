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


def posed(frame, row):
    position, turn = parts(row)
    return Message(header=Message(frame_id=frame), pose=Message(position=position, orientation=turn))


def link(parent, child, row, stamp=0):
    shift, turn = parts(row)
    return Message(
        header=Message(frame_id=parent, stamp=Message(sec=stamp, nanosec=0)),
        child_frame_id=child,
        transform=Message(translation=shift, rotation=turn),
    )


def make_scene(tf=None, **settings):
    """`tf` holds the transforms on `/tf`, and the time on their clock."""
    return ArmScene(SceneSettings(**settings), lambda: (tf.links, tf.now) if tf else ([], 0.0))


def listed(scene, frame, rows, time=0, taken=0):
    scene.hear_poses("goals", taken, np.array(rows), frame)
    scene.update(time)
    return scene.poses.get("goals")


def test_goals_wait_for_the_transform_of_their_frame():
    scene = make_scene()
    assert listed(scene, "camera", [AHEAD]) is None and "'camera' to neither" in str(scene.problems["goals"])
    scene.hear_transforms([link("base_link", "camera", (0, 0, 1, *QUARTER))])
    scene.update(5)
    assert scene.poses["goals"][0] == pytest.approx((0, 1, 1, *QUARTER)) and not scene.problems


def test_a_wrist_cameras_goals_and_points_stay_where_they_were_seen():
    scene = make_scene()
    scene.hear_transforms([link("flange", "tool0", (0.1, *AHEAD[1:])), link("flange", "camera", (0, 0, 1, 0, 0, 0, 1))])
    scene.hear_tool(0, posed("/base_link", (2, 0, 0, *QUARTER)), age=0)
    scene.hear_tool(0.1, posed("", AHEAD), age=0)
    assert listed(scene, "camera", [AHEAD], time=0.15, taken=0.05)[0] == pytest.approx((2, 0.9, 1, *QUARTER))
    cloud = scene.place_cloud(0.15, np.array([[1.0, 0, 0], [0, 0, 0], [math.nan] * 3]), "camera", age=0.1)
    assert cloud.points.tolist() == [pytest.approx([2, 0.9, 1])] and cloud.viewpoint == pytest.approx([2, -0.1, 1])


def test_a_late_cloud_is_placed_however_fast_the_tools_pose_is_published():
    scene = make_scene()
    for millisecond in range(1001):
        scene.hear_tool(millisecond / 1000, posed("", (millisecond / 1000, *AHEAD[1:])), age=0)
    assert scene.place_cloud(1.0, np.ones((1, 3)), "base_link", age=0.9).tool[0] == pytest.approx(0.1, abs=0.002)


def test_the_tools_pose_goes_stale_by_its_arrival_or_its_stamp():
    scene = make_scene()
    scene.hear_tool(0, posed("", AHEAD), age=0.2)
    assert scene.frame_pose(0, "tool0") == pytest.approx(AHEAD) and scene.tool(0.2) is None
    with pytest.raises(InputError, match="moves with the tool"):
        scene.frame_pose(0.2, "tool0")
    scene.hear_tool(1, posed("", AHEAD), age=5)
    assert scene.tool(1) is None and "stamps" in str(scene.problems["tool_pose"])


def test_the_tools_pose_comes_from_tf_until_that_is_stale_or_one_is_published():
    tf = Message(links=[link("base_link", "tool0", AHEAD, stamp=100)], now=100.1)
    scene = make_scene(tf)
    scene.update(0)
    assert scene.tool(0) == pytest.approx(AHEAD)
    tf.now = 100.4
    scene.update(0.35)
    assert scene.tool(0.35) is None
    tf.now = 100.1
    scene.hear_tool(1, posed("", (2, *AHEAD[1:])), age=0)
    scene.update(1.1)
    assert scene.tool(1.1)[0] == 2


@pytest.mark.parametrize(
    ("frame", "settings", "viewpoint"),
    [
        ("base_link", {}, None),
        ("world", {}, None),
        ("world", {"camera_frame": "camera"}, [0, 0, 1]),
        ("base_link", {"camera_pose": (0, 1, 2, 0, 0, 0)}, [0, 1, 2]),
    ],
)
def test_a_cloud_outside_the_cameras_frame_has_a_viewpoint_only_if_one_is_set(frame, settings, viewpoint):
    scene = make_scene(**settings)
    scene.hear_transforms([link("world", "base_link", (0, *AHEAD[1:])), link("world", "camera", (0, 0, 1, *QUARTER))])
    scene.hear_tool(0, posed("", AHEAD), age=0)
    cloud = scene.place_cloud(0, np.ones((1, 3)), frame, age=0)
    assert cloud.points.tolist() == [[1, 1, 1]]
    assert cloud.viewpoint is None if viewpoint is None else cloud.viewpoint == pytest.approx(viewpoint)
    with pytest.raises(InputError, match="stamps"):
        scene.place_cloud(0, np.ones((1, 3)), frame, age=2)


@pytest.mark.parametrize("rows", [[np.zeros(7)], [(math.nan, *AHEAD[1:])], [AHEAD] * 1001])
def test_bad_goals_clear_the_last_ones_until_good_ones_come(rows):
    scene = make_scene()
    listed(scene, "", [AHEAD])
    assert listed(scene, "", rows) is None and list(scene.problems) == ["goals"]
    assert len(listed(scene, "anywhere", [])) == 0 and not scene.problems
