"""A data set's own rows, for the parts of a report that describe them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from bakeoff.data.columns import Columns
from bakeoff.data.preparing import read_download
from bakeoff.data.raw import RawTable
from bakeoff.data.spelling import tidy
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

    @cached_property
    def table(self) -> Table:
        return Table.load(self.folder / self.files.table)

    @cached_property
    def externals(self) -> dict[str, Table]:
        return {name: Table.load(self.folder / path) for name, path in self.files.externals.items()}

    @cached_property
    def _raw(self) -> RawTable:
        origin = Origin.read(self.folder / self.files.origin)
        return read_download(self.folder / self.files.raw, origin, self.settings)

    def in_order(self, column: str, levels: Iterable[str]) -> list[str]:
        """In the order of their codes, if the file labels its values."""
        declared = list(self.table.schema.aliases.get(column, {}).values())
        return sorted(levels, key=lambda level: [*declared, level].index(level))

    def labels(self, column: str, *, is_name: bool = False) -> pd.Series:
        """By row number, each row's value as text. An amount with many values is cut in thirds."""
        name, columns = self._raw.require("subgroups", column), Columns(self._raw, self.settings)
        cells, index = columns.cells(name), self._raw.cells.index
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
