"""A file as people save it gives the clean file's table, or a message that names the cause."""

import bz2
import gzip
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.data import limits
from bakeoff.errors import BakeoffError
from tests.helpers import SHARED, matrix, needs_shared, summary_of, table_of

pytestmark = pytest.mark.usefixtures("here")


def described(table):
    return [(f.column, f.kind, f.levels) for f in table.features], table.classes


def assert_same(ours, clean):
    np.testing.assert_array_equal(matrix(ours), matrix(clean))
    np.testing.assert_array_equal(ours.y, clean.y)
    assert described(ours) == described(clean)


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


SAVED = {
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tabs": lambda f: csv(f, sep="\t"),
    "all quoted": lambda f: csv(f, quoting=1),
    "BOM": lambda f: csv(f).encode("utf-8-sig"),
    "Windows-1252": lambda f: csv(f).encode("cp1252"),
    "UTF-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "CRLF": lambda f: csv(f, lineterminator="\r\n"),
    "CR": lambda f: csv(f, lineterminator="\r"),
    "blank rows": lambda f: "\n" + csv(f).replace("\n", "\n\n,,,,,\n", 9),
    "a title": lambda f: "Ward report, 2025\nDraft\n\n" + csv(f),
    "a total and a footnote": lambda f: csv(f) + "Total,9000,,,,\nSource: the ward's own records\n",
    "a repeated header row": lambda f: csv(f[:50]) + csv(f[50:]),
    "spaces": lambda f: csv(f).replace(",", " , "),
    "trailing separators": lambda f: csv(f).replace("\n", ",,\n"),
    "question marks": lambda f: csv(f, na_rep="?"),
    "NA": lambda f: csv(f, na_rep="NA"),
    "US dates": lambda f: csv(f, date_format="%m/%d/%Y"),
    "British dates": lambda f: csv(f, date_format="%d/%m/%y"),
    "named months": lambda f: csv(f, date_format="%b %d, %Y"),
    "yes and no": lambda f: csv(f).replace("True", "yes").replace("False", "No"),
    "currency": lambda f: csv(f, float_format="$%.2f"),
    "an index column": lambda f: f.to_csv(),
}


@pytest.mark.parametrize("way", SAVED)
def test_text_files(frame, way):
    content = SAVED[way](frame)
    Path("saved.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert_same(table_of("saved.csv"), table_of(frame))


def test_the_clean_file_itself(frame):
    table = table_of(frame)
    np.testing.assert_array_equal(matrix(table)[:, :2], frame[["age", "dose"]])
    np.testing.assert_array_equal(matrix(table)[:, 3], frame.smoker)
    days = (frame.seen - pd.Timestamp("1970-01-01")).dt.days
    np.testing.assert_array_equal(
        matrix(table)[:, 4:].T, [days, frame.seen.dt.month, frame.seen.dt.day_of_week]
    )
    assert [table.classes[code] for code in table.y] == list(frame.outcome)


def test_other_formats(frame):
    Path("t.tsv.gz").write_bytes(gzip.compress(csv(frame, sep="\t").encode()))
    Path("t.csv.bz2").write_bytes(bz2.compress(csv(frame).encode()))
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("folder/t.csv", csv(frame))
    frame.to_parquet("t.parquet")
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"notes": ["nothing here"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "Ward report"
    kinds = [
        "numeric",
        "numeric",
        "{north,south,Zürich}",
        "{True,False}",
        'date "yyyy-MM-dd"',
        "{ill,well}",
    ]
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(frame, kinds, strict=True))
    Path("t.arff").write_text(f"@relation t\n{header}@data\n{csv(frame, header=False, na_rep='?')}")
    for name in ("t.tsv.gz", "t.csv.bz2", "t.zip", "t.parquet", "t.xlsx", "t.arff"):
        assert_same(table_of(name), table_of(frame))


def test_a_cell_merged_down_a_column_holds_for_each_row(frame):
    frame = frame.assign(patient=np.arange(len(frame)) // 4).set_index(["patient", "age"])
    frame.to_excel("t.xlsx", engine="openpyxl", merge_cells=True, startrow=2, startcol=1)
    merged, plain = table_of("t.xlsx"), table_of(frame.reset_index())
    assert_same(merged, plain)
    np.testing.assert_array_equal(merged.groups, np.arange(len(frame)) // 4)


@pytest.mark.parametrize(
    ("cells", "message", "setting", "first"),
    [
        (["1,234", "987"], "either decimal mark", {"decimal": "."}, 1234),
        (["1,234", "987"], "either decimal mark", {"decimal": ","}, 1.234),
        (["02/01/1970", "03/04/1970"], "day/month or month/day", {"dayfirst": True}, 1),
        (["02/01/1970", "03/04/1970"], "day/month or month/day", {"dayfirst": False}, 31),
    ],
)
def test_what_is_ambiguous_is_asked_not_guessed(cells, message, setting, first):
    frame = pd.DataFrame({"x": cells * 5, "outcome": ["a", "b"] * 5})
    with pytest.raises(BakeoffError, match=f"'x', '{cells[0]}' .*{message}"):
        table_of(frame)
    assert matrix(table_of(frame, **setting))[0, 0] == first


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"", "no rows"),
        ("t.csv", b"x,outcome\n", "no rows"),
        ("t.csv", b"x,outcome\n1,a\n2,b\n3,5,a\n4,b\n", "Row 4 has more cells"),
        ("t.csv", b"1.5,20\n3,4\n2.5,7\n", "header: false"),
        ("t.csv.gz", gzip.compress(b"x,outcome\n" * 99, mtime=0)[:-9], "Cannot read t.csv.gz"),
        ("t.xlsx", b"x,outcome\n", "Cannot read t.xlsx"),
    ],
)
def test_broken_files(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(BakeoffError, match=re.escape(message)):
        table_of(name)


def test_size_limits(frame, monkeypatch):
    with open("huge.csv", "wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(BakeoffError, match="past the limits"):
        table_of("huge.csv")
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(BakeoffError, match="past the limits"):
        table_of(frame)


@needs_shared
def test_real_files():
    for form, separator in (("zip", ";"), ("api", ",")):
        path = SHARED / f"data/student-{form}.csv"
        expected = pd.read_csv(path, sep=separator).iloc[:, :-1]
        np.testing.assert_array_equal(matrix(table_of(path, "Target")), expected)
    adult = table_of(SHARED / "data/adult.csv.gz", "income")
    assert (matrix(adult).shape, adult.classes) == ((48842, 14), ["<=50K", ">50K"])
    assert np.bincount(adult.y).tolist() == [37155, 11687]


def test_bounds_and_serial_dates(frame):
    typed = frame.astype({"age": str, "seen": str})
    typed.loc[:2, "age"] = [f"<{frame.age[0]}", f"> {frame.age[1]}", f"≥{frame.age[2]}"]
    typed.loc[3, "seen"] = str((frame.seen[3] - pd.Timestamp("1899-12-30")).days)
    table = table_of(typed)
    np.testing.assert_array_equal(matrix(table), matrix(table_of(frame)))
    assert "counts as its number" in " ".join(summary_of(typed).notes)
    assert table_of(frame.assign(band=np.where(frame.age > 50, ">50", "<=50"))).features[-1].levels
