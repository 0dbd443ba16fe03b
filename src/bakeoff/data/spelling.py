"""When two spellings mean the same name, label or empty cell."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal

from bakeoff.errors import BakeoffError, nearest

MISSING = frozenset(["", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "\\n", "nat"])
# Among numbers or dates these can mean nothing else; among words they may be a category.
MISSING_NUMBER = MISSING | {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "missing"}
_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "1"], "1") | dict.fromkeys(
    ["no", "n", "false", "f", "0"], "0"
)
_NUMBER = re.compile(r"[-+]?(\d+|\d*\.\d+|\d+,0+)")


def fold(text: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()


def label_key(text: str, merge: bool = True) -> str:
    """Equal for `Yes` and ` yes`, `>50K` and `>50K.`, `1` and `1.0`."""
    key = (fold(text).removesuffix(".") or text) if merge else text
    return (
        f"{Decimal(key.replace(',', '.')).normalize():f}"
        if _NUMBER.fullmatch(key) and len(key) < 25
        else key
    )


def label_keys(spellings: Iterable[str], merge: bool = True) -> list[str]:
    """Keys for a column's labels. If all mean yes or no, `Y`, `yes` and `TRUE` are one too."""
    keys = [label_key(text, merge) for text in spellings]
    return [_TRUTH[key] for key in keys] if merge and set(keys) <= _TRUTH.keys() else keys


def find_label(text: str, keys: Collection[str], merge: bool = True) -> str | None:
    key = label_key(text, merge)
    if key not in keys and set(keys) <= {"0", "1"}:
        key = _TRUTH.get(key, key)
    return key if key in keys else None


def find_column(name: str, columns: Collection[str]) -> str | None:
    if name in columns:
        return name
    alike = [column for column in columns if fold(column) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def require_column(key: str, name: str, columns: Collection[str]) -> str:
    if (found := find_column(name, columns)) is None:
        raise BakeoffError(f"{key}: the table has no column {name!r}. {nearest(name, columns)}")
    return found
