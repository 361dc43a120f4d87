"""What the long commands show: progress while they work, and a picture when they are done."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

plain_console = partial(Console, markup=False, highlight=False, emoji=False)
"""Prints text as it is, since the name of a file or an operator may look like markup."""


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share done. It moves a bar on a terminal, and elsewhere logs each quarter."""
    terminal = plain_console(stderr=True)
    quarters = 0

    def log(share: float) -> None:
        nonlocal quarters
        if int(4 * share) > quarters:
            quarters = int(4 * share)
            terminal.print(f"{title}: {share:.0%}", soft_wrap=True)

    if terminal.is_terminal:
        with Progress(console=terminal, transient=True) as bar:
            task = bar.add_task(title, total=1)
            yield lambda share: bar.update(task, completed=share)
    else:
        yield log


def remark(arguments: Namespace, text: str) -> None:
    """Print a line beside the result. With `--json` it goes to standard error, so that the output stays JSON."""
    print(text, file=sys.stderr if arguments.json else sys.stdout)


def default_picture(name: str) -> Path:
    """The path in `out/` of a file that the user gave no path for. The folder is made if need be."""
    Path("out").mkdir(exist_ok=True)
    return Path("out", name)
