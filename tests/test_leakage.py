"""Rows that belong together stay together, and the audit asks only where it has evidence."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from bakeoff.data.splitting import Splitter
from bakeoff.errors import BakeoffError
from bakeoff.leakage.audit import examine
from bakeoff.study.partition import Partition
from bakeoff.study.schema import Preparation
from tests.helpers import SHARED, needs_shared, patients, recordings, summary_of, table_of

pytestmark = pytest.mark.usefixtures("here")


def leaks(source, target="outcome", metric="roc_auc", **settings):
    task = "regression" if metric == "r2" else "classification"
    table = table_of(source, target, task, **settings)
    return {f.kind: f for f in examine(table, Preparation(target=target, **settings), metric).leaks}


def every_pair(table, partition):
    for split in Splitter(table, 1).splits(Partition.parse(partition), 3, None):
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
    assert leaks(doubled)["repeats"].closed
    found = leaks(doubled, repeats="split")["repeats"]
    assert not found.closed
    assert found.as_split > 0.95 > 0.9 > found.kept_apart


@pytest.mark.parametrize("settings", [{}, {"group": "volunteer"}])
def test_an_experiments_conditions_are_no_copies(settings):
    design = itertools.product(range(20), ["read", "listen"], ["point", "speak"])
    frame = pd.DataFrame(design, columns=["volunteer", "task", "reply"])
    frame["condition"] = frame.task + " and " + frame.reply
    frame["outcome"] = 9 * (frame.task == "read") + np.random.default_rng(0).normal(size=80)
    frame = frame if settings else frame.drop(columns="volunteer")
    table = table_of(frame, task="regression", **settings)
    assert len(np.unique(table.groups)) == (20 if settings else 0)
    assert "repeats" not in leaks(frame, metric="r2", **settings)


def test_copies_that_tie_every_group_together_are_named(frame):
    frame["site"] = list("ABCD") * 50
    frame = pd.concat([frame, frame[:20].assign(site=list("BCDA") * 5)])
    with pytest.raises(BakeoffError, match="different values of 'site' are copies"):
        table_of(frame, group="site")


def test_a_column_that_gives_the_target_away(frame):
    frame["discharged"] = frame.seen.where(frame.outcome == "well")
    assert leaks(frame)["giveaway"].remedy == {"drop": ["discharged"]}


def test_a_recurring_identifier():
    visits = patients(100).loc[np.repeat(range(100), 4)].sample(frac=1, random_state=0)
    visits["dose"] += np.random.default_rng(0).normal(size=400).round(2)
    visits["patient_id"] = visits.index
    assert not leaks(visits, repeats="split")["group"].closed
    assert leaks(visits)["group"].closed
    for train, test in every_pair(table_of(visits), 0.7):
        assert not set(visits.index[train]) & set(visits.index[test])


@pytest.mark.parametrize(
    ("name", "spelling"),
    [("Patient", "{}"), ("patientid", "{}"), ("Subject No.", "{}")],
)
def test_subjects_stay_together_however_their_column_is_written(frame, name, spelling):
    people = np.arange(len(frame)) % 50
    frame[name] = list(map(spelling.format, people))
    for train, test in every_pair(table_of(frame), 0.7):
        assert not set(people[train]) & set(people[test])


def test_the_subject_outranks_other_identifiers_and_sparse_remarks(frame):
    rows = np.arange(len(frame))
    frame = frame.assign(
        patient_id=rows // 5,
        visit_id=np.where(rows < 195, rows * 7, 0),
        remark=[f"seen by {n * 'x'}" if n % 2 else "" for n in rows],
    )
    assert summary_of(frame).group == "patient_id"
    assert summary_of(frame.assign(client_id=rows // 10)).group == "client_id"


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
    assert leaks(frame.sample(frac=1, random_state=0))["group"].remedy == {"group": "who"}


@pytest.mark.parametrize(
    ("n_subjects", "n_rows", "spelling"),
    [
        (100, 6, "1{:03}"),
        (15, 40, "{}"),
        (30, 30, "n{:c}"),
        (150, 4, "PT-{:04}"),
        (150, 4, "7{}1234"),
    ],
)
def test_subjects_are_found_by_evidence_however_they_are_written(n_subjects, n_rows, spelling):
    frame = recordings(n_subjects * n_rows, n_rows)
    names = np.random.default_rng(1).permutation(n_subjects) + 192
    frame["xyz"] = [spelling.format(name) for name in names.repeat(n_rows)]
    frame["batch_id"] = np.arange(len(frame)) % 37
    found = leaks(frame.sample(frac=1, random_state=0))["group"]
    assert (found.remedy, found.is_question) == ({"group": "xyz"}, True)
    assert found.kept_apart < 0.75 < 0.95 < found.as_split


def test_a_harmless_subject_does_not_end_the_search():
    frame = recordings(600, 6).assign(mouse=np.arange(600) // 6, customer_id=np.arange(600) % 290)
    assert leaks(frame.sample(frac=1, random_state=0))["group"].remedy == {"group": "mouse"}


def test_repeated_measurements_are_found_by_their_layout():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(itertools.product(range(20), range(0, 24, 2)), columns=["chick", "day"])
    frame["outcome"] = frame.day * random.uniform(5, 15, 20)[frame.chick] + random.normal(size=240)
    assert leaks(frame, metric="r2")["group"].remedy == {"group": "chick"}


@pytest.mark.parametrize("seed", range(3))
def test_a_subjects_own_effect_counts_though_a_forest_cannot_learn_it(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(itertools.product(range(1, 301), range(3)), columns=["plot", "day"])
    frame = frame.join(pd.DataFrame(random.normal(size=(900, 15))).add_prefix("x"))
    frame["outcome"] = frame.day + random.normal(0, 0.3, 900)
    assert not leaks(frame, metric="r2")
    frame["outcome"] += random.normal(size=300).repeat(3)
    found = leaks(frame, metric="r2")["group"]
    assert found.remedy == {"group": "plot"}
    assert found.kept_apart < 0.45 < found.as_split < 0.96  # without and with the plots' effects


def test_an_amount_with_a_steep_effect_is_no_subject():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 20))).add_prefix("x")
    frame["staff"] = random.integers(1, 60, 400)
    frame["outcome"] = np.log(frame.staff) + random.normal(0, 0.03, 400)
    assert "group" not in leaks(frame, metric="r2")


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("code", "I1{:02}"),
        ("plane", "A3{:02}"),
        ("course", "MATH1{:02}"),
        ("product_category_id", "{}"),
    ],
)
def test_what_is_merely_shaped_like_a_code_stays_a_feature(name, spelling):
    frame, codes = patients(1000), np.arange(1000) % 25
    frame[name] = list(map(spelling.format, codes))
    frame.loc[codes % 3 == 0, "outcome"] = "ill"
    assert name in table_of(frame).X
    assert not leaks(frame)


def test_a_gas_named_no_is_an_amount(frame):
    assert "NO" in table_of(frame.assign(NO=np.arange(200) * 7 % 45)).X


@pytest.mark.parametrize("blank", ["none", 0])
def test_a_giveaway_whose_blanks_are_written_out(blank):
    frame = patients(600)
    filled = (frame.outcome == "ill") & (frame.index % 5 > 0)
    values = frame.age if blank == 0 else np.array(["fall", "fever", "other"])[frame.age % 3]
    frame["reason"] = np.where(filled, values, blank)
    assert leaks(frame)["giveaway"].remedy == {"drop": ["reason"]}


@pytest.mark.parametrize(
    ("rule", "metric"),
    [
        (lambda f: f.a + f.b, "r2"),
        (lambda f: f.a * f.b, "r2"),
        (lambda f: f.a + f.b > 11, "roc_auc"),
        (lambda f: (f.a > 4) & (f.b > 4), "roc_auc"),
    ],
)
def test_a_target_that_a_few_columns_determine(rule, metric):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 10, (500, 5)), columns=list("abcde"))
    assert leaks(frame.assign(outcome=rule), metric=metric)["giveaway"].remedy == {
        "drop": ["a", "b"]
    }


@pytest.mark.parametrize(
    "jitter", [{"x0": 1}, dict.fromkeys(["x0", "x1", "x2", "x3", "x4"], 0.001)]
)
def test_near_copies(jitter):
    random = np.random.default_rng(0)
    frame = pd.concat([recordings(300, 1)] * 2).sample(frac=1, random_state=0)
    for name, size in jitter.items():
        frame[name] += random.normal(0, size, 600)
    assert leaks(frame)["repeats"].remedy == {"repeats": "near"}
    for train, test in every_pair(table_of(frame, repeats="near"), 0.7):
        assert not set(frame.index[train]) & set(frame.index[test])


def test_a_date_that_orders_the_rows_asks_for_later_rows():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"day": pd.date_range("2020-01-01", periods=800), "x": random.normal(size=800)}
    )
    frame["outcome"] = random.normal(size=800).cumsum() + frame.x
    for rows in (frame, frame.sample(frac=1, random_state=0)):
        assert leaks(rows, metric="r2")["time"].remedy == {"time": "day"}
    assert not leaks(frame, metric="r2", keep=["day"])


def test_likely_missing_codes_are_pointed_out_and_left(frame):
    frame.loc[:30, "age"], frame.loc[:9, "dose"] = -9, 999
    notes = " ".join(summary_of(frame).notes)
    assert "`missing: [-9]`" in notes and "`missing: [999]`" in notes
    assert table_of(frame).X.age.min() == -9


def test_spellings_of_one_identifier_are_one_group(frame):
    forms = ["H{:04}", "h-{:04} ", "H {:04}"]
    frame["mrn"] = [forms[n % 3].format(n % 40) for n in range(len(frame))]
    assert len(set(table_of(frame).groups)) == 40


def test_a_column_filled_in_for_one_class_alone():
    frame = patients(600)
    frame["stay"] = frame.dose.where((frame.outcome == "ill") & (frame.index % 5 > 0))
    assert leaks(frame)["giveaway"].remedy == {"drop": ["stay"]}


def test_tuning_by_time_starts_once_both_classes_have_occurred(frame):
    frame.loc[frame.seen.rank() < 40, "outcome"] = "well"
    table = table_of(frame, time="seen")
    (split,) = Splitter(table, 1).splits(Partition.parse(0.8), 5, None)
    assert [len(set(table.y[split.train[fit]])) for fit, _ in split.folds] == [2] * 4


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_clean_tables_are_quiet(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    assert not leaks(frame, "target", "r2" if name == "diabetes" else "accuracy")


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
    assert leaks(frame, blocks=10)["order"].kept_apart > 0.6


def test_copies_do_not_chain_blocks_together():
    frame = pd.concat([recordings(), recordings().sample(40, random_state=0)])
    table = table_of(frame, blocks=10)
    assert len(set(table.groups)) == 10
    for train, test in every_pair(table, 0.2):
        assert not set(frame.index[train]) & set(frame.index[test])


@pytest.mark.parametrize("key", ["drop", "categorical"])
def test_a_listed_identifier_still_keeps_its_rows_together(frame, key):
    frame["patient_id"] = np.arange(len(frame)) % 40
    assert summary_of(frame, **{key: ["patient_id"]}).group == "patient_id"


def test_few_subjects_and_nested_identifiers(frame):
    rows = np.arange(len(frame))
    assert summary_of(frame.assign(subject_id=rows % 8)).group == "subject_id"
    nested = frame.assign(patient_id=rows // 10, scan_id=rows // 2)
    assert summary_of(nested).group == "patient_id"
    assert not summary_of(frame.assign(subject=frame.ward, household=rows % 6)).group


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
        assert found.as_split - found.kept_apart > 0.08
    assert spectf.detail.startswith("82 rows")
    assert not leaks(data / "student-api.csv", "Target", positive=["Dropout"])
    assert not leaks(data / "poker-25010.csv", "CLASS", positive=list(range(1, 10)), sample=10000)


def test_a_declared_category_with_only_its_own_effect_raises_no_question():
    random = np.random.default_rng(0)
    lecturer = random.integers(300, size=4000)
    frame = pd.DataFrame(random.integers(6, size=(4000, 3))).add_prefix("x")
    frame["lecturer"], frame["dept"] = lecturer, lecturer % 12
    frame["outcome"] = random.normal(size=300)[lecturer] + random.normal(0, 2, 4000)
    assert not leaks(frame, metric="r2", categorical=["lecturer", "dept"])


def test_whole_numbers_that_never_tie_by_design_are_an_id_under_any_name():
    random = np.random.default_rng(0)
    frame = patients(600).assign(
        lfd=random.permutation(1500)[:600] + 7000, paid=random.permutation(10**6)[:600]
    )
    assert summary_of(frame).left_out == {"lfd": "it numbers the rows"}


def test_a_give_away_is_found_on_few_rows_and_behind_its_twin():
    random = np.random.default_rng(0)
    frame = patients(90).assign(grams=np.sort(random.normal(2800, 700, 90)).round())
    frame["outcome"] = frame.grams < 2500
    assert leaks(frame.drop(columns="seen"))["giveaway"].remedy == {"drop": ["grams"]}
    frame = patients(600)
    frame["spent"] = (frame.outcome == "ill") * random.uniform(1, 9, 600).round(2)
    frame["share"] = frame.spent / 10 + random.uniform(0, 0.3, 600)
    assert leaks(frame)["giveaway"].remedy == {"drop": ["spent", "share"]}
