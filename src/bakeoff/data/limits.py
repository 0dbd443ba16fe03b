"""How large a table may be."""

from bakeoff.errors import BakeoffError

MAX_BYTES = 1 << 30
MAX_CELLS = 100_000_000
MAX_COLUMNS = 50_000


def refuse_oversize(n_bytes: int = 0, n_rows: int = 0, n_columns: int = 0) -> None:
    if n_bytes > MAX_BYTES or n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        raise BakeoffError(
            f"The table is past the limits of {MAX_BYTES >> 30} GiB unpacked, {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells. Save a sample of it, or fewer columns."
        )
