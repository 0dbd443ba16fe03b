"""Bytes to text."""

import re
from dataclasses import dataclass, replace

import chardet

from bakeoff.data.raw import RawTable, Request
from bakeoff.errors import BakeoffError, listing

# Given every encoding to choose from, chardet takes short Windows-1252 tables for others.
_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "shift_jis", "euc-jp", "gb18030", "big5", "euc-kr"),
)


@dataclass
class Decoded:
    text: str
    # Set if it was detected and is not Unicode.
    encoding: str | None = None

    def noted_in(self, table: RawTable) -> RawTable:
        """Show the user some of the text, in which a wrong encoding is plain to see."""
        if self.encoding is None:
            return table
        words = re.findall(r"[\w.]{0,12}[^\x00-\x7f][^\s,;|\"]{0,12}", self.text[: 1 << 20])
        note = (
            f"The file is not Unicode, and was read as {self.encoding}: "
            f"{listing(list(dict.fromkeys(words))[:4])}. If that is garbled, set `encoding`."
        )
        return replace(table, notes=[note, *table.notes], detected_encoding=self.encoding)


def _telling_cells(content: bytes) -> bytes:
    """Each cell that is not ASCII, once. Digits and repeats would drown what they show."""
    if content.isascii():
        return content[:4096]
    cells = re.findall(rb"(?<![^,;\t\r\n])[^,;\t\r\n]*?[\0\x80-\xff][^,;\t\r\n]*", content)
    return b" ".join(dict.fromkeys(cells))


def decode(content: bytes, request: Request) -> Decoded:
    stated = request.settings.encoding
    sample = _telling_cells(content)
    encoding = (
        stated
        or chardet.detect(
            sample, prefer_superset=True, max_bytes=len(sample) + 1, include_encodings=_DETECTED
        )["encoding"]
    )
    if encoding is None:
        raise unknown_format(request)
    try:
        text = content.decode(encoding).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BakeoffError(
            f"Line {line} of {request.file_name} is not valid {encoding}. Set `encoding`, for "
            "example to cp1251 or cp1250, or save the file as UTF-8."
        ) from error
    is_unicode = encoding.lower().startswith("utf") or content.isascii()
    return Decoded(text, None if stated or is_unicode else encoding)


def unknown_format(request: Request) -> BakeoffError:
    return BakeoffError(
        f"{request.file_name} is not in a format that Bakeoff reads. Save it as CSV, Excel, "
        "Parquet, Feather, JSON Lines, ARFF, SPSS, Stata or SAS, under that format's usual ending."
    )
