"""Reads a file into a frame of trimmed cells under its header, indexed by row number in the file.

Cells stay text unless the format itself types them; `data.columns` decides what they mean.
"""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
from collections import Counter
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Any

import chardet
import clevercsv
import pandas as pd

from bakeoff.data.spelling import fold
from bakeoff.errors import BakeoffError, listing, nearest

MAX_BYTES = 1 << 30
MAX_CELLS = 100_000_000
MAX_COLUMNS = 50_000
_HEAD_ROWS = 50
_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_WITH_MERGES = (".xlsx", ".xlsm", ".xls")  # calamine does not read those of the others
_WORKBOOKS = (*_WITH_MERGES, ".xlsb", ".ods")
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)


def refuse_oversize(n_bytes: int = 0, n_rows: int = 0, n_columns: int = 0) -> None:
    if n_bytes > MAX_BYTES or n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        raise BakeoffError(
            f"The table is past the limits of {MAX_BYTES >> 30} GiB unpacked, {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells. Save a sample of it, or fewer columns."
        )


def read_table(
    path: Path, file_name: str, expected: Collection[str] = (), sheet: str | None = None
) -> pd.DataFrame:
    """`expected` names columns that help to find the header and the sheet."""
    wanted = {fold(name) for name in expected}
    try:
        content, suffix = _unpack(path, file_name)
        if suffix in (".parquet", ".pq"):
            frame = _typed(_parquet(content))
        elif suffix == ".arff":
            frame = _typed(_arff(content))
        elif suffix in _WORKBOOKS:
            frame = _under_header(_sheet(content, suffix in _WITH_MERGES, wanted, sheet), wanted)
        else:
            cells, delimiter = _delimited(_decode(content))
            frame = _under_header(cells, wanted)
            frame.attrs["delimiter"] = delimiter
    except (BakeoffError, MemoryError):
        raise
    except Exception as error:  # each format's library has errors of its own
        raise BakeoffError(
            f"Cannot read {file_name}: {str(error).strip()}. Check that the file is whole, "
            "that its "
            "ending matches its format, and that cells with a separator in them are quoted."
        ) from error
    if frame.empty:
        raise BakeoffError(f"{file_name} has no rows under a header.")
    return frame


def _unpack(path: Path, file_name: str) -> tuple[bytes, str]:
    name = PurePosixPath(file_name.lower())
    refuse_oversize(path.stat().st_size)
    if name.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            files = [
                i for i in archive.infolist() if not i.is_dir() and "__MACOSX" not in i.filename
            ]
            if len(files) != 1:
                names = listing(info.filename for info in files)
                raise BakeoffError(
                    f"{file_name} holds {names}. Name the table as the source's `member`."
                )
            refuse_oversize(files[0].file_size)
            return archive.read(files[0]), PurePosixPath(files[0].filename.lower()).suffix
    if name.suffix not in _DECOMPRESSORS:
        return path.read_bytes(), name.suffix
    with _DECOMPRESSORS[name.suffix](path) as file:
        content = file.read(MAX_BYTES + 1)
    refuse_oversize(len(content))
    return content, PurePosixPath(name.stem).suffix


def _decode(content: bytes) -> str:
    return content.decode(
        chardet.detect(content, max_bytes=len(content) + 1)["encoding"] or "utf-8"
    )


