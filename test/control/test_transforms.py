import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scan_shapes import transform, yawed
from scipy.spatial.transform import Rotation

from obedience_ros.control.transforms import compose, pose_from_angles, read_link
from obedience_ros.errors import InputError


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
    links = dict(map(read_link, chain))
    expected = pose_from_angles(0, -1, 0.5, 0, 0, math.pi / 2)
    np.testing.assert_allclose(compose(links, "laser", "base_link"), expected, atol=1e-9)
    np.testing.assert_allclose(compose(links, "base_link", "laser") @ expected, np.eye(4), atol=1e-9)


def test_frames_that_nothing_joins_have_no_pose_even_in_a_loop():
    links = dict(map(read_link, [transform("a", "b"), transform("b", "a")]))
    assert compose(links, "a", "base_link") is None
    np.testing.assert_array_equal(compose({}, "base_link", "base_link"), np.eye(4))


@pytest.mark.parametrize("bad", [{"quaternion": (0, 0, 0, 0)}, {"position": (math.nan, 0, 0)}])
def test_an_impossible_transform_names_its_frame(bad):
    with pytest.raises(InputError, match="'laser'"):
        read_link(transform("base_link", "laser", **bad))
