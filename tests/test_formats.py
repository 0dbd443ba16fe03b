"""Every layout and format gives back the values that were written, or says why it cannot."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from bakeoff.data.formats.typed import from_frame
from bakeoff.data.new_rows import read_features, read_truth
from bakeoff.errors import BakeoffError
from bakeoff.study.loading import load_study
from bakeoff.study.schema import Reading
from tests.helpers import init, prepared, summary_of, table_of

pytestmark = pytest.mark.usefixtures("here")
WORDS = ["north", "south east", "Zürich", "o'clock", "a,b", "x;y", '5" nail', "Total"]


def text(**options):
    return lambda frame, path: frame.to_csv(path, **{"index": False} | options)


def arff(frame, path, separator=",", ending=""):
    def quoted(value):
        return "'" + value.replace("'", "\\'") + "'" if isinstance(value, str) else str(value)

    kinds = [
        "numeric" if values.dtype.kind in "if" else "{" + ",".join(map(quoted, set(values))) + "}"
        for _, values in frame.items()
    ]
    rows = [
        separator.join("?" if pd.isna(v) else quoted(v) for v in row) for row in frame.to_numpy()
    ]
    header = [f"@attribute {name} {kind}" for name, kind in zip(frame, kinds, strict=True)]
    lines = ["% made up", "@relation t", *header, "@data", *(row + ending for row in rows)]
    Path(path).write_text("\n".join(lines))


def label_rows(frame, path):
    labels = [[f"What is your {name}?" for name in frame], [f'{{"ImportId":"{n}"}}' for n in frame]]
    text()(pd.concat([pd.DataFrame(labels, columns=frame.columns), frame]), path)


WRITERS = {
    "commas.csv": text(),
    "semicolons.csv": text(sep=";", decimal=","),
    "bars.txt": text(sep="|"),
    "spaces.txt": text(sep=" ", na_rep="NA", quoting=2),
    "row-names.tsv": text(sep="\t", index=True, index_label=False),
    "windows.csv": text(encoding="cp1252", lineterminator="\r\n"),
    "utf-16.txt": text(encoding="utf-16", sep="\t"),
    "label-rows.csv": label_rows,
    "t.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "t.parquet": pd.DataFrame.to_parquet,
    "t.feather": pd.DataFrame.to_feather,
    "t.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "t.sav": pyreadstat.write_sav,
    "t.dta": pyreadstat.write_dta,
    "t.xpt": pyreadstat.write_xport,
    "t.arff": arff,
    "tabs.arff": lambda frame, path: arff(frame, path, "\t"),
    "trailing.arff": lambda frame, path: arff(frame, path, ending=","),
    "weighted.arff": lambda frame, path: arff(frame, path, ending=", {2}"),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_random_tables_come_back_the_same(name, seed):
    random = np.random.default_rng(seed)
    n = random.integers(25, 70)
    columns = {
        "count": random.integers(-500, 500, n).astype(float),
        "amount": (random.normal(size=n) * 10.0 ** random.integers(4)).round(2),
        "gappy": np.where(random.random(n) < 0.2, np.nan, random.random(n).round(4)),
        "place": random.choice(random.choice(WORDS, 4, replace=False), n),
        "outcome": random.permutation(np.resize(["ill", "well"], n)),
    }
    frame = pd.DataFrame({key: columns[key] for key in map(str, random.permutation(list(columns)))})
    WRITERS[name](frame, name)
    table = table_of(name)
    found = table.X.astype({"place": "str"}).assign(outcome=np.array(table.classes)[table.y])
    pd.testing.assert_frame_equal(found.reset_index(drop=True), frame, check_like=True)


def test_a_table_with_no_header(frame):
    frame.to_csv("t.csv", index=False, header=False)
    with pytest.raises(SystemExit, match="--no-header"):
        init("t.csv", "column 6")
    init("t.csv", "column 6", "--no-header")
    assert len(table_of("t.csv", "column 6", header=False).y) == len(frame)


def test_a_stray_inch_mark_and_a_value_named_total_lose_no_row():
    kinds = ['"12 pipe' if n in (50, 150) else ["Total", "Partial"][n % 2] for n in range(200)]
    rows = [f"{kind}\t{n % 7}.5\t{n % 3 % 2}" for n, kind in enumerate(kinds)]
    Path("t.tsv").write_text("\n".join(["kind\tx\toutcome", *rows]))
    assert list(table_of("t.tsv").X.kind) == kinds


def test_a_typed_cell_is_never_parsed_again():
    frame = pd.DataFrame(
        {"x": [1.079, 2.5] * 9, "dose": ["0,1", "0,25"] * 9, "outcome": [0, 1] * 9}
    )
    frame.to_excel("t.xlsx", index=False)
    frame.assign(x=[Decimal("1.079"), Decimal("2.5")] * 9).to_parquet("t.parquet")
    for name in ("t.xlsx", "t.parquet"):
        assert list(table_of(name).X.iloc[0]) == [1.079, 0.1]


def test_formulas_with_no_stored_value():
    book = openpyxl.Workbook()
    for row in [["x", "double", "outcome"], *([n, f"=A{n + 2}*2", n % 2] for n in range(9))]:
        book.active.append(row)
    book.save("t.xlsx")
    with pytest.raises(BakeoffError, match=r"Open the workbook .* save it"):
        table_of("t.xlsx")


def test_value_labels_and_missing_codes():
    frame = pd.DataFrame({"sex": [1, 2] * 9, "age": [30, 40, 999] * 6, "outcome": [0, 0, 1] * 6})
    labels = {"sex": {1: "male", 2: "female"}, "outcome": {0: "well", 1: "ill"}}
    pyreadstat.write_sav(
        frame, "t.sav", variable_value_labels=labels, missing_ranges={"age": [999]}
    )
    table = table_of("t.sav")
    assert (list(table.X.sex[:2]), table.X.age.isna().sum()) == (["male", "female"], 6)
    assert table.classes == ["ill", "well"]
    codes = from_frame(frame.replace(999, np.nan))
    assert list(read_features(codes, table.schema, Reading())[0].sex) == list(table.X.sex)
    assert list(read_truth(codes, table.schema, Reading())) == list(table.y)


def test_arff_as_weka_reads_it():
    header = (
        "@attribute a integer\n@attribute b real [0, 9]\n@attribute 'seen on' date \"yy-MM-dd "
        'HH:mm"'
    )
    rows = "".join(f'0.64,{n % 5},"20-03-01 10:30",{n % 2}\n' for n in range(9))
    Path("t.arff").write_text(f"@relation t\n{header}\n@attribute outcome {{0,1}}\n@data\n{rows}")
    assert list(table_of("t.arff").X.iloc[1]) == [0.64, 1, dt.datetime(2020, 3, 1, 10, 30)]


def test_another_format_is_named_as_such(frame):
    frame.to_pickle("t.pkl")
    with pytest.raises(BakeoffError, match="CSV"):
        table_of("t.pkl")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["£43", "£7 é"]),
        ("shift_jis", ["東京都の病院", "大阪府です"]),
        ("gb18030", ["北京市医院", "上海的学校"]),
    ],
)
def test_encodings_are_detected_and_shown(encoding, words):
    pd.DataFrame({"x": [f"a {w}" for w in words] * 20, "outcome": [0, 1] * 20}).to_csv(
        "t.csv", index=False, encoding=encoding
    )
    found = prepared("t.csv")
    assert list(found.table.X.x[:2]) == [f"a {w}" for w in words]
    assert words[0] in found.summary.notes[0]


def test_another_encoding_is_asked_for(frame):
    frame.drop(columns="ward").rename(columns={"outcome": "исход"}).to_csv(
        "t.csv", encoding="cp1251"
    )
    with pytest.raises(BakeoffError, match="`encoding`"):
        table_of("t.csv", "исход")
    assert summary_of("t.csv", "исход", encoding="cp1251").rows == len(frame)


def test_files_that_unpack_past_the_limits_are_refused_before_they_do():
    zeros = pa.table({name: np.zeros(10**6, np.int8) for name in "abcdefghij"})
    with parquet.ParquetWriter("t.parquet", zeros.schema) as writer:
        for _ in range(11):
            writer.write_table(zeros)
    with pytest.raises(BakeoffError, match="past the limits"):
        table_of("t.parquet")
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    Path("s.yaml").write_text("\n".join(["a0: &a0 [x]", *levels]))
    with pytest.raises(BakeoffError, match="aliases"):
        load_study([Path("s.yaml").absolute()])
