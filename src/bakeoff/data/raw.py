"""A file's cells under their header, before anything decides what they mean."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from bakeoff.data.spelling import find_column, fold
from bakeoff.errors import BakeoffError, nearest
from bakeoff.study.schema import Reading


@dataclass(frozen=True)
class Request:
    """What a reader is asked for."""

    file_name: str
    settings: Reading
    # Names of columns that help to find the header and the sheet.
    expected: frozenset[str]

    def count_expected(self, cells: list[str]) -> int:
        return len({fold(name) for name in self.expected} & set(map(fold, cells)))


@dataclass
class RawTable:
    """`cells` is indexed by row number in the file.

    A column is trimmed text, or has the type that its format gave it: numbers, dates or
    durations. Where a format types only some cells as numbers, it holds floats and text.
    """

    cells: pd.DataFrame
    # What was left out or decided while reading, for the user.
    notes: list[str] = field(default_factory=list)
    # Columns that the format declares to be categories.
    categorical: set[str] = field(default_factory=set)
    # Columns that the file or its source declares to be no features, with the reason.
    not_features: dict[str, str] = field(default_factory=dict)
    # By column, the other way in which a labelled value may be written, and how it is here.
    aliases: dict[str, dict[str, str]] = field(default_factory=dict)
    # By column, what the file says that it holds.
    descriptions: dict[str, str] = field(default_factory=dict)
    separator: str | None = None
    # Set if the file is not Unicode and its encoding was detected.
    detected_encoding: str | None = None

    def require(self, key: str, name: str) -> str:
        """The column that a study's `key` names."""
        if (found := find_column(name, self.cells.columns)) is not None:
            return found
        advice = nearest(name, self.cells.columns)
        if self.detected_encoding:
            advice += (
                f" The file was read as {self.detected_encoding}. If those names look garbled, "
                "set `encoding`, for example to cp1251 or cp1250."
            )
        raise BakeoffError(f"{key}: the table has no column {name!r}. {advice}")


def distinct_names(names: list[str]) -> list[str]:
    """A repeated header becomes `name.1`, as in pandas; an empty one `column 3`."""
    taken: Counter[str] = Counter()
    result = []
    for at, given in enumerate(names, start=1):
        name = base = " ".join(given.split()) or f"column {at}"
        while taken[name]:
            name = f"{base}.{taken[base]}"
            taken[base] += 1
        taken[name] += 1
        result.append(name)
    return result
