"""Text with a separator between its cells."""

import csv
import io
import re
from dataclasses import replace
from pathlib import PurePosixPath

import clevercsv
import numpy as np
import pyarrow.compute as pc

from bakeoff.data import limits
from bakeoff.data.formats.decoding import decode, unknown_format
from bakeoff.data.formats.grid import Grid
from bakeoff.data.formats.layout import HEAD_ROWS, under_header
from bakeoff.data.raw import RawTable, Request
from bakeoff.errors import BakeoffError

# Formats that can pass for text.
_OTHER_ENDINGS = (".htm", ".html", ".pdf", ".pkl", ".rda", ".rdata", ".rds", ".sql", ".xml")


def read(content: bytes, request: Request) -> RawTable:
    if set(PurePosixPath(request.file_name.lower()).suffixes) & set(_OTHER_ENDINGS):
        raise unknown_format(request)
    decoded = decode(content, request)
    text = decoded.text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if "\0" in text:
        raise unknown_format(request)
    separator = _separator(text)
    text = _with_doubled_quotes(text, separator)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    grid = _parse(text, separator, csv.QUOTE_MINIMAL)
    notes = []
    if (line := _stray_quote(grid, text, separator)) is not None:
        grid = _parse(text, separator, csv.QUOTE_NONE)
        widths = grid.widths[grid.widths > 1]
        if widths.min() != widths.max() or _has_quoted_cells(grid):
            raise BakeoffError(
                f'A quotation mark (") on line {line} of {request.file_name} opens a cell that '
                'swallows the rows below it. Remove it, or write it twice ("") in a quoted cell.'
            )
        notes.append(f'The mark " on line {line} quotes nothing, so each such mark is text.')
    table = under_header(grid, request)
    return decoded.noted_in(replace(table, separator=separator, notes=notes + table.notes))


def _separator(text: str) -> str:
    lines = [line for line in text[: 1 << 22].split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    head = "\n".join(line[:1000] for line in lines)[:20_000]
    dialect = clevercsv.Sniffer().sniff(head, delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    if sum(separator in line for line in lines) <= len(lines) / 2 or separator not in lines[0]:
        words = csv.reader(map(str.strip, lines), delimiter=" ", skipinitialspace=True)
        header, *widths = [len(row) for row in words] or [0]
        if len(set(widths)) == 1 and header > 1 and widths[0] - header in (0, 1):
            separator = " "
    return separator


def _with_doubled_quotes(text: str, separator: str) -> str:
    """R writes a quote inside a quoted cell as \\", where other programs double it."""
    goes_on = rf'\\"[^"{re.escape(separator)}\n]'
    return text.replace('\\"', '""') if re.search(goes_on, text) else text


def _parse(text: str, separator: str, quoting: int) -> Grid:
    csv.field_size_limit(limits.MAX_BYTES)
    rows = csv.reader(
        io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""),
        delimiter=separator,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=True,
    )
    grid = Grid.of(rows)
    if rows.line_num > len(grid.widths):
        breaks = np.append(0, np.cumsum(pc.count_substring(grid.cells, "\n")))
        grid.lines = grid.lines + breaks[grid.starts]
    return grid


def _stray_quote(grid: Grid, text: str, separator: str) -> int | None:
    """The first line of a cell that runs on over lines which are each a whole row."""
    n_lines = text.count("\n") + (not text.endswith("\n"))
    spans = np.diff(grid.lines, append=n_lines + 1)
    if not len(long := np.flatnonzero(spans > 1)):
        return None
    lines = text.split("\n")
    separators = max(1, int(np.median(grid.widths[grid.widths > 0][:HEAD_ROWS])) - 1)

    def are_rows(row: int) -> list[bool]:
        own = lines[grid.lines[row] - 1 : grid.lines[row] - 1 + spans[row]]
        return [line.count(separator) == separators for line in own if line]

    whole = {row: are_rows(row) for row in long.tolist()[:1000]}
    swallowing = [row for row, each in whole.items() if np.mean(each) > 0.8]
    # Prose can have as many commas as a row by chance, but not on line after line.
    if len(swallowing) < len(whole):
        swallowing = [row for row in swallowing if len(whole[row]) > 10]
    return int(grid.lines[swallowing[0]]) if swallowing else None


def _has_quoted_cells(grid: Grid) -> bool:
    return bool(pc.any(pc.match_substring_regex(grid.trimmed, '^".*"$')).as_py())
