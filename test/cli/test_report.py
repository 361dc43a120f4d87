import stat
from html.parser import HTMLParser

import pytest

from obedience_ros.cli import main
from obedience_ros.teleop.messages import SurroundingsMessage

pytest.importorskip("rosbags")
from recording_rig import Rig

from benchmarks.records import write_records


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.text += data


def test_the_page_stands_alone_has_every_incident_and_keeps_a_name_as_text(tmp_path):
    name = '<script src="x">$style</script>'
    write_records(tmp_path / "records", 4, 2, name)
    assert main(["report", str(tmp_path / "records"), "-o", str(tmp_path / "page.html")]) == 0
    page = Page(tmp_path / "page.html")
    assert "script" not in page.tags and not page.attributes & {"src", "href"}
    assert page.tags.count("article") == page.tags.count("polygon") == 8
    for words in (name, "1 March 2026 to 4 March 2026", "8 near misses", "2 stops", "for a person", "first half"):
        assert words in page.text
    assert stat.S_IMODE((tmp_path / "page.html").stat().st_mode) == 0o600


def test_one_operator_is_chosen_and_damaged_files_are_named(tmp_path, capsys):
    words = ["report", str(tmp_path), "-o", str(tmp_path / "page.html")]
    assert main(words) == 1 and "record:=true" in capsys.readouterr().err
    for name in ("one", "Other"):
        write_records(tmp_path, 2, 1, name)
    assert main(words) == 1 and "--operator" in capsys.readouterr().err
    for file in (tmp_path / "one").glob("2026-03-01*"):
        file.write_bytes(file.read_bytes()[:70])
    assert main([*words, "--operator", "one"]) == 0
    page = Page(tmp_path / "page.html")
    assert page.text.count("Left out") == 2 and "1 near miss" in page.text and "Other" not in page.text


def test_a_brake_at_a_wall_gives_the_closest_approach_and_the_halt(tmp_path):
    """It brakes from 0.8 m/s at 0.8 m/s², which takes 40 cm, and ends 2 cm from the wall."""
    rig = Rig(tmp_path / "records")
    rig.drive(3, gap=0.01)  # A door frame, which is no part of the near miss.
    for tick in range(21):
        speed = 0.8 - 0.04 * tick
        rig.drive(0.05, lambda since, speed=speed: speed, gap=0.02 + speed**2 / 1.6)
    rig.drive(6, lambda since: 0.0, gap=0.02)
    page = rig.report().replace("&nbsp;", " ")
    for words in ("Closest approach: 2 cm", "moving at 0.8 m/s", "came to rest 0.6 s later"):
        assert words in page  # It is a near miss from 0.48 m/s on.
    assert rig.incidents()[0]["speeds"][-1] == pytest.approx([5, 0.8, 0], abs=0.1)


def test_the_halt_is_shown_although_the_orders_ended_in_mid_brake(tmp_path):
    rig = Rig(tmp_path / "records")
    rig.drive(2)
    rig.drive(0.5, lambda since: 0.8 - 0.8 * since, gap=0.22)
    for tick, (speed, gap) in enumerate([(0.3, 0.1), (0.1, 0.04), (0.0, 0.03), (0.0, 0.03)], 1):
        view = SurroundingsMessage(points=(), people=(), drops=(), distrusted={}, velocity=(speed, 0, 0), gap=gap)
        rig.recording.scene.see(rig.now + tick / 5, view)
    page = rig.report().replace("&nbsp;", " ")
    assert "Closest approach: 3 cm" in page and "came to rest" in page


def test_a_stop_shows_the_approach_that_prompted_it_and_not_an_earlier_one(tmp_path):
    rig = Rig(tmp_path / "records")
    rig.drive(1, gap=0.01)
    rig.drive(4, lambda since: 0.0, order=0.0, gap=0.01)  # Parked.
    for seconds, gap in ((0.5, 0.07), (1, 0.5)):
        rig.drive(seconds, gap=gap)
    rig.recording.trigger(rig.now, "stop", "service")
    assert "Closest approach: 7 cm" in rig.report().replace("&nbsp;", " ")
    assert rig.incidents()[0]["closest"] == pytest.approx(-1.45)


def test_a_card_begins_with_its_heading_and_names_no_file_or_topic(tmp_path):
    rig = Rig(tmp_path / "records")
    rig.recording.scene.footprint = [(0.3, 0.2), (-0.3, 0.2), (-0.3, -0.2), (0.3, -0.2)]
    rig.drive(2)
    rig.recording.trigger(rig.now, "stop", "e-stop /e_stop")
    rig.report()
    page = Page(tmp_path / "page.html")
    assert page.tags[page.tags.index("article") + 1] == "h3" and "an emergency stop was pressed" in page.text
    assert ".mcap" not in page.text and "/e_stop" not in page.text
