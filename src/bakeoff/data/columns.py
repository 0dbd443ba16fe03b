"""Decides what each column holds, and turns its cells into numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bakeoff.data import dates, numbers, spelling
from bakeoff.data.table import Feature
from bakeoff.errors import BakeoffError, listing
from bakeoff.files import Json

MISSING_CODE, UNSEEN_CODE = -1, -2
_EVIDENCE_ROWS = 2000
_LARGEST = float(np.finfo(np.float32).max)


@dataclass
class Cells:
    """A column as its distinct spellings, each parsed once. Code -1 is an empty cell."""

    codes: np.ndarray
    distinct: pd.Series

    def spread(self, values: np.ndarray, empty: float = np.nan) -> np.ndarray:
        return np.asarray(np.append(values, empty)[self.codes])

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.distinct))

    def share(self, mask: np.ndarray) -> float:
        return float(self.counts[mask].sum() / max(1, self.counts.sum()))


class Columns:
    """A frame's columns, read under the conventions that the study states or the file shows."""

    def __init__(self, frame: pd.DataFrame, settings: Json, fallback: Json | None = None) -> None:
        self.frame = frame.copy(deep=False)
        self.frame.attrs = {}
        self.delimiter = frame.attrs.get("delimiter")
        self.merge = settings["merge_spellings"]
        self.missing = {spelling.fold(text) for text in settings["missing"]}
        # By column, what was read in a way that the user should know of.
        self.notes: dict[str, str] = {}
        self._settings, self._fallback = settings, fallback or {}

    @cached_property
    def conventions(self) -> Json:
        step = max(1, len(self.frame) // _EVIDENCE_ROWS)
        text = self.frame.iloc[::step].select_dtypes(exclude="number")
        samples = [cells[cells != ""].drop_duplicates() for _, cells in text.iloc[:, :300].items()]
        found = {}
        for key, evident in (
            ("decimal", numbers.evident_mark),
            ("dayfirst", dates.evident_dayfirst),
        ):
            found[key] = self._settings[key]
            if found[key] is None:
                seen = {evident(cells) for cells in samples} - {None}
                found[key] = seen.pop() if len(seen) == 1 else self._fallback.get(key)
        return found

    def cells(self, name: str, empty: frozenset[str] = spelling.MISSING) -> Cells:
        codes, uniques = pd.factorize(self.frame[name])
        distinct = pd.Series(uniques).astype("str")
        present = ~distinct.str.lower().isin(empty | self.missing).to_numpy(bool)
        renumbered = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)
        return Cells(renumbered[codes], distinct[present].reset_index(drop=True))

    def labels(self, name: str) -> tuple[Cells, list[str]]:
        """The cells, and a key for each distinct spelling."""
        cells = self.cells(name)
        return cells, spelling.label_keys(cells.distinct, self.merge)

    def measure(self, name: str, kind: str | None = None) -> tuple[str, np.ndarray] | None:
        """("number" or "date", its values), or None for words. `kind` insists on one of the two."""
        if self.frame[name].dtype.kind in "iuf" and kind != "date" and not self.missing:
            return "number", self._finite(name, self.frame[name].to_numpy(float, na_value=np.nan))
        cells = self.cells(name, spelling.MISSING_NUMBER)
        if kind != "date":
            mark = self.conventions["decimal"]
            values = numbers.parse(cells.distinct, name, mark, self.delimiter)
            if kind or cells.share(~np.isnan(values)) > 0.5:
                values = self._with_bounds(name, cells, values)
            if self._holds(name, "number", cells, ~np.isnan(values), kind):
                return "number", self._finite(name, cells.spread(values))
            self.notes.pop(name, None)
        if kind or cells.share(dates.look_like_dates(cells.distinct)) >= 0.5:
            values = dates.parse(cells.distinct, name, self.conventions["dayfirst"])
            values = np.where(np.isnan(values), dates.serials(cells.distinct), values)
            if self._holds(name, "date", cells, ~np.isnan(values), kind):
                return "date", cells.spread(values)
        return None

    def _with_bounds(self, name: str, cells: Cells, values: np.ndarray) -> np.ndarray:
        """A laboratory writes <0.5 for what lies under its limit of detection."""
        others = cells.distinct[np.isnan(values)]
        bounds = others.str.extract(r"^(?:[<>]=?|[≤≥])\s*(.+)", expand=False).dropna()
        if len(bounds):
            values = values.copy()
            mark = self.conventions["decimal"]
            values[bounds.index] = numbers.parse(bounds, name, mark, self.delimiter)
            shown = listing(others[bounds.index], 3)
            self.notes[name] = f"In column {name!r}, a bound ({shown}) counts as its number."
        return values

    def _holds(
        self, name: str, kind: str, cells: Cells, parsed: np.ndarray, insisted: str | None
    ) -> bool:
        if parsed.all():
            return bool(insisted or parsed.any())
        share = cells.share(parsed)
        if not (insisted or share >= 0.8 or (share > 0.5 and (~parsed).sum() <= 3)):
            return False
        stray = int(np.flatnonzero(~parsed)[0])
        row = self.frame.index[int(np.argmax(cells.codes == stray))]
        others = cells.distinct[~parsed].iloc[1:]
        also = f", and others have {listing(others, 8)}" * bool(len(others))
        raise BakeoffError(
            f"Column {name!r} holds {kind}s, but row {row} has {cells.distinct[stray]!r}{also}. "
            "Correct the cell, or list that word under `missing`"
            + ("." if insisted else ", or list the column under `categorical` or `drop`.")
        )

    def _finite(self, name: str, values: np.ndarray) -> np.ndarray:
        if (huge := np.abs(values) > _LARGEST).any():
            raise BakeoffError(
                f"Column {name!r} has {self.frame[name][huge].iloc[0]} in row "
                f"{self.frame.index[huge][0]}, which is infinite or too large for a model. Correct "
                "the cell, or list that spelling under `missing`."
            )
        return values

    def codes(self, name: str, levels: list[str] | None = None) -> tuple[np.ndarray, list[str]]:
        """Each cell's place among `levels`, which are by default the column's own, sorted."""
        cells, keys = self.labels(name)
        if levels is None:
            levels = sorted(set(keys))
        elif not set(keys) & set(levels):  # a few new rows can look like yes and no by chance
            keys = [spelling.label_key(text, self.merge) for text in cells.distinct]
        place = {level: at for at, level in enumerate(levels)}
        return cells.spread(
            np.array([place.get(key, UNSEEN_CODE) for key in keys], int), MISSING_CODE
        ), levels

    def subjects(self, name: str) -> np.ndarray:
        """Codes for an identifier, in which H-0042 and h 0042 are one."""
        cells, keys = self.labels(name)
        bare = pd.Series(keys, dtype="str")
        if self.merge:
            bare = bare.str.replace(r"(\D)[-_ /]+", r"\1", regex=True)
        return cells.spread(pd.factorize(bare, sort=True)[0], MISSING_CODE)

    def features(self, name: str, categorical: bool) -> list[tuple[Feature, np.ndarray]]:
        measured = None if categorical else self.measure(name)
        if measured is None:
            codes, levels = self.codes(name)
            if levels == ["0", "1"]:
                return [(Feature(name, "flag"), np.where(codes < 0, np.nan, codes))]
            return [(Feature(name, "category", levels), codes)]
        kind, values = measured
        if kind == "number":
            return [(Feature(name, kind), values)]
        return [
            (Feature(name, part), dates.part(values, part)) for part in ("date", "month", "weekday")
        ]

    def encode(self, name: str, feature: Feature) -> np.ndarray:
        """A column of new rows, read as the training table's `feature` was."""
        if feature.kind == "category":
            return self.codes(name, feature.levels)[0]
        if feature.kind == "flag":
            cells = self.cells(name)
            keys = [spelling.find_label(text, ("0", "1")) for text in cells.distinct]
            return cells.spread(np.array([np.nan if key is None else int(key) for key in keys]))
        measured = self.measure(name, "number" if feature.kind == "number" else "date")
        assert measured is not None
        return measured[1] if feature.kind == "number" else dates.part(measured[1], feature.kind)
