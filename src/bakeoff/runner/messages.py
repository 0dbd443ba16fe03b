"""Brings the message of a job that stopped back to the run, wherever the job's own output went."""

import os
import shutil
from pathlib import Path

from bakeoff.files import digest
from bakeoff.records import Record

_FOLDER = "BAKEOFF_MESSAGES"


class Message(Record):
    text: str
    # More memory or time would not change it.
    is_final: bool = True


def collect_in(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.environ[_FOLDER] = str(folder.absolute())


def _path(job: Path) -> Path | None:
    folder = os.environ.get(_FOLDER)
    return Path(folder, f"{digest(str(job))}.json") if folder else None


def leave(job: Path, message: Message) -> None:
    if path := _path(job):
        message.write(path)


def withdraw(job: Path) -> None:
    """That of the job's last try."""
    if path := _path(job):
        path.unlink(missing_ok=True)


def collected() -> list[Message]:
    folder = os.environ.get(_FOLDER)
    return [Message.read(path) for path in Path(folder).glob("[!.]*.json")] if folder else []


def summary() -> str:
    """Several jobs may stop for one reason, which is given once."""
    return "\n".join(sorted({message.text for message in collected()}))
