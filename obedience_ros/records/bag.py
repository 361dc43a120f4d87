"""A ROS 1 or ROS 2 bag, read one message at a time."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from obedience_ros.errors import InputError

TRANSFORMS = "tf2_msgs/msg/TFMessage"
_SAME_AS = {"tf/msg/tfMessage": TRANSFORMS}


class Bag:
    """Use it in a `with` block.

    The types that a replay needs have never changed, so the bag's own definitions are not read. They may be
    missing, and those of other topics may be anything.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == "metadata.yaml" else path
        self._ros1 = path.suffix == ".bag" and not path.is_dir()
        self._types = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_HUMBLE)
        if TRANSFORMS not in self._types.fielddefs:
            self._types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TRANSFORMS))
        self.damaged = Counter[str]()
        """For each topic, how many messages could not be decoded when it was last read."""

    def __enter__(self) -> "Bag":
        with self._explained():
            self._reader: Any = (rosbag1.Reader if self._ros1 else rosbag2.Reader)(self.path)
            self._reader.open()
        self.start, self.seconds = self._reader.start_time, self._reader.duration / 1e9
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()

    def topics(self, *kinds: str) -> list[str]:
        """The topics that have messages of these types."""
        return sorted({connection.topic for connection in self._connections(kinds)})

    def messages(self, topics: Collection[str], *kinds: str) -> Iterator[tuple[float, str, Any]]:
        """In order of arrival: seconds from the start of the bag, the topic, and the message."""
        decode = self._types.deserialize_ros1 if self._ros1 else self._types.deserialize_cdr
        for topic in topics:
            del self.damaged[topic]
        if connections := [connection for connection in self._connections(kinds) if connection.topic in topics]:
            with self._explained():
                for connection, stamp, data in self._reader.messages(connections):
                    try:
                        message = decode(data, _SAME_AS.get(connection.msgtype, connection.msgtype))
                    except SerdeError:
                        self.damaged[connection.topic] += 1
                    else:
                        yield (stamp - self.start) / 1e9, connection.topic, message

    def _connections(self, kinds: Collection[str]) -> list[Any]:
        return [c for c in self._reader.connections if c.msgcount and _SAME_AS.get(c.msgtype, c.msgtype) in kinds]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A damaged file raises whatever its database or its decompressor does.
            raise InputError(f"cannot read {self.path} as a bag: {' '.join(str(error).split())}") from error
