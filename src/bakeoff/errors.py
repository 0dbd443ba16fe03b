"""Errors that are the user's to mend. They are shown as a message, never as a traceback."""

import sysconfig
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from bakeoff.locations import PACKAGE, WORKFLOW


class BakeoffError(Exception):
    """Names the cause and the remedy."""


class ReadingError(BakeoffError):
    """Cells that can be read once the data set's `key` is set."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key = key

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (str(self), self.key)


class ModelError(Exception):
    """The model gave no result on this split. The run goes on without it."""


def describe_error(error: BaseException) -> str:
    """With the last line of the user's own code that it passed through, if there is one."""
    ours = (str(PACKAGE), str(WORKFLOW / "scripts"), sysconfig.get_path("stdlib"))
    own = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_absolute()
        and not frame.filename.startswith(ours)
        and "site-packages" not in frame.filename
    ]
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}{''.join(own[-1:])}"


def listing(items: Iterable[object], most: int = 12) -> str:
    shown = [repr(item) for item in items]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def nearest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the closest valid word, or the choices if none is close."""
    choices = {choice.casefold(): choice for choice in valid}
    close = get_close_matches(word.casefold(), choices, n=1, cutoff=0.55)
    if close:
        return f"Did you mean {choices[close[0]]!r}?"
    return f"The choices are {listing(choices.values(), 30)}."
