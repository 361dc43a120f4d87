"""A depth camera on a moving joint: heard live, recorded, and replayed."""

import json
import math
from array import array

import numpy as np
import pytest
from assistant_rig import PATIENT, Rig
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from sensor_rig import ImageModel, box, cast

from obedience_ros.cli import main
from obedience_ros.control.transforms import pose_from_angles

tf2_msgs = pytest.importorskip("tf2_msgs.msg", reason="the ROS wheels have no tf2_msgs")
pytest.importorskip("rosbags")


def test_an_image_is_placed_by_tf_and_its_incident_replays(start, probe, tmp_path, capsys):
    model, random, boxes = ImageModel(width=320), np.random.default_rng(0), []
    start("recorder", folder=str(tmp_path / "records"), after=0.0)
    start("assistant", **PATIENT, scan_topics=[""], depth_topics=["camera/depth"], steering="never")
    joints = probe.publisher(tf2_msgs.TFMessage, "/tf", listeners=0)
    infos = probe.publisher(CameraInfo, "camera/camera_info")

    def frame():
        now = probe.node.get_clock().now()
        angles = (*model.pose[3:5], model.pose[5] + 0.2 * math.sin(now.nanoseconds / 1e9))
        rays = model.rays @ pose_from_angles(0, 0, 0, *angles)[:3, :3].T
        ranges = cast(np.array([0, 0, 1.0]), rays, boxes, [(0, 0)]) + random.normal(0, 0.002, len(rays))
        fields = vars(model.message(ranges, 0.0))
        image = Image(**{name: fields[name] for name in ("width", "height", "step", "encoding")})
        image.data, image.header.stamp, image.header.frame_id = array("B", fields["data"]), now.to_msg(), "head"
        link = TransformStamped(child_frame_id="head")
        link.header.frame_id, link.header.stamp, link.transform.translation.z = "base_link", now.to_msg(), 1.0
        turn = link.transform.rotation
        turn.x, turn.y, turn.z, turn.w = Rotation.from_euler("xyz", angles).as_quat().tolist()
        joints.publish(tf2_msgs.TFMessage(transforms=[link]))
        infos.publish(CameraInfo(header=image.header, width=320, height=240, k=np.array(model.info.k, float)))
        return image

    probe.stream("camera/depth", frame, rate=8)
    probe.listen(LaserScan, "scan")
    rig = Rig(probe)
    probe.wait(lambda: probe.node.count_subscribers("/camera/depth") == 2, "the recorder to find the camera")
    rig.push(0.3)
    rig.settles((0.3,), count=50)
    boxes.append(box((0.27, 1), z=(0.7, 0.74)))
    rig.decides(mode="braking", cause="obstacle")
    rig.next_commands(20)
    assert main(["replay", probe.call("recorder/save").message, "--json"]) == 0
    replayed = json.loads(capsys.readouterr().out)
    assert replayed["matches"] > 0.9 and 0.3 < replayed["obeyed"] < 0.95
    assert replayed["topics"]["depths"] == ["/camera/depth"]
