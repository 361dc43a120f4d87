import stat
from html.parser import HTMLParser

import pytest

from obedience_ros.cli import main

pytest.importorskip("rosbags")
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
    assert page.text.count("Left out") == 2 and "1 near misses" in page.text and "Other" not in page.text