def _delimited(text: str) -> tuple[pd.DataFrame, str]:
    head = "\n".join(text[: 1 << 22].splitlines()[:_HEAD_ROWS])
    dialect = clevercsv.Sniffer().sniff(head[:20_000], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    width = max(map(len, csv.reader(io.StringIO(head), delimiter=delimiter)), default=1)
    refuse_oversize(0, text.count("\n"), width)
    cells = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=delimiter,
        names=range(width),
        dtype="str",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return cells, delimiter


def _sheet(content: bytes, has_merges: bool, wanted: set[str], name: str | None) -> pd.DataFrame:
    with pd.ExcelFile(io.BytesIO(content), engine="calamine") as book:
        names = [str(each) for each in book.sheet_names]

        def parse(sheet: str, rows: int | None = None) -> pd.DataFrame:
            return pd.read_excel(book, sheet, header=None, dtype="str", na_filter=False, nrows=rows)

        if name is not None and name not in names:
            raise BakeoffError(f"sheet: the workbook has no {name!r}. {nearest(name, names)}")
        if name is None and len(names) > 1:
            found = {
                n: len(wanted & set(map(fold, parse(n, _HEAD_ROWS).values.flat))) for n in names
            }
            names = [n for n in names if found[n] == max(found.values())]
            if len(names) > 1 and found[names[0]]:
                raise BakeoffError(f"The sheets {listing(names)} all fit. Name one as `sheet`.")
        cells = parse(name or names[0])
        refuse_oversize(0, *cells.shape)
        if has_merges:
            sheet = book.book.get_sheet_by_name(name or names[0], load_merged_cells=True)
            cells = _filled_down(cells, sheet.merged_cell_ranges)
    return cells.apply(lambda column: column.str.removesuffix(" 00:00:00"))


def _filled_down(cells: pd.DataFrame, merges: list[Any]) -> pd.DataFrame:
    """A cell merged down a column holds for each of its rows, but is stored in the first alone."""
    if not merges:
        return cells
    values = cells.to_numpy(object, copy=True)
    for (top, left), (bottom, right) in merges:
        if left == right < values.shape[1] and top < len(values):
            values[top : bottom + 1, left] = values[top, left]
    return pd.DataFrame(values, dtype="str")


def _parquet(content: bytes) -> pd.DataFrame:
    from pyarrow import parquet

    metadata = parquet.read_metadata(io.BytesIO(content))
    refuse_oversize(0, metadata.num_rows, metadata.num_columns)
    frame = pd.read_parquet(io.BytesIO(content))
    return frame.reset_index(drop=not any(frame.index.names))


def _arff(content: bytes) -> pd.DataFrame:
    import arff

    # The library lacks ARFF's date type; read as text, dates are recognised like any others.
    text = re.sub(
        r"(?im)^(@attribute\s+(?:'[^']*'|\S+)\s+)date\b.*$", r"\1string", _decode(content)
    )
    parsed = arff.loads(text)
    frame = pd.DataFrame(parsed["data"], columns=[name for name, _ in parsed["attributes"]])
    refuse_oversize(0, *frame.shape)
    return frame.astype(
        {name: "category" for name, kind in parsed["attributes"] if isinstance(kind, list)}
    )


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    frame.columns = _distinct([str(name).strip() for name in frame.columns])
    declared = [name for name in frame if isinstance(frame[name].dtype, pd.CategoricalDtype)]
    for name in frame:
        if frame[name].dtype.kind not in "iuf":
            frame[name] = frame[name].astype("str").fillna("").str.strip()
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    frame.attrs = {"categorical": declared}
    return frame


def _under_header(cells: pd.DataFrame, wanted: set[str]) -> pd.DataFrame:
    """Leave out titles, empty rows and columns, repeats of the header and a row of totals."""
    cells = cells.apply(lambda column: column.fillna("").str.strip())
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    filled = cells != ""
    cells = cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if cells.empty:
        return cells
    at = _header_position(cells.head(_HEAD_ROWS), wanted)
    header, body = cells.iloc[at], cells.iloc[at + 1 :]
    body = body.loc[~(body == header).all(axis=1), (header != "") | (body != "").any(axis=0)]
    header = header[body.columns]
    notes = []
    while len(body) > 1 and _is_footer(body.iloc[-1]):
        notes.append(f"Row {body.index[-1]} was left out as a total or a footnote.")
        body = body.iloc[:-1]
    if len(body) and header.iloc[-1] == "" and 0 < (spill := body.iloc[:, -1] != "").mean() < 0.5:
        raise BakeoffError(
            f"Row {spill.idxmax()} has more cells than the header. Quote the cell that holds a "
            "separator, or give the last column a name."
        )
    body.columns = _distinct(list(header))
    body.attrs = {"notes": notes}
    return body


def _header_position(head: pd.DataFrame, wanted: set[str]) -> int:
    counts = (head != "").sum(axis=1).to_numpy()
    wide = [at for at, count in enumerate(counts) if count > counts.max() / 2]
    matches = [len(wanted & set(map(fold, head.iloc[at]))) for at in wide]
    if max(matches):
        return wide[matches.index(max(matches))]
    return next(at for at in wide if counts[at] >= counts.max() - 1)


def _is_footer(row: pd.Series) -> bool:
    filled = row[row != ""]
    sentence = len(filled) == 1 and len(row) > 2 and row.iloc[0].count(" ") >= 2
    return bool(
        sentence or (_TOTAL.fullmatch(filled.iloc[0]) and filled.iloc[1:].str.contains(r"\d").all())
    )


def _distinct(names: list[str]) -> list[str]:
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
