"""Decides what each column holds, and gives its cells that type."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data import dates, durations, numbers, spelling
from bakeoff.data.cells import Cells
from bakeoff.data.feature import Feature
from bakeoff.data.matrix import is_open_ended
from bakeoff.data.raw import RawTable
from bakeoff.errors import BakeoffError, ReadingError, listing
from bakeoff.study.schema import Reading

_EVIDENCE_ROWS, _EVIDENCE_COLUMNS = 2000, 300
_LARGEST = float(np.finfo(np.float32).max)
_FEW_VALUES, _MOST_UNITS = 20, 4


@dataclass
class Column:
    feature: Feature
    values: Any  # an array of the type that the feature's kind says


class Columns:
    """A table's columns, read under the conventions that the study states or the file shows."""

    def __init__(self, raw: RawTable, settings: Reading) -> None:
        self.raw, self.settings = raw, settings
        # By column, what was read in a way that the user should know of.
        self.notes: dict[str, list[str]] = defaultdict(list)

    def cells(self, name: str, empty: frozenset[str] = spelling.MISSING) -> Cells:
        return Cells.of(self.raw.cells[name], empty, self.settings.missing)

    def read(self, name: str, categorical: bool = False) -> Column:
        """The column under the type that its cells show."""
        if not categorical and _is_zero_padded(self.raw.cells[name]):
            categorical = True
            self.notes[name].append(
                f"Column {name!r} has leading zeros, so it holds codes, not amounts."
            )
        if not categorical and (measured := self.measure(name)):
            return measured
        cells = self.cells(name)
        if not categorical and _is_prose(cells):
            return self._text(name, cells)
        levels = self.levels(name, cells)
        codes = cells.spread(np.array(levels.codes, int), -1)
        if levels.is_yes_or_no:
            return Column(Feature(column=name, kind="flag"), np.where(codes < 0, np.nan, codes))
        feature = Feature(column=name, kind="category", levels=levels.names)
        return Column(feature, pd.Categorical.from_codes(codes, levels.names))

    def read_as(self, name: str, feature: Feature) -> Any:
        """A column of new rows, read as the training table's `feature` was."""
        if feature.kind == "text":
            return self._text(name, self.cells(name)).values
        if feature.kind not in ("category", "flag"):
            measured = self.measure(name, feature)
            assert measured is not None
            return measured.values
        known = feature.levels or ["0", "1"]
        cells = self.cells(name, spelling.MISSING - {level.lower() for level in known})
        places = spelling.place_labels(cells.distinct, known, self.settings.merge_spellings)
        unseen = [text for text, at in zip(cells.distinct, places, strict=True) if at is None]
        if unseen:
            count = cells.counts[[at is None for at in places]].sum()
            fate = "empty" if feature.kind == "flag" else "a rare value or none"
            self.notes[name].append(
                f"Column {name!r} has {listing(unseen)} in {count:,} of {len(cells.codes):,} rows. "
                f"Such a value is unseen in training, so it counts as {fate}."
            )
        if feature.kind == "flag":
            return cells.spread(np.array(places, float))
        further = iter(range(len(known), len(known) + len(unseen)))
        codes = np.array([next(further) if at is None else at for at in places], int)
        return pd.Categorical.from_codes(cells.spread(codes, -1), [*known, *unseen])

    def levels(self, name: str, cells: Cells) -> spelling.Levels:
        levels = spelling.levels_of(
            cells.distinct.tolist(), cells.counts.tolist(), self.settings.merge_spellings
        )
        if levels.merged:
            shown = "; ".join(listing(each, 5) for each in levels.merged[:5])
            more = f"; and {len(levels.merged) - 5} more" if len(levels.merged) > 5 else ""
            self.notes[name].append(
                f"In column {name!r}, spellings were merged into the first of: {shown}{more}."
            )
        if levels.kept_apart:
            self.notes[name].append(
                f"In column {name!r}, {listing(levels.kept_apart[0])} count as different values, "
                "since neither is rare. If they are one, set `merge_spellings: true`."
            )
        return levels

    def subjects(self, name: str) -> np.ndarray:
        """Codes for an identifier. A blank is -1."""
        return np.asarray(pd.factorize(self.subject_names(name), sort=True)[0])

    def subject_names(self, name: str) -> pd.Series:
        """An identifier's values, spelt so that H-0042 and h 0042 are one."""
        cells = self.cells(name)
        keys = cells.distinct
        if self.settings.merge_spellings is not False:
            keys = keys.map(spelling.loose).astype("str")
            keys = keys.str.replace(r"(\D)[-_ /]+", r"\1", regex=True)
        return pd.Series(cells.spread(keys.to_numpy(object), None), self.raw.cells.index, "str")

    def measure(self, name: str, like: Feature | None = None) -> Column | None:
        """The column as numbers, dates or durations, or None for words. `like` insists on one."""
        given, kind = self.raw.cells[name], like.kind if like else None
        if given.dtype.kind == "M" and kind in (None, "date"):
            return _dated(name, dates.Dates(given.to_numpy(dates.UNIT), None, None))
        if given.dtype.kind == "m" and kind in (None, "duration"):
            return Column(Feature(column=name, kind="duration"), given.to_numpy("timedelta64[us]"))
        if kind in (None, "number") and (values := self._plain_numbers(name)) is not None:
            return Column(Feature(column=name, kind="number"), self._finite(name, values))
        cells = self.cells(name, spelling.MISSING_NUMBER)
        if not like and cells.share(cells.distinct.str.contains(r"\d").to_numpy(bool)) <= 0.5:
            return None
        readers = {"date": self._dates, "duration": self._durations, "number": self._numbers}
        for own, reader in readers.items():
            if kind in (None, own) and (column := reader(name, cells, like)):
                return column
        return None

    def _plain_numbers(self, name: str) -> np.ndarray | None:
        """The quick way, for the columns of most large tables."""
        given = self.raw.cells[name]
        if self.settings.missing or given.dtype == object or given.dtype.kind in "Mm":
            return None
        if given.dtype.kind in "iuf":
            values = given.to_numpy(float, na_value=np.nan)
        elif (values := numbers.plain(given)) is None or (
            self._may_group_with_points and given.str.contains(".", regex=False).any()
        ):
            return None
        return None if np.isnan(values).all() else values

    @property
    def _may_group_with_points(self) -> bool:
        return self._decimal == "," or (self._decimal is None and self.raw.separator == ";")

    @cached_property
    def _evidence(self) -> list[pd.Series]:
        """Spellings from each column that has any but plain whole numbers."""
        step = max(1, len(self.raw.cells) // _EVIDENCE_ROWS)
        sample = self.raw.cells.iloc[::step, :_EVIDENCE_COLUMNS].select_dtypes(["str", object])
        cells = (Cells.of(column, spelling.MISSING_NUMBER, []) for _, column in sample.items())
        return [each.distinct[np.isnan(each.numbers)] for each in cells]

    @cached_property
    def _decimal(self) -> str | None:
        seen = {numbers.evident_mark(cells) for cells in self._evidence} - {None}
        return self.settings.decimal or (seen.pop() if len(seen) == 1 else None)

    @cached_property
    def _dayfirst(self) -> bool | None:
        if self.settings.dayfirst is not None:
            return self.settings.dayfirst
        seen = {dates.evident_dayfirst(cells) for cells in self._evidence} - {None}
        return seen.pop() if len(seen) == 1 else None

    def _dates(self, name: str, cells: Cells, like: Feature | None) -> Column | None:
        if not like and cells.share(dates.look_like_dates(cells.distinct)) < 0.5:
            return None
        dayfirst = like.dayfirst if like and self._dayfirst is None else self._dayfirst
        first_year = self.settings.first_year or (like.first_year if like else None)
        found = dates.parse(cells.distinct, name, dayfirst, first_year)
        if not self._holds(name, "dates", cells, ~np.isnat(found.values), like):
            return None
        if found.first_year and not first_year:
            years = pd.DatetimeIndex(found.values).year
            self.notes[name].append(
                f"In column {name!r}, years of two digits were read as {years.min()} to "
                f"{years.max()}. `first_year` changes that."
            )
        found.values = cells.spread(found.values, np.datetime64("NaT", "us"))
        return _dated(name, found)

    def _durations(self, name: str, cells: Cells, like: Feature | None) -> Column | None:
        hours = durations.parse(cells.distinct)
        if not like and not durations.are_plain(cells.distinct):
            return None
        if not self._holds(name, "times or durations", cells, ~np.isnan(hours), like):
            return None
        values = pd.to_timedelta(np.round(cells.spread(hours) * 3.6e9), unit="us")
        return Column(Feature(column=name, kind="duration"), values.to_numpy("timedelta64[us]"))

    def _numbers(self, name: str, cells: Cells, like: Feature | None) -> Column | None:
        written = np.isnan(cells.numbers)
        text, units = numbers.split_units(cells.distinct[written])
        counts = pd.Series(cells.counts[written], units.index).groupby(units).sum()
        kinds = {numbers.unit_key(unit): unit for unit in counts.sort_values().index}
        if like and like.unit:
            kinds[numbers.unit_key(like.unit)] = like.unit
        if len(kinds) > 1:
            self._refuse_mixed_units(name, cells, list(kinds.values()), like)
            return None
        if kinds and not like and counts.sum() <= cells.counts.sum() / 2:
            # In a few cells only, a word after the number may change its meaning, as in 12k.
            text = text.where(units.isna() | ~units.str.contains(r"\w", na=False), cells.distinct)
        bounds = text.str.extract(r"^(?:[<>]=?|[≤≥])\s*(.+)", expand=False).dropna()
        if not like and cells.share(cells.distinct.index.isin(bounds.index)) >= 0.5:
            return None  # bands, such as <=50K and >50K
        text = text.where(~text.index.isin(bounds.index), bounds)
        mark = numbers.evident_mark(text) or self._decimal or (like.decimal if like else None)
        values = cells.numbers.copy()
        values[written] = numbers.parse(text, name, mark, self.raw.separator)
        if not self._holds(name, "numbers", cells, ~np.isnan(values), like):
            return None
        if len(bounds):
            shown = listing(cells.distinct[bounds.index], 3)
            self.notes[name].append(f"In column {name!r}, a bound ({shown}) counts as its number.")
        unit = next(iter(kinds.values()), None)
        feature = Feature(column=name, kind="number", unit=unit, decimal=mark)
        return Column(feature, self._finite(name, cells.spread(values)))

    def _refuse_mixed_units(
        self, name: str, cells: Cells, units: list[str], like: Feature | None
    ) -> None:
        """Few values, or many endings, are categories: 1st and 2nd, or seats 12A to 30F."""
        has_unit = numbers.split_units(cells.distinct)[1].notna().to_numpy(bool)
        are_amounts = len(cells.distinct) > _FEW_VALUES and cells.share(has_unit) > 0.8
        are_letters = all(len(unit) == 1 and unit.isalpha() for unit in units)
        are_ordinals = {unit.lower() for unit in units} <= {"st", "nd", "rd", "th"}
        if like or (are_amounts and len(units) <= _MOST_UNITS and not are_letters | are_ordinals):
            raise BakeoffError(
                f"Column {name!r} mixes the units {listing(units)}"
                f"{', counting that of the training table' if like else ''}. Convert it to one"
                f"{'.' if like else ', or list it under `categorical` or `drop`.'}"
            )

    def _holds(
        self, name: str, what: str, cells: Cells, parsed: np.ndarray, like: Feature | None
    ) -> bool:
        if parsed.all():
            return bool(like or parsed.any())
        share = cells.share(parsed)
        if not (like or share >= 0.8 or (share > 0.5 and (~parsed).sum() <= 3)):
            return False
        stray = int(np.flatnonzero(~parsed)[0])
        row = self.raw.cells.index[int(np.argmax(cells.codes == stray))]
        others = cells.distinct[~parsed].iloc[1:]
        also = f", and others have {listing(others, 8)}" if len(others) else ""
        raise ReadingError(
            f"Column {name!r} holds {what}, but row {row} has {cells.distinct[stray]!r}{also}. "
            "Correct the cell, or list that word under `missing`"
            + ("." if like else ", or list the column under `categorical` or `drop`."),
            key="missing",
        )

    def _finite(self, name: str, values: np.ndarray) -> np.ndarray:
        if (huge := np.abs(values) > _LARGEST).any():
            given = self.raw.cells[name][huge]
            raise ReadingError(
                f"Column {name!r} has {given.iloc[0]} in row {given.index[0]}, which is infinite "
                "or too large for a model. Correct the cell, or list that spelling under "
                "`missing`.",
                key="missing",
            )
        return values

    def _text(self, name: str, cells: Cells) -> Column:
        values = cells.spread(cells.distinct.to_numpy(object), None)
        return Column(Feature(column=name, kind="text"), pd.array(values, dtype="str"))


def _dated(name: str, found: dates.Dates) -> Column:
    open_ended = is_open_ended(found.values)
    known = found.values[~np.isnat(found.values) & ~open_ended]
    feature = Feature(
        column=name,
        kind="date",
        dayfirst=found.dayfirst,
        first_year=found.first_year,
        has_time_of_day=len(np.unique(known - known.astype("datetime64[D]"))) > 1,
        has_open_ends=bool(open_ended.any()),
    )
    return Column(feature, found.values)


def _is_zero_padded(given: pd.Series) -> bool:
    """As postcodes are. Up to four digits may be a month or a time of day."""
    if given.dtype != "str" or not re.fullmatch(r"\d{5,}|", given.iloc[0]):
        return False
    filled = given[given != ""]
    return bool(filled.str.fullmatch(r"\d{5,}").all() and filled.str.startswith("0").any())


def _is_prose(cells: Cells) -> bool:
    """Whether values recur too rarely to be learnt as categories, so that their words must do."""
    n_values, n_rows = len(cells.distinct), cells.counts.sum()
    is_wordy = n_values > 50 and (cells.distinct.str.count(" ") >= 3).mean() > 0.5
    return bool(n_values >= _FEW_VALUES and n_values > n_rows / (20 if is_wordy else 2))
