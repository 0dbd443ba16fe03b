"""Parquet and Feather."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from bakeoff.data import limits
from bakeoff.data.formats.typed import from_frame
from bakeoff.data.raw import RawTable, Request


def read_parquet(content: bytes, request: Request) -> RawTable:
    metadata = parquet.read_metadata(pa.BufferReader(content))
    stored = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    limits.refuse_oversize(stored, metadata.num_rows, metadata.num_columns)
    # A long text that every row repeats is stored once, so it is measured before it is spelt out.
    texts = [c.path for c in metadata.schema if c.physical_type == "BYTE_ARRAY"]
    packed = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=texts)
    _within_limits(packed.iter_batches(columns=texts, use_threads=False) if texts else ())
    table = parquet.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    return from_frame(table.to_pandas(use_threads=False))


def read_feather(content: bytes, request: Request) -> RawTable:
    file = pa.ipc.open_file(content, options=pa.ipc.IpcReadOptions(use_threads=False))
    batches = _within_limits(map(file.get_batch, range(file.num_record_batches)))
    return from_frame(pa.Table.from_batches(batches, file.schema).to_pandas(use_threads=False))


def _within_limits(batches: Iterable[pa.RecordBatch]) -> list[pa.RecordBatch]:
    kept, n_bytes, n_rows = [], 0, 0
    for batch in batches:
        n_bytes += sum(map(_unpacked_size, batch.columns))
        n_rows += batch.num_rows
        limits.refuse_oversize(n_bytes, n_rows, batch.num_columns)
        kept.append(batch)
    return kept


def _unpacked_size(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type):
        lengths = pc.binary_length(column.dictionary).cast(pa.int64())
        return int(pc.sum(lengths.take(column.indices)).as_py() or 0)
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        return _unpacked_size(column.flatten())
    if pa.types.is_struct(column.type):
        return sum(map(_unpacked_size, column.flatten()))
    return int(column.nbytes)
