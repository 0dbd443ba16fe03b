"""Many sets of predictions in one compact file, to the last bit."""

import hashlib
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from bakeoff.files import atomic
from bakeoff.records import Record
from bakeoff.scoring.predictions import Outcome, Predictions

_INDEX = "index.json"
_ZSTD = pa.Codec("zstd", 1)


class _Array(Record):
    member: str
    dtype: str
    shape: tuple[int, ...]
    # Whether all values' first bytes are stored first, and so on.
    by_byte: bool


class _Entry(Record):
    responses: dict[str, _Array]
    converged: bool
    seconds: float
    engine: str


class _Index(Record):
    entries: dict[str, _Entry]


def _against_complement(values: np.ndarray) -> np.ndarray:
    """Of two probabilities, keep only the bits in which the first differs from 1 less the second.

    Doing it again undoes it.
    """
    values = np.array(values, order="F")
    if values.dtype.kind == "f" and values.shape[1:] == (2,):
        bits = f"u{values.itemsize}"
        values[:, 0].view(bits)[:] ^= (1 - values[:, 1]).view(bits)
    return values


def save_outcomes(path: Path, outcomes: Mapping[str, Outcome]) -> None:
    """Equal arrays are stored once: many candidates of a grid are the same model."""
    members: dict[str, tuple[bytes, bool]] = {}

    def add(values: np.ndarray) -> _Array:
        compact = values.astype(np.int16) if values.dtype.kind == "i" else values
        content = _against_complement(compact).tobytes("F")
        if (member := hashlib.sha1(content).hexdigest()) not in members:
            # Values that recur pack better whole, and values that never do pack better by byte.
            planes = np.frombuffer(content, np.uint8).reshape(-1, compact.itemsize).tobytes("F")
            whole, by_byte = (_ZSTD.compress(each, asbytes=True) for each in (content, planes))
            members[member] = min(whole, by_byte, key=len), len(by_byte) < len(whole)
        return _Array(
            member=member, dtype=compact.dtype.str, shape=compact.shape, by_byte=members[member][1]
        )

    entries = {
        name: _Entry(
            responses={k: add(v) for k, v in outcome.predictions[0].responses.items()},
            converged=outcome.converged,
            seconds=outcome.seconds,
            engine=outcome.engine,
        )
        for name, outcome in outcomes.items()
    }
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(_INDEX, _Index(entries=entries).model_dump_json(), zipfile.ZIP_DEFLATED)
        for member, (content, _) in members.items():
            archive.writestr(member, content)


def load_outcomes(
    path: Path, n_classes: int, wanted: Collection[str] | None = None
) -> dict[str, Outcome]:
    classes = np.arange(n_classes) if n_classes else None
    with zipfile.ZipFile(path) as archive:

        def read(array: _Array) -> np.ndarray:
            size = int(np.prod(array.shape)) * np.dtype(array.dtype).itemsize
            content = _ZSTD.decompress(archive.read(array.member), size)
            if array.by_byte:
                planes = np.frombuffer(content, np.uint8).reshape(
                    np.dtype(array.dtype).itemsize, -1
                )
                content = planes.tobytes("F")
            stored = np.frombuffer(content, array.dtype).reshape(array.shape, order="F")
            return np.ascontiguousarray(_against_complement(stored))

        return {
            name: Outcome(
                [Predictions({k: read(v) for k, v in entry.responses.items()}, classes)],
                converged=entry.converged,
                seconds=entry.seconds,
                engine=entry.engine,
            )
            for name, entry in _Index.model_validate_json(archive.read(_INDEX)).entries.items()
            if wanted is None or name in wanted
        }
