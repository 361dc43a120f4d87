"""`obedience report`: one page about an operator's driving."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from obedience_ros.cli.output import default_picture
from obedience_ros.errors import InputError
from obedience_ros.records.folder import RecordFolder
from obedience_ros.records.report.history import read_history
from obedience_ros.records.report.page import render


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="the recorder's folder, if not the usual one")
    parser.add_argument("--operator", metavar="NAME", help="whose records, if the folder has several people's")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the page (default: out/report.html)")


def run(arguments: Namespace) -> None:
    if arguments.output and arguments.output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--output must end in .html, unlike {arguments.output}")
    history = read_history(RecordFolder(arguments.folder).path, arguments.operator)
    page, output = render(history), (arguments.output or default_picture("report.html")).expanduser()
    with output.open("w", encoding="utf-8", errors="replace") as file:
        os.fchmod(file.fileno(), 0o600)  # The page is as personal as the records.
        file.write(page)
    for note in history.notes:
        print(f"Left out: {note}", file=sys.stderr)
    print(output)
