"""A data set's own rows, for the parts of a report that describe them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from bakeoff.data.columns import Columns
from bakeoff.data.preparing import read_download, read_test_download
from bakeoff.data.raw import RawTable
from bakeoff.data.spelling import find_column, tidy
from bakeoff.data.summary import Origin
from bakeoff.data.table import Table
from bakeoff.study.resolved import ResolvedDataset
from bakeoff.study.slices import DatasetFiles

_MOST_VALUES = 12


@dataclass
class Cohort:
    folder: Path
    files: DatasetFiles
    settings: ResolvedDataset
    _read: dict[str | None, RawTable] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        return Table.load(self.folder / self.files.table)

    @cached_property
    def externals(self) -> dict[str, Table]:
        return {name: Table.load(self.folder / path) for name, path in self.files.externals.items()}

    def _raw(self, test: str | None) -> RawTable:
        if test not in self._read:
            files = self.files.source if test is None else self.files.downloads[test]
            read = read_download if test is None else read_test_download
            origin = Origin.read(self.folder / files.origin)
            self._read[test] = read(self.folder / files.raw, origin, self.settings)
        return self._read[test]

    def in_order(self, column: str, levels: Iterable[str]) -> list[str]:
        """In the order of their codes, if the file labels its values."""
        declared = list(self.table.schema.aliases.get(column, {}).values())
        return sorted(levels, key=lambda level: [*declared, level].index(level))

    def labels(self, column: str, test: str | None, *, is_name: bool) -> pd.Series | None:
        """By row number, each value as text, in the source or in a test table that has the column.

        An amount with many values is cut in thirds.
        """
        raw = self._raw(test)
        if not (name := find_column(column, raw.cells.columns)):
            return None
        columns = Columns(raw, self.settings)
        cells, index = columns.cells(name), raw.cells.index
        if len(cells.distinct) > _MOST_VALUES and not is_name:
            measured = columns.measure(name)
            if measured and measured.feature.kind == "number":
                values = pd.Series(measured.values, index)
                bands = values.groupby(pd.qcut(values, 3, duplicates="drop"), observed=True)
                spans = bands.transform("min").map("{:g} to ".format) + bands.transform("max").map(
                    "{:g}".format
                )
                return spans.where(values.notna(), "empty").loc[values.sort_values().index]
        levels = columns.levels(name, cells)
        names = pd.Series(levels.names).map(tidy).take(levels.codes).to_numpy(object)
        return pd.Series(cells.spread(names, "empty"), index).sort_values(
            key=lambda texts: texts.str.zfill(12).where(texts.str.isdecimal(), texts), kind="stable"
        )
