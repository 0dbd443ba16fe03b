"""Unpacks a file and hands it to the reader of its format."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from bakeoff.data import limits
from bakeoff.data.formats import arff, columnar, delimited, json_lines, statistical, workbook
from bakeoff.data.raw import RawTable, Request
from bakeoff.errors import BakeoffError, listing
from bakeoff.study.schema import Reading

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Any other ending is taken for delimited text.
READERS: dict[str, Callable[[bytes, Request], RawTable]] = {
    **{ending: partial(workbook.read, ending) for ending in workbook.ENDINGS},
    **{ending: partial(statistical.read, ending) for ending in statistical.ENDINGS},
    **dict.fromkeys([".parquet", ".pq"], columnar.read_parquet),
    **dict.fromkeys([".feather", ".arrow"], columnar.read_feather),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], json_lines.read),
    ".arff": arff.read,
}


def read_table(
    path: Path, file_name: str, settings: Reading, expected: Collection[str] = ()
) -> RawTable:
    """The ending of `file_name` gives the format. `expected` names columns that the table has."""
    request = Request(file_name, settings, frozenset(expected))
    try:
        content, ending = _unpack(path, file_name)
        table = READERS.get(ending, delimited.read)(content, request)
    except BakeoffError, MemoryError:
        raise
    except Exception as error:  # each format's library has errors of its own
        raise BakeoffError(
            f"Cannot read {file_name}: {str(error).strip().rstrip('.')}. Check that the file is "
            "whole, and that its ending matches its format."
        ) from error
    if table.cells.empty:
        raise BakeoffError(f"{file_name} has no rows under a header.")
    return table


def _unpack(path: Path, file_name: str) -> tuple[bytes, str]:
    name = PurePosixPath(file_name.lower())
    limits.refuse_oversize(path.stat().st_size)
    if name.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            files = [
                i for i in archive.infolist() if not i.is_dir() and "__MACOSX" not in i.filename
            ]
            if len(files) != 1:
                names = listing(info.filename for info in files)
                raise BakeoffError(
                    f"{file_name} holds {names}. Unpack the table, or name it as the source's "
                    "`member` in a study."
                )
            limits.refuse_oversize(files[0].file_size)
            return archive.read(files[0]), PurePosixPath(files[0].filename.lower()).suffix
    if name.suffix not in _DECOMPRESSORS:
        return path.read_bytes(), name.suffix
    with _DECOMPRESSORS[name.suffix](path) as file:
        size = 0
        while chunk := file.read(1 << 24):  # counted first, so that a refusal needs no memory
            size += len(chunk)
            limits.refuse_oversize(size)
        file.seek(0)
        return file.read(), PurePosixPath(name.stem).suffix
