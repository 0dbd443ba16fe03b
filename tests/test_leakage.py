import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from bakeoff.data.splitting import Splitter
from bakeoff.errors import BakeoffError
from bakeoff.leakage.audit import audit
from tests.helpers import SHARED, cli, needs_shared, patients, run_stages, small_study, table_of

pytestmark = pytest.mark.usefixtures("here")


def leaks(source, target="outcome", metric="roc_auc", **settings):
    table = table_of(
        source, target, "regression" if metric == "r2" else "classification", **settings
    )
    return {f["kind"]: f for f in audit(table, metric, {"time": None, "blocks": None} | settings)}


def every_pair(table, partition):
    for split in Splitter(table, 1).splits(partition, 3, None):
        if len(split.test):
            yield split.train, split.test
        yield from ((split.train[fit], split.train[held]) for fit, held in split.folds)


@pytest.mark.parametrize("partition", [0.7, 100, "cv3", "loo"])
def test_a_group_never_spans_a_split_or_a_fold(frame, partition):
    homes = frame["home"] = np.arange(len(frame)) % 25
    for train, test in every_pair(table_of(frame, group="home"), partition):
        assert not set(homes[train]) & set(homes[test])


def test_many_groups_are_kept_apart_and_balanced():
    frame = patients(4000)
    homes = frame["home"] = np.arange(4000) // 2
    table = table_of(frame, group="home")
    for train, test in every_pair(table, 0.8):
        assert not set(homes[train]) & set(homes[test])
        assert abs(table.y[test].mean() - table.y.mean()) < 0.04


@pytest.mark.parametrize("partition", [0.7, "cv3"])
def test_time_tests_only_on_later_rows(frame, partition):
    homes = frame["home"] = np.arange(len(frame)) // 2
    for train, test in every_pair(table_of(frame, time="seen", group="home"), partition):
        assert frame.seen[train].max() < frame.seen[test].min()
        assert not set(homes[train]) & set(homes[test])


def test_copies_stay_together_by_default(frame):
    doubled = pd.concat([frame, frame]).sample(frac=1, random_state=0)
    for train, test in every_pair(table_of(doubled), 0.7):
        assert not set(doubled.index[train]) & set(doubled.index[test])
    assert leaks(doubled)["repeats"]["closed"]
    found = leaks(doubled, repeats="split")["repeats"]
    assert not found["closed"]
    assert found["as_split"] > 0.95 > 0.9 > found["kept_apart"]


def test_a_column_that_gives_the_target_away(frame):
    frame["discharged"] = frame.seen.where(frame.outcome == "well")
    assert leaks(frame)["giveaway"]["remedy"] == {"drop": ["discharged"]}


def test_a_recurring_identifier():
    visits = patients(100).loc[np.repeat(range(100), 4)].sample(frac=1, random_state=0)
    visits["dose"] += np.random.default_rng(0).normal(size=400).round(2)
    visits["patient_id"] = visits.index
    assert not leaks(visits, repeats="split")["group"]["closed"]
    assert leaks(visits)["group"]["closed"]
    for train, test in every_pair(table_of(visits), 0.7):
        assert not set(visits.index[train]) & set(visits.index[test])


@pytest.mark.parametrize(
    ("name", "spelling"),
    [("Patient", "{}"), ("patientid", "{}"), ("Subject No.", "{}"), ("who", "PT-{:04}")],
)
def test_subjects_stay_together_however_their_column_is_written(frame, name, spelling):
    people = np.arange(len(frame)) % 50
    frame[name] = list(map(spelling.format, people))
    for train, test in every_pair(table_of(frame), 0.7):
        assert not set(people[train]) & set(people[test])


