"""What the long commands show: progress while they work, and a picture when they are done."""

from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import W_OK, access
from pathlib import Path

from rich.console import Console
from rich.progress import Progress


def picture_path(text: str, suffixes: tuple[str, ...] = (".png", ".svg", ".pdf")) -> Path:
    """The `type` of an argument that names a picture. It refuses a bad path before the work begins, and not after."""
    path = Path(text).expanduser()
    if path.suffix.lower() not in suffixes:
        raise ArgumentTypeError(f"must end in {' or '.join(suffixes)}, unlike {text}")
    if path.is_dir() or not path.parent.is_dir() or not access(path if path.exists() else path.parent, W_OK):
        raise ArgumentTypeError(f"cannot write {path.absolute()}: its folder must exist and be writable")
    return path


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Give a function that takes the share done. It moves a bar on a terminal, and elsewhere logs each quarter."""
    terminal, quarters = Console(stderr=True, markup=False, highlight=False), 0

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


def default_picture(name: str) -> Path:
    """The path in `out/` of a file that the user gave no path for. The folder is made if need be."""
    (folder := Path("out")).mkdir(exist_ok=True)
    return folder / name
