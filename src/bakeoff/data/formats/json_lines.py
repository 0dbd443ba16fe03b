"""One JSON object per line, or one list of objects."""

import json

import pandas as pd

from bakeoff.data.formats.decoding import decode
from bakeoff.data.formats.typed import from_frame
from bakeoff.data.raw import RawTable, Request
from bakeoff.errors import BakeoffError


def read(content: bytes, request: Request) -> RawTable:
    decoded = decode(content, request)
    if decoded.text.lstrip().startswith("["):
        records = dict(enumerate(json.loads(decoded.text), start=1))
    else:
        lines = enumerate(decoded.text.split("\n"), start=1)
        records = {at: _parse(line, at, request) for at, line in lines if line.strip()}
    if len(records) == 1 or not all(isinstance(record, dict) for record in records.values()):
        raise BakeoffError(
            f"{request.file_name} must hold one JSON object for each row. In pandas, write it "
            'with to_json(orient="records", lines=True).'
        )
    table = from_frame(pd.json_normalize(list(records.values())))
    table.cells.index = pd.Index(records)
    return decoded.noted_in(table)


def _parse(line: str, number: int, request: Request) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise BakeoffError(
            f"Line {number} of {request.file_name} is not a whole JSON object ({error.msg}). "
            "Write one object on each line."
        ) from error
