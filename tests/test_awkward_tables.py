"""Tables that break other tools."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.errors import BakeoffError
from bakeoff.models.encoding import encoding_steps
from bakeoff.study.resolved import Estimator
from tests.helpers import matrix, patients, run_stages, small_study, summary_of, table_of

pytestmark = pytest.mark.usefixtures("here")
FEW_TREES = {"grid": {"n_estimators": [10]}}
MODELS = {"lr": {}, "rf": FEW_TREES, "xgb": FEW_TREES, "lgbm": FEW_TREES, "svm": {"grid": {}}}


@pytest.mark.parametrize(
    ("count", "message"),
    [(1, "'rare' has 1 row,"), (8, "'rare' has 8 rows, of which [12] would train")],
)
def test_a_class_too_small_stops_before_fitting(frame, here, count, message):
    frame.loc[: count - 1, "outcome"] = "rare"
    with pytest.raises(BakeoffError, match=f"{message}.*fewer `folds`"):
        run_stages(small_study(frame, partitions=[0.2, 0.8]))
    assert not list(here.rglob("search.json"))


def test_a_fold_that_lacks_a_class_keeps_probabilities_aligned(frame):
    frame = frame.sort_values("seen", ignore_index=True)
    frame.loc[125:140, "outcome"] = "late"  # sorts between the others, and appears in the last fold
    results = run_stages(small_study(frame, {"time": "seen"}, models=MODELS, metrics=["log_loss"]))
    rows = results.predictions.query("part == 'val' and fold == 0 and model != 'svm'")
    chances = rows[["probability ill", "probability late", "probability well"]]
    assert (chances["probability late"] == 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-6)
    assert list(chances.idxmax(axis=1)) == [f"probability {label}" for label in rows.predicted]
    assert results.runs.val_log_loss.notna().all()


def test_unlabelled_rows_never_train_and_are_scored(frame):
    clean = run_stages(small_study(frame[10:])).runs
    frame.loc[:4, "outcome"], frame.loc[5:9, "outcome"] = "", "Unclassified"
    results = run_stages(small_study(frame, {"unlabelled": ["unclassified"]}))
    pd.testing.assert_frame_equal(results.runs, clean)
    assert results.record["data"]["t"]["unlabelled"] == 10
    scored = results.predictions.query("part == 'unlabelled'")
    assert list(scored.row) == list(range(2, 12))
    assert scored["probability ill"].between(0, 1).all()


@pytest.mark.parametrize(
    "spellings",
    [(">50K", ">50K.", "<=50K"), ("Yes", " yes", "No"), ("Y", "TRUE", "no"), ("1", "1.0", "0")],
)
def test_spellings_of_a_label_are_merged_and_reported(frame, spellings):
    frame["outcome"] = np.repeat(spellings, [140, 10, 50])
    summary = summary_of(frame)
    assert summary.counts == [50, 150]
    assert repr(spellings[1].strip()) in summary.notes[0]


def test_labels_can_be_kept_apart(frame):
    frame["outcome"] = np.resize(["AA", "Aa", "NA"], len(frame))
    assert table_of(frame, merge_spellings=False).classes == ["AA", "Aa", "NA"]


def test_a_positive_label_that_does_not_occur(frame):
    with pytest.raises(BakeoffError, match=r"'sick' does not occur. The labels are 'ill', 'well'"):
        table_of(frame, positive=["sick"])


def test_string_labels_and_odd_headers_change_no_score(frame):
    frame["outcome"] = np.where(frame.age > 75, 2, frame.outcome == "well")
    plain = run_stages(small_study(frame, models=MODELS)).runs
    labels = ["a é", "très bien", "ü, 3"]
    frame["outcome"] = np.array(labels)[frame.outcome]
    frame.columns = ["x[0] <1>", 'say "hi"', "a:b{c}", "same", "same", "outcome"]
    results = run_stages(small_study(frame, models=MODELS))
    pd.testing.assert_frame_equal(results.runs, plain)
    assert set(results.predictions.actual) == set(labels) >= set(results.predictions.predicted)


def test_a_category_seen_only_at_test_time(frame):
    frame.loc[frame.seen.nlargest(5).index, "ward"] = "new wing"
    assert (
        run_stages(small_study(frame, {"time": "seen"}, models=MODELS)).runs.test_accuracy.min()
        > 0.5
    )


def test_identifiers_are_left_out_and_reported(frame):
    random = np.random.default_rng(0)
    frame["n"], frame["PatientID"] = range(1, 201), random.permutation(9000)[:200]
    frame["code"], frame["price"] = (
        [f"k{n}" for n in random.permutation(200)],
        random.permutation(9000)[:200],
    )
    assert list(summary_of(frame).left_out) == ["n", "PatientID", "code"]
    assert list(summary_of(frame, keep=["n"]).left_out) == ["PatientID", "code"]


def test_encoding_width_is_bounded():
    words = np.tile([f"w{n}" for n in range(100_000)], 3)
    table = table_of(pd.DataFrame({"word": words, "outcome": np.arange(len(words)) % 2}))
    ((_, encoder),) = encoding_steps(
        table, Estimator(estimator="", params={}, scale=True, scale_target=False)
    )
    assert len(table.features[0].levels) == 100_000
    assert encoder.fit_transform(table.X, table.y).shape[1] == 1


@pytest.mark.parametrize(
    ("column", "cell"), [("dose", "pending"), ("dose", "inf"), ("age", "-1e999"), ("seen", "soon")]
)
def test_a_stray_cell_is_named_with_its_column_and_row(frame, column, cell):
    frame = frame.astype(str)
    frame.loc[10, column] = cell
    with pytest.raises(BakeoffError, match=f"Column '{column}'.* row 12") as raised:
        table_of(frame)
    assert cell in str(raised.value)
    assert np.isnan(matrix(table_of(frame, missing=[cell]))[10]).any()


def test_codes_can_be_declared_categorical(frame):
    assert table_of(frame, categorical=["AGE"]).features[0].kind == "category"


def test_the_wrong_kind_of_target_is_refused_with_advice(frame):
    with pytest.raises(BakeoffError, match="task: regression"):
        table_of(frame, "dose")
    with pytest.raises(BakeoffError, match="task: classification"):
        table_of(frame, "ward", "regression")


def test_a_sample_is_stratified(frame):
    frame.loc[0, "outcome"] = "lone"
    full, sample = table_of(frame, positive=["ill"]), table_of(frame, positive=["ill"], sample=50)
    assert len(sample.y) == 50
    assert abs(sample.y.sum() - full.y.sum() / 4) < 1


def test_shuffled_labels_score_at_chance():
    frame = patients(1500)
    frame["outcome"] = np.random.default_rng(0).permutation(frame.outcome)
    runs = run_stages(small_study(frame, models=MODELS, metric="roc_auc", partitions=[0.5])).runs
    assert runs.train_roc_auc.max() > 0.9
    assert (runs.test_roc_auc - 0.5).abs().max() < 3 * 0.022  # the standard error on 750 rows
