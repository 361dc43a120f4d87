"""An incident: one MCAP file of ordinary ROS messages, whose first is a JSON description of it."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from obedience_ros.errors import InputError
from obedience_ros.records.bag import Bag, message_types, up_to_date
from obedience_ros.records.description import Description
from obedience_ros.schema import dumps, loads, read
from obedience_ros.storage import sync
from obedience_ros.teleop.messages import DecisionMessage
from obedience_ros.teleop.sensing.kinds import cloud, depth

FORMAT, VERSION = "obedience_ros incident", 1
TEXT, CLOUD, DESCRIPTION = "std_msgs/msg/String", "sensor_msgs/msg/PointCloud2", "/recorder/incident"
IMAGE = "sensor_msgs/msg/Image"
TWIST, REBUILT = "geometry_msgs/msg/Twist", ("cmd_vel_teleop", "cmd_vel_assisted")
"""These topics are rebuilt from the decisions, since one more listener on each delays every order by a tenth."""
HARMLESS = "/recorded"
"""Goes before the name of each topic that gives commands, so that `ros2 bag play` can move or release no robot."""
_COMMAND_TYPES = (TWIST, f"{TWIST}Stamped", "std_msgs/msg/Bool", "sensor_msgs/msg/Joy")
_LATCHED_TOPICS = ("/tf_static", "/assistant/summary", "/off_switch/status", DESCRIPTION)


class RawMessage(NamedTuple):
    stamp: int
    """When it arrived, in nanoseconds on the ROS clock."""
    topic: str
    kind: str
    data: bytes


def thinned(message: RawMessage) -> RawMessage:
    """A large cloud or depth image, cut to the points that the assistant reads. Any other message, as it is."""
    if message.kind not in (CLOUD, IMAGE) or len(message.data) < 4 * cloud.ENOUGH:
        return message
    types = message_types()
    whole = types.deserialize_cdr(message.data, message.kind)
    if message.kind == IMAGE:
        pixels = depth.sample_image(whole)
        layout = (*pixels.shape, whole.encoding, whole.is_bigendian, pixels[:1].nbytes, pixels.view(np.uint8).ravel())
        return message._replace(data=bytes(types.serialize_cdr(types.types[IMAGE](whole.header, *layout), IMAGE)))
    points = np.ascontiguousarray(cloud.sample(whole).transpose(1, 2, 0))
    fields = [types.types["sensor_msgs/msg/PointField"](name, 4 * axis, 7, 1) for axis, name in enumerate("xyz")]
    layout = (*points.shape[:2], fields, False, 12, points[0].nbytes)
    thin = types.types[CLOUD](whole.header, *layout, points.view(np.uint8).ravel(), False)
    return message._replace(data=bytes(types.serialize_cdr(thin, CLOUD)))


def twists_of(decision: DecisionMessage) -> dict[str, bytes]:
    """The message on each of `REBUILT` that goes with a decision."""
    types = message_types()
    vector, (ordered, commanded) = types.types["geometry_msgs/msg/Vector3"], decision.sideways
    order, command = (*decision.order, ordered), (*decision.command, commanded)
    motions = order, order if decision.shadow and not decision.blocked else command
    twists = (types.types[TWIST](vector(x, y, 0.0), vector(0.0, 0.0, turn)) for x, turn, y in np.array(motions, float))
    return {name: bytes(types.serialize_cdr(twist, TWIST)) for name, twist in zip(REBUILT, twists, strict=True)}


def write_incident(path: Path, description: Description, messages: Sequence[RawMessage]) -> None:
    """Replace the file all at once, for its owner's eyes only, and return when it is on the disk. Raises `OSError`.

    Args:
        path: The file.
        description: What happened.
        messages: What was heard, under the topics' own names.
    """
    types, text = message_types(), dumps({"format": FORMAT, "version": VERSION, **vars(description)})
    start = min((message.stamp for message in messages), default=0)
    first = RawMessage(start, DESCRIPTION, TEXT, types.serialize_cdr(types.types[TEXT](text), TEXT))
    with TemporaryDirectory(prefix=".draft-", dir=path.parent) as folder:
        writer = Writer(Path(folder, "incident"), version=8, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        with writer:
            channels = dict.fromkeys((message.topic, message.kind) for message in (first, *messages))
            connections = {channel: _connect(writer, *channel) for channel in channels}
            for stamp, topic, kind, data in (first, *messages):
                writer.write(connections[topic, kind], stamp, up_to_date(kind, data))
        draft = writer.path / "incident.mcap"
        draft.chmod(0o600)
        sync(draft)
        draft.replace(path)
    sync(path.parent)


def _connect(writer: Writer, topic: str, kind: str) -> Any:
    """Add a topic, with the quality of service that `ros2 bag play` will offer. A reliable offer suits every reader."""
    commands = kind in _COMMAND_TYPES or topic.endswith("/off_switch/status")  # The status lets the assistant drive.
    durability = QosDurability.TRANSIENT_LOCAL if topic.endswith(_LATCHED_TOPICS) else QosDurability.VOLATILE
    unset = QosTime(0, 0)
    qos = Qos(
        history=QosHistory.KEEP_LAST,
        depth=10,
        reliability=QosReliability.RELIABLE,
        durability=durability,
        deadline=unset,
        lifespan=unset,
        liveliness=QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unset,
        avoid_ros_namespace_conventions=False,
    )
    name = HARMLESS + topic if commands else topic
    return writer.add_connection(name, kind, typestore=message_types(), offered_qos_profiles=[qos])


def read_description(bag: Bag) -> Description | None:
    """None if the bag is no incident. Raises `InputError` if it is one that this release cannot read."""
    for _, _, text in bag.messages([DESCRIPTION], TEXT):
        content = loads(dict[str, Any], text.data, source := f"the description in {bag.path}")
        if (content.get("format"), version := content.get("version")) != (FORMAT, VERSION):
            raise InputError(f"{bag.path} has version {version!r:.20}, but this release reads version {VERSION}")
        return read(Description, content, source)
    return None
