"""The write-up's shape, and each of its statistics against an independent library."""

import re
import shutil
from pathlib import Path

import dcurves
import docx
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import bakeoff
from bakeoff.analysis import clinical
from bakeoff.analysis.head_to_head import duels, elo_ratings
from bakeoff.analysis.reliance import Probes
from bakeoff.report.exporting import latex
from bakeoff.report.report_data import ReportData
from tests.helpers import patients, run, run_stages, small_study


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cohort"))
        frame = patients(600).assign(site=np.resize(["Basel", "Lund", "{=SUM(1)} <w:p>"], 600))
        frame.loc[:8, "ward"] = "annex"
        keys = {"group": "site", "positive": "ill", "subgroups": ["ward", "age"]}
        models = {"lr": {"cutoff": {"sensitivity": 0.9}}}
        study = small_study(
            frame,
            keys,
            models=models,
            partitions=["loo"],
            metric="roc_auc",
            metrics=["sensitivity", "specificity", "npv", "mcc"],
        )
        return frame, run_stages(study, report=True)


def test_scores_at_a_cutoff_that_reaches_a_sensitivity(cohort):
    tested, run = cohort[1].predictions.query("part == 'test'"), cohort[1].runs.iloc[0]
    truth, said = tested.actual == "ill", tested.predicted == "ill"
    assert run.test_sensitivity == sk.recall_score(truth, said) == pytest.approx(0.9, abs=0.04)
    assert run.test_specificity == sk.recall_score(~truth, ~said)
    assert run.test_npv == sk.precision_score(~truth, ~said)
    assert run.test_mcc == pytest.approx(stats.pearsonr(truth, said).statistic)


def test_sites_and_subgroups_are_named_and_scored(cohort):
    frame, results = cohort
    table = pd.read_csv(results.folder / "tables/subgroups-t.csv").set_index("Value")
    tested = results.predictions.query("part == 'test'")
    lund = tested[(frame.site[tested.row - 2] == "Lund").to_numpy()]
    assert table.AUROC["Lund"].startswith(
        f"{sk.roc_auc_score(lund.actual == 'ill', lund['probability ill']):.3f} ("
    )
    assert table.AUROC["annex"] == "too few to judge"
    assert list(table.query("Column == 'age'").Rows.astype(int)) == list(
        pd.qcut(frame.age, 3).value_counts(sort=False)
    )
    described = pd.read_csv(results.folder / "tables/cohort.csv").set_index("Column")
    assert described["outcome: ill"]["age"].startswith(
        f"{frame.age[frame.outcome == 'ill'].median():g} ("
    )


def test_word_has_real_tables_in_order_each_introduced(cohort):
    document = docx.Document(cohort[1].folder / "paper.docx")
    main = "\n".join(paragraph.text for paragraph in document.paragraphs).partition("\nAppendix\n")[
        0
    ]
    for kind in ("Table", "Figure"):
        numbers = re.findall(rf"^{kind} (\w+)\. ", main, re.MULTILINE)
        assert numbers == [str(n) for n in range(1, len(numbers) + 1)] and len(numbers) > 2
        assert re.findall(rf"{kind} (\d+) [a-z]+", main) == numbers
    assert "{=SUM(1)} <w:p>" in {
        cell.text for table in document.tables for cell in table.columns[1].cells
    }


def test_coefficients_and_effects_are_the_models_own(here):
    frame = patients(500)[["age", "ward", "outcome"]]
    results = run_stages(
        small_study(frame, models={"lr": {"grid": {"C": [1e6]}}}, partitions=["cv3"])
    )
    X = (
        pd.get_dummies(frame.ward, dtype=float)
        .drop(columns=frame.ward.mode())
        .assign(age=stats.zscore(frame.age))
    )
    expected = sm.Logit(frame.outcome == "well", sm.add_constant(X)).fit(disp=0).params[1:]
    found = {
        name.removeprefix("ward: ").split(" vs ")[0]: v
        for name, v in next(results.details())["coefficients"].items()
    }
    assert found == pytest.approx(dict(expected), abs=0.01)
    frame["outcome"] = 10 * (frame.ward == "south") + np.random.default_rng(0).normal(0, 3, 500)
    data = ReportData(run_stages(small_study(frame, models={"linear": {}}, partitions=["cv3"])))
    shape = Probes(data.runs("t", "linear")[0], data.cohort("t").table).effect("ward")
    assert dict(shape) == pytest.approx(dict(frame.groupby("ward").outcome.mean()), abs=0.3)


