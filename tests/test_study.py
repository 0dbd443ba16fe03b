from pathlib import Path

import pytest

from bakeoff.errors import BakeoffError
from bakeoff.locations import built_in_studies
from bakeoff.runner.opening import make_plan
from bakeoff.study.loading import load_study
from tests.helpers import (
    ROOT,
    SNAKEMAKE,
    run,
    small_study,
    write_study,
)

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": [1]}, "unknown key 'seed'. Did you mean 'seeds'"),
        (
            {"dataset": {"postive": [1]}},
            "datasets.t: unknown key 'postive'. Did you mean 'positive'",
        ),
        ({"partitions": [1.5]}, "partitions: 1.5 is not a partition"),
        ({"seeds": [1, 1]}, "seeds: a value is listed twice"),
        ({"folds": 1}, "folds: .* greater than or equal to 2"),
        ({"dataset": {"above": "mean"}}, "above: write a number or median"),
        ({"dataset": {"class_names": ["a", "b"]}}, "class_names needs positive"),
        ({"datasets": {"beed": None}}, "name that study under `extends`"),
        ({"extends": "paper", "models": {"knn": None}}, "name. To add it, write knn: {}"),
        ({"models": {"m": {"estimator": "sklearn.svm.Svc"}}}, "Did you mean 'SVC'"),
        ({"models": {"m": {"estimator": "mine.py.Model"}}}, "ending: mine.Model"),
        ({"search": "plane"}, "Did you mean 'plain'"),
        ({"name": "../up"}, "name: '../up' is not valid"),
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"metric": "accuracy", "metrics": ["rmse"]}, "'rmse' does not score classification"),
        ({"models": {"lgb": {}}}, "Did you mean 'lgbm'"),
        (
            {"models": {"rf": {"grid": {"n_estimator": [1]}}}},
            r"models.rf.grid.n_estimator: .*'n_estimators'",
        ),
        ({"models": {"lgbm": {"params": {"num_leafs": 3}}}}, "Did you mean 'num_leaf"),
        ({"models": {"rf": {"grid": {"max_depth": ["None"]}}}}, "None is written null"),
        (
            {"models": {"rf": {"params": {"max_depth": 1}, "grid": {"max_depth": [2]}}}},
            "more than one",
        ),
        ({"models": {"lr": {"random": {"C": {"normal": [0, 1]}}}}}, "loguniform"),
        ({"models": {"m": {"estimator": "nowhere.Model"}}}, "cannot import nowhere.Model"),
        ({"models": {"m": {"estimator": "sklearn.svm.SVR"}}}, "cannot do classification"),
        ({"metric": "r2"}, "Logistic regression predicts classes.*ridge"),
        ({"models": {"rf": {"grid": {key: list(range(100)) for key in "abc"}}}}, "past the limit"),
    ],
)
def test_a_mistake_names_the_key_and_the_remedy(change, message):
    with pytest.raises(BakeoffError, match=message):
        make_plan([write_study(small_study(**change))])


def test_extends_merges_replaces_and_removes():
    Path("mine.yaml").write_text(
        "extends: paper\nseeds: [7]\n"
        "datasets: {poker: null, beed: {source: b.csv, positive: [yes]}}\n"
        "models: {rf: {grid: {max_depth: [3]}}, nn: {params: {tol: 1e-3}}}\n"
    )
    study = load_study([Path("mine.yaml").absolute()])
    assert (study.name, study.seeds, [p.size for p in study.partitions]) == (
        "mine",
        [7],
        [0.2, 0.5, 0.8],
    )
    assert list(study.datasets) == ["beed", "student"]
    beed = study.datasets["beed"]
    assert [(s.location, s.sha256) for s in beed.source] == [(str(Path("b.csv").resolve()), [])]
    assert (beed.target, beed.positive) == ("y", ["yes"])
    assert study.models["rf"].grid == [{"max_depth": [3]}]
    assert study.models["nn"].params.items() >= {"tol": 0.001, "max_iter": 1000}.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", "duplicate key"),
        ("a: [", "not valid YAML"),
        ("a,b", "bakeoff init"),
        ("extends: s.yaml", "extends itself"),
    ],
)
def test_a_broken_file(text, message):
    Path("s.yaml").write_text(text)
    with pytest.raises(BakeoffError, match=message):
        load_study([Path("s.yaml").absolute()])


@pytest.mark.parametrize("name", built_in_studies())
def test_built_in_studies_are_valid(name):
    assert make_plan([built_in_studies()[name]]).study.name == name


def test_snakemake_runs_the_paper_by_default_and_a_configfile_alone(frame):
    dry_run = [*SNAKEMAKE, "--snakefile", ROOT / "Snakefile", "--cores", "1", "-n"]
    assert run(dry_run).count("rule tune:") == 81
    assert run([*dry_run, "--config", "seeds=[1]", "partitions=[0.5]"]).count("rule tune:") == 9
    output = run([*dry_run, "--configfile", write_study(small_study(frame))])
    assert output.count("rule tune:") == 1
    assert "beed" not in output
    output = run([*dry_run, "--configfile", write_study(small_study(fold=3))], succeeds=False)
    assert "Did you mean 'folds'" in output
    assert "Traceback" not in output


def test_a_title_is_inherited_only_by_the_same_comparison(here):
    def title(**changes):
        return load_study([write_study({"extends": "paper", **changes})]).title

    assert "three UCI data sets" in title(seeds=[1])
    assert title(models={"svm": {}}) is None
    assert title(datasets={"poker": None}, title="Mine") == "Mine"


def test_another_table_under_an_inherited_name_is_not_cited_as_the_old_one():
    own = {"student": {"source": "marks.csv", "target": "passed", "positive": ["yes"]}}
    dataset = load_study([write_study({"extends": "paper", "datasets": own})]).datasets["student"]
    assert (dataset.title, dataset.citation, dataset.repeats) == (None, None, "together")