def test_the_subject_outranks_other_identifiers_and_sparse_remarks(frame):
    rows = np.arange(len(frame))
    frame = frame.assign(
        case_id=rows // 5,
        visit_id=np.where(rows < 195, rows * 7, 0),
        remark=[f"seen by {n * 'x'}" if n % 2 else "" for n in rows],
    )
    assert table_of(frame).summary["group"] == "case_id"
    assert table_of(frame.assign(patient=rows // 8)).summary["group"] == "patient"


def test_a_subject_named_only_in_its_first_row_is_asked_about(frame):
    frame["patient"] = [f"P{n}" if n % 4 == 0 else "" for n in range(len(frame))]
    with pytest.raises(BakeoffError, match="fill the column down"):
        table_of(frame)


def test_many_small_categories_that_leak_nothing_stay_a_feature(frame):
    frame["town"] = [f"{chr(97 + n % 25)}ville" for n in range(len(frame))]
    table = table_of(frame)
    assert table.features[-1].column == "town"
    assert not leaks(frame)


def test_a_categorys_own_effect_is_no_leak():
    frame = patients(400)
    town = np.arange(400) % 25
    frame["town"] = [f"{chr(97 + n)}ville" for n in town]
    frame.loc[town % 2 == 0, "outcome"] = "ill"
    assert not leaks(frame)


def test_subjects_named_in_plain_words_are_found():
    frame = recordings(600, 4).assign(who=[f"{n // 4:b}".replace("1", "la") for n in range(600)])
    assert leaks(frame.sample(frac=1, random_state=0))["group"]["remedy"] == {"group": "who"}


@pytest.mark.parametrize("name", ["Hosp No", "xyz"])
def test_a_numeric_subject_under_any_name_is_closed(name):
    random, frame = np.random.default_rng(1), recordings(600, 4)
    frame[name] = random.integers(10**6, 10**7, 150).repeat(4)
    record = run_stages(small_study(frame.sample(frac=1, random_state=0))).record["data"]["t"]
    assert record["group"] == name
    assert all(leak["closed"] for leak in record["leaks"])


def test_spellings_of_one_identifier_are_one_group(frame):
    forms = ["H{:04}", "h-{:04} ", "H {:04}"]
    frame["mrn"] = [forms[n % 3].format(n % 40) for n in range(len(frame))]
    assert len(set(table_of(frame).groups)) == 40


def test_a_column_filled_in_for_one_class_alone():
    frame = patients(600)
    frame["stay"] = frame.dose.where((frame.outcome == "ill") & (frame.index % 5 > 0))
    assert leaks(frame)["giveaway"]["remedy"] == {"drop": ["stay"]}


def test_tuning_by_time_starts_once_both_classes_have_occurred(frame):
    frame.loc[frame.seen.rank() < 40, "outcome"] = "well"
    table = table_of(frame, time="seen")
    (split,) = Splitter(table, 1).splits(0.8, 5, None)
    assert [len(set(table.y[split.train[fit]])) for fit, _ in split.folds] == [2] * 4


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_clean_tables_are_quiet(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    assert not leaks(frame, "target", "r2" if name == "diabetes" else "accuracy")


def recordings(n_rows=800, length=20):
    """Runs of rows from one subject, whose label has nothing to do with the measurements."""
    random = np.random.default_rng(0)
    subjects = random.normal(size=(n_rows // length, 5)).repeat(length, axis=0)
    frame = pd.DataFrame(subjects + random.normal(0, 0.2, subjects.shape)).add_prefix("x")
    return frame.assign(outcome=np.arange(n_rows) // length % 2)


def test_row_order_is_closed_unless_the_study_keeps_it_open():
    settings = {"models": {"knn": {"grid": {}}}, "partitions": [0.2, "cv5"], "folds": 5}
    closed = run_stages(small_study(recordings(), **settings))
    assert closed.runs.test_accuracy.max() < 0.7
    assert [x["closed"] for x in closed.record["data"]["t"]["leaks"]] == [True]
    kept = run_stages(small_study(recordings(), {"repeats": "split"}, **settings))
    assert kept.runs.test_accuracy.min() > 0.85


def test_a_giveaway_is_dropped_unless_the_study_keeps_it(frame):
    frame["billed"] = (frame.outcome == "ill") * 100 + frame.age / 100
    plain = run_stages(small_study(frame, {"drop": ["billed"]})).runs
    results = run_stages(small_study(frame), report=True)
    pd.testing.assert_frame_equal(results.runs, plain)
    assert "'billed' alone all but gives away" in (results.folder / "summary.txt").read_text()
    cli("predict", "study.yaml", "table.csv", "-o", "with.csv")
    frame.drop(columns="billed").to_csv("new.csv", index=False)
    cli("predict", "study.yaml", "new.csv", "-o", "without.csv")
    assert pd.read_csv("with.csv").predicted.equals(pd.read_csv("without.csv").predicted)
    assert run_stages(small_study(frame, {"keep": ["Billed"]})).runs.test_accuracy[0] == 1


@pytest.mark.parametrize("by", ["target", "bmi", ["sex", "age"]])
def test_sorting_independent_rows_is_no_leak(by):
    frame = datasets.load_diabetes(as_frame=True).frame[["age", "sex", "bmi", "s5", "target"]]
    assert not leaks(frame.assign(bmi2=frame.bmi**3).sort_values(by), "target", "r2")


def test_a_full_factorial_table_is_no_leak():
    levels = {"top": 3, "high": 2, "mid": 1, "low": 0}
    frame = pd.DataFrame(itertools.product(levels, repeat=5)).add_prefix("x")
    frame["outcome"] = frame.map(levels.get).mul([3, 3, 2, 1, 1]).sum(axis=1) > 15
    assert not leaks(frame)


def test_drift_with_interleaved_classes_is_no_leak():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(800, 5)).cumsum(axis=0)).add_prefix("x")
    frame["cause"] = random.normal(size=800)
    frame["outcome"] = frame.cause + random.normal(0, 1.5, 800) > 0
    assert not leaks(frame)
    assert leaks(frame, blocks=10)["order"]["kept_apart"] > 0.6


def test_copies_do_not_chain_blocks_together():
    frame = pd.concat([recordings(), recordings().sample(40, random_state=0)])
    table = table_of(frame, blocks=10)
    assert len(set(table.groups)) == 10
    for train, test in every_pair(table, 0.2):
        assert not set(frame.index[train]) & set(frame.index[test])


@pytest.mark.parametrize("key", ["drop", "categorical"])
def test_a_listed_identifier_still_keeps_its_rows_together(frame, key):
    frame["case_id"] = np.arange(len(frame)) % 40
    assert table_of(frame, **{key: ["case_id"]}).summary["group"] == "case_id"


def test_few_subjects_and_nested_identifiers(frame):
    rows = np.arange(len(frame))
    assert table_of(frame.assign(subject_id=rows % 8)).summary["group"] == "subject_id"
    nested = frame.assign(case_id=rows // 10, scan_id=rows // 2)
    assert table_of(nested).summary["group"] == "case_id"
    assert "group" not in table_of(frame.assign(subject=frame.ward, household=rows % 6)).summary


def test_a_column_with_all_the_signal_is_asked_about(frame):
    frame["outcome"] = frame.age > 50
    with pytest.raises(BakeoffError, match=r"'age' alone .* under `keep`; if not, under `drop`"):
        run_stages(small_study(frame))
    assert run_stages(small_study(frame, {"keep": ["age"]})).runs.test_accuracy[0] > 0.9


def test_a_counter_does_not_hide_recordings():
    assert "order" in leaks(recordings().assign(seconds=np.arange(800) / 4))


def test_natural_repeats_are_quiet():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (2000, 6)))
    frame["outcome"] = frame.sum(axis=1) % 2
    assert not leaks(frame)
    assert not len(table_of(frame).groups)


@needs_shared
def test_the_published_data_sets():
    data = SHARED / "data"
    beed = leaks(data / "BEED_Data.csv", "y", "accuracy", positive=[2, 3], repeats="split")["order"]
    spectf = leaks(data / "pmlb/spectf.tsv.gz", "target", repeats="split")["repeats"]
    clean2 = leaks(
        data / "pmlb/clean2.tsv.gz", "target", group="molecule_name", drop=["conformation_name"]
    )["group"]
    for found in (beed, spectf, clean2):
        assert found["as_split"] - found["kept_apart"] > 0.08
    assert spectf["detail"].startswith("82 rows")
    assert not leaks(data / "student-api.csv", "Target", positive=["Dropout"])
    assert not leaks(data / "poker-25010.csv", "CLASS", positive=list(range(1, 10)), sample=10000)
