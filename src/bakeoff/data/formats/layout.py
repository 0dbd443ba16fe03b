"""Finds the header and the data rows in a grid, and accounts for every other row."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from bakeoff.data.formats.grid import Grid
from bakeoff.data.raw import RawTable, Request, distinct_names
from bakeoff.data.spelling import MISSING_NUMBER
from bakeoff.errors import BakeoffError, listing

HEAD_ROWS = 50
_MOST_LABEL_ROWS = 3
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
# A number, an amount or a date, in any spelling.
_FIGURE = re.compile(r"[-+(<>$€£¥ ]*[.,]?\d[\d.,:/ '-]*(e[-+]?\d+)?[%)€ ]*", re.IGNORECASE)


def under_header(grid: Grid, request: Request) -> RawTable:
    rows = np.flatnonzero(grid.filled.any(axis=1))
    if not len(rows):
        return RawTable(pd.DataFrame())
    notes = []

    def leave_out(left: np.ndarray, why: str) -> None:
        if len(left):
            notes.append(f"{name_rows(grid.lines[left])} left out as {why}.")

    at = _first_wide_row(grid, rows, request)
    leave_out(rows[:at], "a title")
    leave_out(np.flatnonzero(~grid.filled[: rows[-1]].any(axis=1)), "empty")
    names_rows = False
    if request.settings.header is False:
        header, body = [""] * grid.filled.shape[1], rows[at:]
    else:
        header, body = grid.row(rows[at]), rows[at + 1 :]
        if request.settings.header is None:
            _refuse_if_data(grid, rows[at], body)
        repeats = _copies_of(grid, rows[at], body)
        leave_out(repeats, "a repeat of the header")
        body = np.setdiff1d(body, repeats, assume_unique=True)
        if names_rows := _is_one_name_short(grid, rows[at], body):
            header = ["", *header[:-1]]
        labels = _count_label_rows(grid, body, request)
        leave_out(body[:labels], "labels under the header")
        body = body[labels:]
    end = len(body)
    while end > 1 and _is_footer(grid, body[:end]):
        end -= 1
    leave_out(body[end:], "a total or a footnote")
    body = body[:end]

    used = np.flatnonzero(grid.filled[body].any(axis=0) | np.not_equal(header, ""))
    if len(body) and header[used[-1]] == "":
        spilt = grid.filled[body, used[-1]]
        if spilt.mean() < 0.5:
            raise BakeoffError(
                f"Row {grid.lines[body[spilt][0]]} has more cells than the header. Quote the cell "
                "that holds a separator, or give the last column a name."
            )
    if len(short := body[grid.widths[body] <= used[-1]]):
        notes.append(f"{name_rows(grid.lines[short])} short of cells. The last count as empty.")
    names = distinct_names([header[column] for column in used])
    columns = {name: _cells(grid, body, int(at)) for name, at in zip(names, used, strict=True)}
    table = RawTable(pd.DataFrame(columns, pd.Index(grid.lines[body]), copy=False), notes)
    if names_rows:
        table.not_features[names[0]] = "the header has no name for it, so it names the rows"
    return table


def name_rows(lines: np.ndarray) -> str:
    if len(lines) == 1:
        return f"Row {lines[0]} was"
    return f"Rows {listing(lines.tolist(), 5)} were"


def _cells(grid: Grid, rows: np.ndarray, column: int) -> Any:
    text = pd.array(grid.column(rows, column), dtype="str")
    if grid.numbers is None:
        return text
    numbers = grid.numbers[grid.places(rows, column)]
    typed = ~np.isnan(numbers)
    if not typed.any():
        return text
    if (typed == grid.filled[rows, column]).all():
        return numbers
    return np.where(typed, numbers.astype(object), np.asarray(text, object))


def _first_wide_row(grid: Grid, rows: np.ndarray, request: Request) -> int:
    """The place in `rows` of the header, or of the first data row if there is no header."""
    counts = grid.filled[rows[:HEAD_ROWS]].sum(axis=1)
    wide = np.flatnonzero(counts > counts.max() / 2).tolist()
    if request.settings.header is False:
        return int(wide[0])
    matches = [request.count_expected(grid.row(rows[at])) for at in wide]
    if max(matches):
        best = wide[matches.index(max(matches))]
        if not _is_like(grid, rows[best], rows[best + 1 :]):  # a value can spell a column's name
            return int(best)
    return int(next(at for at in wide if counts[at] >= counts.max() - 1))


def _columns_below(grid: Grid, rows: np.ndarray) -> Iterable[list[str]]:
    sample = [grid.row(at) for at in rows[:HEAD_ROWS]]
    for cells in zip(*sample, strict=True):
        yield [cell for cell in cells if cell.lower() not in MISSING_NUMBER]


def _are_figures(cells: list[str]) -> bool:
    return bool(cells) and all(map(_FIGURE.fullmatch, cells))


def _is_like(grid: Grid, row: int, below: np.ndarray) -> bool:
    """Whether a row has figures over the columns of figures, and known words over the others."""
    has_figures = False
    for cell, cells in zip(grid.row(row), _columns_below(grid, below), strict=False):
        if cell.lower() in MISSING_NUMBER:
            continue
        if _are_figures(cells):
            if not _FIGURE.fullmatch(cell):
                return False
            has_figures = True
        elif cell not in cells and len(set(cells)) <= len(cells) / 2:
            return False
    return has_figures


def _refuse_if_data(grid: Grid, row: int, body: np.ndarray) -> None:
    names = [cell for cell in grid.row(row) if cell]
    is_numbered = any(names == [str(n + first) for n in range(len(names))] for first in (0, 1))
    if not is_numbered and _is_like(grid, row, body):
        raise BakeoffError(
            f"Row {grid.lines[row]} ({listing(names, 4)}) looks like data, not like names of "
            "columns. If the file has no header, set `header: false`; the columns are then "
            "'column 1', 'column 2' and so on. If these are names, set `header: true`."
        )


def _copies_of(grid: Grid, row: int, body: np.ndarray) -> np.ndarray:
    for column, name in enumerate(grid.row(row)):
        if len(body):
            body = body[np.asarray(pc.equal(grid.column(body, column), name))]
    return body


def _is_one_name_short(grid: Grid, row: int, body: np.ndarray) -> bool:
    """R writes no name over the row names, and no separator for one either."""
    width = grid.widths[row]
    if not len(body) or (grid.widths[body] != width + 1).any():
        return False
    if not grid.filled[body, width].any():
        return False
    if pc.count_distinct(grid.column(body, 0)).as_py() < len(body):
        raise BakeoffError(
            f"The header has {width} names, but each row has {width + 1} cells. Add the missing "
            "name, or quote the cells that hold a separator."
        )
    return True


def _count_label_rows(grid: Grid, body: np.ndarray, request: Request) -> int:
    """Surveys and instruments put questions or units under the header: words over figures."""
    below = list(_columns_below(grid, body[_MOST_LABEL_ROWS:]))
    figures = [_are_figures(cells) for cells in below]
    blank = MISSING_NUMBER | {text.lower() for text in request.settings.missing}
    count = 0
    for row in body[:_MOST_LABEL_ROWS] if any(figures) else ():
        filled = [(at, cell) for at, cell in enumerate(grid.row(row)) if cell.lower() not in blank]
        words_over_figures = sum(figures[at] for at, _ in filled)
        if any(_FIGURE.fullmatch(cell) or cell in below[at] for at, cell in filled):
            break
        if len(filled) < 2 or words_over_figures < sum(figures) / 2:
            break
        count += 1
    return count


def _is_footer(grid: Grid, body: np.ndarray) -> bool:
    """Whether the last row is a sentence, or a total that is no value of its column."""
    cells, above = grid.row(body[-1]), body[:-1]
    first, *others = np.flatnonzero(grid.filled[body[-1]]).tolist()
    if not others and len(cells) > 2 and first == 0 and cells[0].count(" ") >= 2:
        return bool(grid.filled[above, 1:].any(axis=1).mean() > 0.5)
    if not _TOTAL.fullmatch(cells[first]) or not all(re.search(r"\d", cells[at]) for at in others):
        return False
    return not pc.any(pc.equal(grid.column(above, first), cells[first])).as_py()
