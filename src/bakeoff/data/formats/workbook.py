"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from bakeoff.data import limits
from bakeoff.data.formats.grid import Grid
from bakeoff.data.formats.layout import HEAD_ROWS, under_header
from bakeoff.data.raw import RawTable, Request
from bakeoff.errors import BakeoffError, listing, nearest

_XML = (".xlsx", ".xlsm")
_WITH_MERGES = (*_XML, ".xls")  # calamine does not read those of the others
ENDINGS = (*_WITH_MERGES, ".xlsb", ".ods")
# A formula's cell: its attributes, and its stored value if it has one.
_FORMULA = re.compile(rb"<c ([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?")


def read(ending: str, content: bytes, request: Request) -> RawTable:
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.refuse_oversize(sum(info.file_size for info in archive.infolist()))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    name = _choose_sheet(book, request)
    if ending in _XML:
        _refuse_uncalculated(content, name, request)
    sheet = book.get_sheet_by_name(name, load_merged_cells=ending in _WITH_MERGES)
    limits.refuse_oversize(0, sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False)
    if ending in _WITH_MERGES:
        _fill_down(rows, sheet.merged_cell_ranges)
    grid = Grid.of([_as_text(cell) for cell in row] for row in rows)
    numbers = [cell if type(cell) in (int, float) else np.nan for row in rows for cell in row]
    grid.numbers = np.array([*numbers, np.nan], float)
    return under_header(grid, request)


def _as_text(cell: Any) -> str:
    """Dates and times get a spelling that can be read in one way only."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        return str(pd.Timedelta(cell))
    return str(cell)


def _choose_sheet(book: CalamineWorkbook, request: Request) -> str:
    names, stated = book.sheet_names, request.settings.sheet
    if stated is not None and stated not in names:
        raise BakeoffError(f"sheet: the workbook has no {stated!r}. {nearest(stated, names)}")
    if stated is not None or len(names) == 1:
        return stated or names[0]

    def count_expected(name: str) -> int:
        head = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=HEAD_ROWS)
        return request.count_expected([_as_text(cell) for row in head for cell in row])

    found = {name: count_expected(name) for name in names}
    best = [name for name in names if found[name] == max(found.values())]
    if len(best) > 1 and found[best[0]]:
        raise BakeoffError(f"The sheets {listing(best)} all fit. Name one as `sheet`.")
    return best[0]


def _fill_down(rows: list[list[Any]], merges: list[Any]) -> None:
    """A cell merged down a column holds for each of its rows, but is stored in the first alone."""
    for (top, left), (bottom, right) in merges:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top : bottom + 1]:
                row[left] = rows[top][left]


def _refuse_uncalculated(content: bytes, sheet: str, request: Request) -> None:
    """Programs that write formulas store no value for them, or 0. Calamine cannot tell."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = archive.read("xl/workbook.xml")
        entry = next(
            e
            for e in ElementTree.fromstring(book).iterfind(".//{*}sheet")
            if e.get("name") == sheet
        )
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(e.attrib["Target"] for e in links if e.get("Id") == link)
        formulas = _FORMULA.findall(archive.read(str(PurePosixPath("/xl", target))[1:]))
    empty = [cell for cell, value in formulas if not value and b't="str"' not in cell]
    if b'fullCalcOnLoad="1"' in book and all(value == b"0" for _, value in formulas):
        empty = [cell for cell, _ in formulas]
    if empty:
        place = re.search(rb'r="(\w+)"', empty[0])
        raise BakeoffError(
            f"{request.file_name} has formulas with no stored value"
            f"{f', such as in cell {place[1].decode()}' if place else ''}. Open the workbook in "
            "a spreadsheet program and save it, so that they are calculated."
        )