def risks():
    random = np.random.default_rng(0)
    chances = expit(random.normal(-1, 1.5, 500))
    return (random.random(500) < expit(0.7 * logit(chances) + 0.3)).astype(int), chances


def test_calibration_equals_statsmodels():
    y, chances = risks()
    family = sm.families.Binomial()
    fits = (
        sm.GLM(y, sm.add_constant(logit(chances)), family).fit(),
        sm.GLM(y, np.ones(500), family, offset=logit(chances)).fit(),
    )
    for ours, theirs in zip(clinical.calibration_line(y, chances), fits, strict=True):
        assert (ours.value, *ours.interval) == pytest.approx(
            (theirs.params[-1], *theirs.conf_int()[-1]), abs=1e-4
        )


def test_net_benefit_and_bands():
    y, chances = risks()
    thresholds = np.array([0.05, 0.2, 0.6])
    curve = dcurves.dca(pd.DataFrame({"y": y, "risk": chances}), "y", ["risk"], list(thresholds))
    np.testing.assert_allclose(
        clinical.net_benefit(y, chances, thresholds), curve.net_benefit[curve.model == "risk"]
    )

    def sensitivity(y, chances):
        return np.interp(0.2, *sk.roc_curve(y, chances)[:2])

    expected = stats.bootstrap(
        (y, chances), sensitivity, paired=True, n_resamples=500, method="percentile", rng=0
    )
    assert clinical.curve_bands(y, chances, np.arange(500))[0, :, 20] == pytest.approx(
        expected.confidence_interval, abs=0.03
    )


def test_wilcoxon_and_elo():
    merit = pd.DataFrame(
        np.random.default_rng(0).normal([1, 0.5, 0], 1, (15, 3)), columns=list("abc")
    )
    (duel,) = duels(merit[["a", "c"]], "a", relative=False)
    assert (duel.wins, duel.p) == (
        (merit.a > merit.c).sum(),
        pytest.approx(stats.wilcoxon(merit.a, merit.c).pvalue),
    )
    rows, won, weights = [], [], []
    for i, j in ((0, 1), (0, 2), (1, 2)):
        wins = (merit.iloc[:, i] > merit.iloc[:, j]).sum()
        rows += [np.eye(3)[i] - np.eye(3)[j]] * 2
        won, weights = [*won, 1, 0], [*weights, wins + 0.5, 15 - wins + 0.5]
    strengths = (
        LogisticRegression(C=1e9, fit_intercept=False, tol=1e-9).fit(rows, won, weights).coef_[0]
    )
    expected = 1000 + 400 / np.log(10) * (strengths - strengths.mean())
    assert list(elo_ratings(merit).rating[list("abc")]) == pytest.approx(expected, abs=0.1)


def test_a_benchmark_leads_with_ranks_and_sets_its_focus_against_the_rest(here):
    study = small_study(models={"lr": {"grid": {}}, "nb": {"grid": {}}}, focus="lr", datasets={})
    for seed in range(5):
        patients(80, seed).to_csv(f"{seed}.csv", index=False)
        study["datasets"][f"d{seed}"] = {"source": f"{seed}.csv", "target": "outcome"}
    folder = run_stages(study, report=True).folder
    assert (
        re.search(r'<figure class="\w+" id="([\w-]+)"', (folder / "report.html").read_text())[1]
        == "ranks"
    )
    assert pd.read_csv(folder / "tables/focus.csv")[["Wins", "Ties", "Losses"]].sum(axis=None) == 5
    assert len(bakeoff.load(folder).leaderboard) == 5


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_greek_letters_and_signs_compile(here):
    cells = [[{"text": "β-blocker λ Δ ≥ 5 µg ≤ 9", "bold": False}]]
    table = latex({"name": "t", "caption": "c", "header": ["h"], "left": [True], "rows": cells})
    Path("t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{table}\end{{document}}"
    )
    assert "Output written" in run(["pdflatex", "-interaction=nonstopmode", "t.tex"])
