"""The recorder's rules and files, fed with a made-up drive on a clock of its own."""

import os
from datetime import date

from benchmarks.records import SCAN, SNAPSHOT, heard
from obedience_ros.cli import main
from obedience_ros.records.archive import Archive
from obedience_ros.records.bag import Bag
from obedience_ros.records.days import read_day
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.incident import RawMessage, read_description
from obedience_ros.records.recording import RecorderSettings, Recording
from obedience_ros.schema import plain


class Rig:
    def __init__(self, folder, max_bytes=1e9, **settings):
        self.folder, self.archive, self.ticks = folder, Archive(RecordFolder(folder), max_bytes), 0
        self.recording = Recording(RecorderSettings(**settings), self.archive)
        self.recording.snapshot(0, SNAPSHOT)

    @property
    def now(self):
        return self.ticks / 20

    def drive(self, seconds, speed=lambda since: 0.8, **changes):
        for tick in range(round(seconds * 20)):
            self.ticks += 1
            self.recording.keep(self.now, RawMessage(self.ticks * 5 * 10**7, "/scan", SCAN, os.urandom(1000)))
            self.recording.decision(self.now, heard(self.now, speed(tick / 20), **changes))
            self.recording.tick(self.now)

    def save(self, kind="request"):
        path = self.recording.trigger(self.now, kind).result()
        self.recording.flush(self.now)
        self.archive.forget("nobody")
        return path

    def incidents(self):
        self.archive.forget("nobody")  # Waits for the writes.
        found = []
        for file in sorted(self.folder.glob("*/*.mcap")):
            with Bag(file) as bag:
                found.append(plain(read_description(bag)) | {"seconds": bag.seconds})
        return found

    def day(self):
        self.recording.flush(self.now)
        self.archive.forget("nobody")
        return read_day(self.folder / "simulated" / f"{date.today()}.json")[1]

    def report(self):
        self.day()
        page = self.folder.with_name("page.html")
        assert main(["report", str(self.folder), "-o", str(page)]) == 0
        return page.read_text()
