"""A ROS 1 or ROS 2 bag, read one message at a time."""

import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from rosbags import rosbag1, rosbag2
from rosbags.rosbag2.reader import zstd
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from obedience_ros.errors import InputError

TRANSFORMS = "tf2_msgs/msg/TFMessage"
MAX_MESSAGE = 2**30
_SAME_AS = {"tf/msg/tfMessage": TRANSFORMS}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@cache
def message_types(ros1: bool = False) -> Any:
    """The standard types. Of those that we read only `Range` has changed, so a bag's definitions are not needed."""
    types = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    if TRANSFORMS not in types.fielddefs:
        types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TRANSFORMS))
    return types


def up_to_date(kind: str, data: bytes) -> bytes:
    """A ROS 2 message in the form that `message_types` has: Humble's `Range` gains a `variance` of zero, or unknown."""
    if kind == "sensor_msgs/msg/Range":
        try:
            message_types().deserialize_cdr(data, kind)
        except SerdeError:
            return bytes(data) + bytes(4)
    return data


def printable(text: str) -> str:
    """The text, with escape codes and other control characters spelt out."""
    return text if text.isprintable() else repr(text)[1:-1]


class Bag:
    """A bag's folder, or one .mcap, .db3, .zstd or .bag file. Use it in a `with` block.

    A part of a split bag that cannot be read is left out, and named in `notes`. If none can, that is an `InputError`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == "metadata.yaml" else path
        self._ros1 = path.suffix == ".bag" and not path.is_dir()
        self._failures: dict[str, str] = {}
        self._damaged = Counter[str]()

    def __enter__(self) -> "Bag":
        with ExitStack() as stack:
            parts = [(file.name, reader) for file in self._files() if (reader := self._open(file, stack))]
            if not parts:
                raise self._unreadable(next(iter(self._failures.values()), "it has no .mcap or .db3 file"))
            self._parts = sorted(parts, key=lambda part: part[1].start_time)
            self._stack = stack.pop_all()
        self.start: int = self._parts[0][1].start_time
        """Nanoseconds on the recorder's clock."""
        self.seconds: float = max(0, max(reader.end_time for _, reader in parts) - self.start) / 1e9
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def notes(self) -> list[str]:
        """What could not be read, so far."""
        return [
            f"Skipped what could not be read of {printable(name)}: {why}" for name, why in self._failures.items()
        ] + [f"Skipped {count} messages: {topic} could not be decoded" for topic, count in self._damaged.items()]

    def topics(self, *kinds: str) -> list[str]:
        """The topics that have messages of these types."""
        return sorted({topic for _, reader in self._parts for _, topic, kind in _channels(reader) if kind in kinds})

    def messages(self, topics: Collection[str], *kinds: str) -> Iterator[tuple[float, str, Any]]:
        """In order of arrival: seconds from the start of the bag, the topic, and the message."""
        for time, topic, kind, data in self.raw_messages(topics, *kinds):
            if (message := self.decode(topic, kind, data)) is not None:
                yield time, topic, message

    def raw_messages(self, topics: Collection[str], *kinds: str) -> Iterator[tuple[float, str, str, bytes]]:
        """Like `messages`, but each with its type and its bytes, for `decode`."""
        for topic in topics:
            del self._damaged[topic]
        for name, reader in self._parts:
            wanted = [channel for channel in _channels(reader) if channel[1] in topics and channel[2] in kinds]
            known = {connection.id: (topic, kind) for connection, topic, kind in wanted}
            try:
                for connection, stamp, data in reader.messages([channel[0] for channel in wanted]) if wanted else ():
                    yield (stamp - self.start) / 1e9, *known[connection.id], data
            except Exception as error:
                if len(self._parts) == 1:
                    raise self._unreadable(_cause(error)) from error
                self._failures[name] = _cause(error)

    def decode(self, topic: str, kind: str, data: bytes) -> Any:
        """Deserialise a message. If it is damaged, count it for `notes` and return None.

        Args:
            topic: Where it came from.
            kind: The full name of its type.
            data: Its bytes, as `raw_messages` gives them.
        """
        types = message_types(self._ros1)
        try:
            if self._ros1:
                return types.deserialize_ros1(data, kind)
            if data[:4] == _ZSTD_MAGIC:  # Only metadata.yaml says so, and a lone file has none.
                data = zstd.ZstdDecompressor().decompress(data, MAX_MESSAGE)
            return types.deserialize_cdr(up_to_date(kind, data), kind)
        except (SerdeError, zstd.ZstdError):
            self._damaged[topic] += 1
            return None

    def _files(self) -> list[Path]:
        if not self.path.exists():
            raise self._unreadable("it does not exist")
        if not self.path.is_dir():
            return [self.path]
        metadata = self.path / "metadata.yaml"
        if not (metadata.exists() and metadata.stat().st_size):  # As a kill or a full disk leaves it.
            return sorted(file for file in self.path.iterdir() if file.suffix in (".mcap", ".db3", ".zstd"))
        try:
            names = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]["relative_file_paths"]
            return [self.path / Path(name).name for name in names]
        except (yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError) as error:
            raise self._unreadable(f"metadata.yaml does not list its files ({_cause(error)})") from error

    def _open(self, file: Path, stack: ExitStack) -> Any:
        try:
            plain = file
            if file.suffix == ".zstd":
                plain = Path(stack.enter_context(TemporaryDirectory()), file.stem)
                with zstd.open(file) as packed, plain.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            return stack.enter_context((rosbag1.Reader if self._ros1 else rosbag2.Reader)(plain))
        except Exception as error:  # A damaged file raises whatever its database or its decompressor does.
            self._failures[file.name] = _cause(error)
            return None

    def _unreadable(self, cause: str) -> InputError:
        return InputError(f"cannot read {printable(str(self.path))} as a bag: {cause}")


def _channels(reader: Any) -> list[tuple[Any, str, str]]:
    """Each connection that has messages, with its topic and type."""
    return [(c, printable(c.topic), _SAME_AS.get(c.msgtype, c.msgtype)) for c in reader.connections if c.msgcount]


def _cause(error: Exception) -> str:
    text = printable(" ".join(str(error).split()))[:300]
    return "it is cut short, as when the recorder is killed" if "end magic" in text else text
