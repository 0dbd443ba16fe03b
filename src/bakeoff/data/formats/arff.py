"""ARFF. liac-arff reads a stricter form than Weka does, so the text is first put in that form."""

import re

import arff
import pandas as pd

from bakeoff.data.formats.decoding import decode
from bakeoff.data.formats.typed import from_frame
from bakeoff.data.raw import RawTable, Request

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# As in Weka, commas and spaces both separate, and % starts a comment.
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_JAVA_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "a": "%p",
    "EEEE": "%A",
    "EEE": "%a",
    "Z": "%z",
    "XXX": "%z",
}


def read(content: bytes, request: Request) -> RawTable:
    decoded = decode(content, request)
    lines, date_formats, n_columns, in_data, weighted = [], {}, 0, False, False
    for line in decoded.text.splitlines():
        tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
        keyword = tokens[0].lower() if tokens else ""
        if in_data and tokens:
            if tokens[-3::2] == ["{", "}"] and len(tokens) > 3:
                tokens, weighted = tokens[:-3], True
            lines.append(_row(tokens))
        elif keyword == "@attribute":
            lines.append(f"@attribute {tokens[1]} {_type(tokens[2:])}")
            if tokens[2].lower() == "date" and tokens[3:]:
                date_formats[n_columns] = _strftime(" ".join(tokens[3:]))
            n_columns += 1
        else:
            in_data = in_data or keyword == "@data"
            lines.append("@relation r" if keyword == "@relation" else " ".join(tokens))
    parsed = arff.loads("\n".join(lines))
    frame = pd.DataFrame(parsed["data"], columns=[name for name, _ in parsed["attributes"]])
    for at, (name, kind) in enumerate(parsed["attributes"]):
        if isinstance(kind, list):
            frame[name] = frame[name].astype("category")
        elif at in date_formats:
            frame[name] = pd.to_datetime(frame[name], format=date_formats[at])
    table = from_frame(frame)
    if weighted:
        table.notes.append("The file's row weights are not used: every row counts once.")
    return decoded.noted_in(table)


def _type(tokens: list[str]) -> str:
    if tokens[0] == "{":
        return f"{{{','.join(tokens[1 : tokens.index('}')])}}}"
    # Weka's `integer` is any number, and it ignores a range after the type.
    kind = tokens[0].lower().partition("[")[0]
    return {"integer": "numeric", "date": "string"}.get(kind, kind)


def _row(tokens: list[str]) -> str:
    if tokens[0] != "{":
        return ",".join(tokens)
    pairs = zip(tokens[1:-1:2], tokens[2:-1:2], strict=True)
    return f"{{{','.join(map(' '.join, pairs))}}}"


def _strftime(java: str) -> str:
    def translate(field: re.Match[str]) -> str:
        return _JAVA_FIELDS.get(field[0], field[0].strip("'"))

    unquoted = java[1:-1].replace("\\'", "'") if java[0] in "'\"" else java
    return re.sub(r"'[^']*'|([a-zA-Z])\1*", translate, unquoted)
