"""Errors that are the user's to mend. They are shown as a message, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BakeoffError(Exception):
    """Names the cause and the remedy."""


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
