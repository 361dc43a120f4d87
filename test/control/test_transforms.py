import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scan_shapes import transform, yawed
from scipy.spatial.transform import Rotation

from obedience_ros.control.transforms import Transforms, pose_from_angles, read_link
from obedience_ros.errors import InputError


def tree(transforms, static=True):
    links = Transforms()
    links.add(transforms, static)
    return links


def joint(stamp, yaw, sign=1):
    link = transform("base_link", "head", (yaw, 0, 1), np.multiply(sign, yawed(yaw)))
    link.header.stamp = SimpleNamespace(sec=int(stamp), nanosec=round(stamp % 1 * 1e9))
    return link


@given(st.tuples(*[st.floats(-3, 3)] * 3))
def test_angles_and_quaternions_agree_with_scipy(angles):
    rotation = Rotation.from_euler("xyz", angles)
    _, link = read_link(transform("a", "b", (1, 2, 3), rotation.as_quat()))
    np.testing.assert_allclose(link.pose[:3, :3], rotation.as_matrix(), atol=1e-9)
    np.testing.assert_allclose(pose_from_angles(1, 2, 3, *angles), link.pose, atol=1e-9)


def test_a_chain_may_go_up_the_tree_and_down_again():
    chain = [
        transform("/chassis", "base_link", (0, 1, 0), yawed(math.pi / 2)),
        transform("chassis", "/mast", (1, 1, 0)),
        transform("mast", "laser", (0, 0, 0.5), yawed(math.pi)),
    ]
    links = tree(chain)
    expected = pose_from_angles(0, -1, 0.5, 0, 0, math.pi / 2)
    np.testing.assert_allclose(links.find("laser", "base_link"), expected, atol=1e-9)
    np.testing.assert_allclose(links.find("base_link", "laser") @ expected, np.eye(4), atol=1e-9)


def test_frames_that_nothing_joins_have_no_pose_even_in_a_loop():
    links = tree([transform("a", "b"), transform("b", "a")])
    assert links.find("a", "base_link") is None
    np.testing.assert_array_equal(Transforms().find("base_link", "base_link"), np.eye(4))


@pytest.mark.parametrize("bad", [{"quaternion": (0, 0, 0, 0)}, {"position": (math.nan, 0, 0)}])
def test_an_impossible_transform_names_its_frame(bad):
    with pytest.raises(InputError, match="'laser'"):
        read_link(transform("base_link", "laser", **bad))


def test_a_moving_joint_is_interpolated_at_the_stamp_whatever_the_order_of_arrival():
    links = tree([joint(10.2, 0.2, sign=-1), joint(10.0, 0.0), joint(10.3, 0.9)], static=False)
    links.add([transform("head", "camera", (1, 0, 0))])
    expected = pose_from_angles(0.1 + math.cos(0.1), math.sin(0.1), 1, 0, 0, 0.1)
    np.testing.assert_allclose(links.find("camera", "base_link", 10.1), expected, atol=1e-6)
    assert links.find("camera", "base_link") is None


def test_a_stale_joint_is_unknown_and_spoils_only_the_chains_through_it():
    links = tree([joint(10.0, 0.0), joint(10.1, 0.1)], static=False)
    links.add([transform("head", "camera"), transform("head", "lamp")])
    assert links.find("camera", "base_link", 10.4) is not None
    assert links.find("camera", "base_link", 10.7) is None
    assert links.find("camera", "lamp", 10.7) is not None


def test_a_fixed_link_on_tf_may_be_sent_once_a_second_and_the_clock_may_be_set_back():
    links = tree([joint(10.0, 0.3), joint(11.0, 0.3)], static=False)
    assert links.find("head", "base_link", 12.1) is not None
    assert links.find("head", "base_link", 13.1) is None
    links.add([joint(1.0, 0.5)], static=False)
    assert links.find("head", "base_link", 1.0)[0, 3] == 0.5
    assert links.find("head", "base_link", 11.0) is None
