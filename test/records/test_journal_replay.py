import numpy as np
import pytest
from scan_shapes import wall

from obedience_ros.bringup.parameter_files import Robot
from obedience_ros.control.orders import InputSettings, OrderCache
from obedience_ros.control.outcome import answer
from obedience_ros.errors import InputError
from obedience_ros.records.journal import Journal
from obedience_ros.teleop.base.kinematics import STILL, Motion

pytest.importorskip("rosbags")
from benchmarks.bags import EPOCH, recording
from obedience_ros.records.replay.orders import make_assistant
from obedience_ros.records.replay.playback import replay

TOPICS = {name: f"/{name}" for name in ("scan", "odom", "cmd_vel_teleop")}


def record(folder, edit=lambda tick, page: page):
    """A shaky hand. The bag has the last ten of its 22 s, and unstamped scans that the assistant never took."""
    assistant, rng = make_assistant(Robot.of({"radius": 0.2, "steering": "always"}), None), np.random.default_rng(0)
    journal = Journal(assistant, inputs := OrderCache(STILL, InputSettings()), TOPICS)
    with recording(folder / "lost") as lost, recording(folder / "kept") as kept:
        for tick in range(440):
            bag, time = lost if tick < 240 else kept, tick / 20
            bag.scan(time, wall(0.21 if tick % 3 == 0 else 0.35 + tick % 40 / 20, count=90))
            if tick % 3:
                arrival = (1000 + time, "scan", bag.last, EPOCH / 1e9 + time)
                assistant.receive(*arrival)
                journal.take(*arrival)
            journal.decide(answer(assistant, inputs.order(1000.01 + time, Motion(*rng.normal((0.35, 0), (0.05, 0.4))))))
            assistant.reflect()
            if tick % 2 and (page := edit(tick, journal.turn_page(time, "simulated"))):
                bag.text(time + 0.02, "/assistant/journal", page)
    return folder / "kept"


def test_a_drive_that_began_long_before_the_recording_is_reproduced_but_not_by_another_robot(tmp_path):
    same = replay(bag := record(tmp_path))
    assert same.matches >= 0.99 and same.tally.obeyed < 0.5 and not same.notes
    assert replay(bag, {"margin": 0.5}).matches < 0.8
    assert replay(bag, {"footprint": [1, 1, -1, 1, -1, -1, 1, -1]}).matches < 0.9


def test_a_lost_page_is_noted(tmp_path):
    result = replay(record(tmp_path, lambda tick, page: tick != 351 and page))
    assert result.notes == ["The recording lacks 1 messages of /assistant/journal."]


def test_a_damaged_page_gets_one_line(tmp_path):
    with pytest.raises(InputError, match="is damaged"):
        replay(record(tmp_path, lambda tick, page: page.replace("[[", "[[[", tick == 351)))
