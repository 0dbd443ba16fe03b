"""Every kind of column keeps its meaning, and reaches the models."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from bakeoff.errors import BakeoffError
from tests.helpers import init, matrix, predict, prepared, run_stages, small_study, table_of

pytestmark = pytest.mark.usefixtures("here")
RANDOM = np.random.default_rng


def column(values, **settings):
    frame = pd.DataFrame({"x": values, "outcome": np.arange(len(values)) % 2})
    return prepared(frame, **settings)


@pytest.mark.parametrize(
    "values", [["AA", "Aa", "aa"], ["EU", "NA", "APAC"], ["$100", "€100", "free"]]
)
def test_spellings_that_are_each_common_are_different_values(values):
    assert sorted(column(values * 20).table.features[0].levels) == sorted(values)


def test_postcodes_with_leading_zeros_are_codes():
    assert sorted(column(["01271", "99722", "10115"] * 20).table.features[0].levels) == [
        "01271",
        "10115",
        "99722",
    ]


def test_a_slip_is_merged_and_reported():
    found = column(["north"] * 30 + ["North"] + ["south"] * 30)
    assert found.table.features[0].levels == ["north", "south"]
    assert "'north', 'North'" in found.summary.notes[0]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["03:30", "17:45"], [3.5, 17.75]),
        (["3:30 AM", "5:45 PM"], [3.5, 17.75]),
        (["11h 15m", "45m"], [11.25, 0.75]),
        (["970 CC", "1197 CC"], [970, 1197]),
        (["119.36 bhp", "74 bhp"], [119.36, 74]),
    ],
)
def test_clocks_durations_and_units_are_numbers(cells, expected):
    assert list(matrix(column(cells * 20).table)[:2, 0]) == expected


def test_mixed_units_are_named():
    with pytest.raises(BakeoffError, match=r"mixes the units .*'kmpl'"):
        column([f"{n}.5 {'kmpl' if n % 3 else 'km/kg'}" for n in range(40)])


def test_zoned_stamps_are_local():
    stamps = pd.date_range("2024-04-01 00:30", periods=40, freq="7h", tz="Europe/Berlin")
    pd.DataFrame({"x": stamps, "outcome": [0, 1] * 20}).to_parquet("t.parquet")
    for table in (table_of("t.parquet"), column(stamps).table):
        assert list(matrix(table)[0, 1:]) == pytest.approx([4, 0, 0.5])


def test_years_of_two_digits_and_dates_with_no_end():
    born = pd.date_range("1935-03-25", "2005-03-25", periods=60).normalize()
    assert list(column(born.strftime("%d/%m/%y")).table.X.x) == list(born)
    parts = matrix(column(["9999-12-31", *born.strftime("%Y-%m-%d")]).table)
    assert np.isnan(parts[0, 0]) and list(parts[:2, -1]) == [1, 0]


def best(frame, dataset=None, **settings):
    return run_stages(small_study(frame, dataset, **settings)).runs.iloc[:, -1].max()


def test_the_time_of_day_reaches_the_models():
    at = pd.Timestamp("2023-01-01") + pd.to_timedelta(RANDOM(0).integers(0, 500_000, 400), "min")
    assert (
        best(
            pd.DataFrame({"at": at, "outcome": at.hour + RANDOM(1).normal(0, 3, 400) > 14}),
            metric="roc_auc",
        )
        > 0.9
    )


def test_a_category_with_a_thousand_values_keeps_its_signal():
    random = RANDOM(0)
    codes = random.integers(1000, size=12_000)
    frame = pd.DataFrame(
        {"x": codes, "outcome": random.normal(size=1000)[codes] + random.normal(0, 2, 12_000)}
    )
    train, test = train_test_split(frame, train_size=0.8, random_state=1)
    full = make_pipeline(OneHotEncoder(handle_unknown="ignore"), Ridge(4)).fit(
        train[["x"]], train.outcome
    )
    ours = best(frame, {"categorical": "x"}, models={"ridge": {}}, metric="r2")
    assert ours == pytest.approx(full.score(test[["x"]], test.outcome), abs=0.02)


def test_free_text_is_learnt_and_a_rows_own_name_is_not():
    random, y = RANDOM(0), np.repeat([0, 1], 300)
    filler = ["".join(random.choice(list("abcdefgh"), 4)) for _ in range(200)]
    moods = np.where(
        y, random.choice(["great", "lovely"], 600), random.choice(["awful", "broke"], 600)
    )
    reviews = [" ".join([*random.choice(filler, 6), mood]) for mood in moods]
    assert best(pd.DataFrame({"review": reviews, "outcome": y}), metric="roc_auc") > 0.95
    names = pd.DataFrame(
        {"name": [f"Sample {n} of {random.choice(filler)}" for n in range(600)], "outcome": y}
    )
    models = {"lr": {}, "rf": {"grid": {}}}
    assert best(names, metric="roc_auc", models=models, partitions=["cv5"]) < 0.6


def test_a_count_is_a_quantity(frame):
    assert init(frame.assign(rings=RANDOM(0).poisson(9, 200)), "rings")[0].metric == "rmse"
    with pytest.raises(SystemExit, match="--task regression"):
        init(frame.assign(stars=[9, *[1, 2, 3] * 66, 1]), "stars")


@pytest.mark.parametrize("labels", [(1, 0), (True, False), ("yes", "no")])
def test_yes_is_the_positive_class_however_common(frame, labels):
    frame["outcome"] = np.where(frame.index % 5, *labels)
    assert init(frame, "outcome")[1].positive == [str(labels[0])]


def test_predict_names_what_it_cannot_place(frame, capsys):
    run_stages(small_study(frame.assign(smoker=np.where(frame.smoker, "yes", "no"))))
    predict(frame[:4].assign(smoker=["Ja", "yess", "YES", "no"]))
    assert "'Ja', 'yess' in 2 of 4 rows" in capsys.readouterr().out
