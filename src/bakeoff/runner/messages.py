"""Brings the message of a submitted job that stopped back to the terminal that submitted it."""

import os
import shutil
from pathlib import Path

from bakeoff.files import digest, write_text

_FOLDER = "BAKEOFF_MESSAGES"


def collect_in(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.environ[_FOLDER] = str(folder.absolute())


def leave(job: Path, message: str) -> None:
    """An empty message withdraws that of the job's last try."""
    if folder := os.environ.get(_FOLDER):
        path = Path(folder, f"{digest(str(job))}.txt")
        if message:
            write_text(path, message)
        else:
            path.unlink(missing_ok=True)


def collected() -> list[str]:
    folder = os.environ.get(_FOLDER)
    paths = Path(folder).glob("*.txt") if folder else []
    return sorted({path.read_text(encoding="utf-8") for path in paths})
