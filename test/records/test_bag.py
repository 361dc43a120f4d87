import shutil

import pytest
import yaml

from obedience_ros.errors import InputError

pytest.importorskip("rosbags")
from benchmarks.bags import recording
from obedience_ros.records.bag import Bag

TWIST = "geometry_msgs/msg/Twist"


def write(path, storage, start=0, topic="/cmd_vel", compression="none"):
    with recording(path, storage, compression) as bag:
        for tick in range(start, start + 500):
            bag.order(tick / 10, tick, topic=topic)
    return next(file for file in path.iterdir() if file.name != "metadata.yaml")


def read(path):
    with Bag(path) as bag:
        return [order.linear.x for _, _, order in bag.messages(bag.topics(TWIST), TWIST)], bag.notes


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("metadata", [True, False])
def test_the_whole_parts_of_a_split_bag_are_read_and_the_cut_one_is_named(tmp_path, storage, metadata):
    parts = [write(tmp_path / f"drive_{number}", storage, 500 * index) for index, number in enumerate((9, 10, 11))]
    folder = parts[0].parent
    for part in parts[1:]:
        shutil.move(part, folder)
    content = yaml.safe_load((folder / "metadata.yaml").read_text())
    content["rosbag2_bagfile_information"]["relative_file_paths"] = [part.name for part in parts]
    (folder / "metadata.yaml").write_text(yaml.dump(content))
    if not metadata:
        (folder / "metadata.yaml").unlink()
    last = folder / parts[2].name
    last.write_bytes(last.read_bytes()[: last.stat().st_size // 2])
    orders, (note,) = read(folder)
    assert orders == list(range(1000)) and "drive_11" in note
    with pytest.raises(InputError, match=r"drive_11.*(cut short|malformed)"):
        read(last)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("compression", ["file", "message"])
def test_a_compressed_file_is_read_with_or_without_its_folder(tmp_path, storage, compression):
    lone = shutil.copy(write(tmp_path / "drive", storage, compression=compression), tmp_path)
    assert read(tmp_path / "drive") == read(tmp_path / lone) == (list(range(500)), [])


def test_escape_codes_in_a_topic_are_spelt_out(tmp_path):
    with Bag(write(tmp_path / "drive", "mcap", topic="/cmd\x1b[2J\x9b\n")) as bag:
        assert bag.topics(TWIST) == [r"/cmd\x1b[2J\x9b\n"]


def test_a_range_is_read_as_humble_wrote_it_and_as_later_releases_do(tmp_path):
    with recording(tmp_path / "drive") as bag:
        bag.range(0, 1.5, "/sonar")
    with Bag(tmp_path / "drive") as bag:
        ((_, *channel, data),) = bag.raw_messages(["/sonar"], "sensor_msgs/msg/Range")
        assert bag.decode(*channel, data).range == bag.decode(*channel, data[:-4]).range == 1.5
