import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import bakeoff
from bakeoff.errors import BakeoffError
from bakeoff.report import verdict
from bakeoff.report.report_data import ReportData
from tests.helpers import ROOT, patients, run, run_stages, small_study

MARKUP, FORMULA = "<b>R&D_50%</b> #1", "=1+1"
WEAK = {"estimator": "sklearn.dummy.DummyClassifier", "title": "Weak"}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A rendered study in which every name is markup of some kind."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("awkward"))
        frame = (
            patients()
            .rename(columns={"age": r"$\frac{$ {{x}}"})
            .replace({"ill": "@SUM(A1)", "well": "*_#[a]"})
        )
        frame.loc[:3, "outcome"] = None
        study = small_study(frame, seeds=[1, 2, 3], title='#panic("x") <script>', authors=[MARKUP])
        study["datasets"] = {MARKUP: study["datasets"]["t"]}
        study["models"] = {FORMULA: {"learner": "lr"}, MARKUP: {"learner": "tree"}}
        return run_stages(study, report=True).folder.absolute()


def findings(study):
    return {each.lead: each.text for each in verdict.findings(ReportData(run_stages(study)))}


def test_claims_follow_the_results(here):
    study = small_study(patients(600), models={"lr": {}, "weak": WEAK}, partitions=["cv5"])
    said = findings(study)
    assert said["Recommended"].startswith("We recommend Logistic regression")
    assert "is more than noise" in said["Noise"]
    assert said["Audit"].startswith("The audit looked for copied rows")
    assert findings(study | {"metric": "log_loss"})["Recommended"].startswith(
        "We recommend Logistic regression"
    )
    assert "is more than noise" in findings(study | {"partitions": [0.8]})["Noise"]
    assert "Optimistic" in findings(study | {"partitions": ["all"]})
    assert "No model beats" in findings(study | {"models": {"weak": WEAK}})["Baseline"]


def test_names_stay_text_in_tables(awkward):
    summary = {
        end: next((awkward / "tables").glob(f"*summary.{end}")).read_text()
        for end in ("csv", "md", "tex")
    }
    assert r"\textless{}b\textgreater{}R\&D\_50\%\textless{}/b\textgreater{} \#1" in summary["tex"]
    assert r"\<b\>R\&D\_50%\</b\> \#1" in summary["md"]
    assert f"'{FORMULA}" in summary["csv"]
    for path in awkward.rglob("*.csv"):
        assert not re.search(r'(^|,)"?[=@]', path.read_text(), re.MULTILINE), path
    assert set(bakeoff.load(awkward).runs.model) == {FORMULA, MARKUP}
    assert {path.suffix for path in (awkward / "figures").iterdir()} == {".png", ".pdf"}


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_pdf_has_its_sections_and_names_stay_text(awkward):
    text = " ".join(run(["pdftotext", awkward / "paper.pdf", "-"]).split())
    for part in (
        "Abstract",
        "Methods",
        "Limitations",
        "References",
        MARKUP,
        FORMULA,
        '#panic("x")',
        r"$\frac{$",
    ):
        assert part in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_page_loads_nothing_and_fits_a_phone(awkward):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 375, "height": 700}
        )
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(address := (awkward / "report.html").as_uri())
        assert [url for url in requested if not url.startswith("data:")] == [address]
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.evaluate(
            "document.images.length > 3 && [...document.images].every(i => i.naturalWidth)"
        )
        assert page.inner_text("h1") == '#panic("x") <script>'
        assert page.inner_text(".authors") == MARKUP
        assert page.evaluate(
            "[...document.querySelectorAll('nav a')].every(a => document.querySelector(a.hash))"
        )


@pytest.mark.parametrize(
    "settings",
    [
        {"partitions": ["all"]},
        {
            "metric": "rmse",
            "dataset": {"target": "dose"},
            "models": {"ridge": {}},
            "partitions": [0.5, 100],
        },
    ],
)
def test_the_smallest_studies_render_with_a_template_of_their_own(here, frame, settings):
    Path("look").mkdir()
    Path("look/report.html.j2").write_text("{{ title }}: {{ abstract[0].text }}")
    folder = run_stages(small_study(frame, templates="look", **settings), report=True).folder
    assert re.match("1 model on t: .*the only model", (folder / "report.html").read_text())


def test_results_of_a_later_format_are_refused(here):
    Path("study.json").write_text('{"format": 2}')
    with pytest.raises(BakeoffError, match="later Bakeoff"):
        bakeoff.load(".")


def test_the_notebook(here, frame, monkeypatch):
    monkeypatch.setitem(
        os.environ, "BAKEOFF_RESULTS", str(run_stages(small_study(frame)).folder.absolute())
    )
    notebook = nbformat.read(ROOT / "notebooks/explore.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    assert all(cell.outputs for cell in notebook.cells if cell.cell_type == "code")


def test_the_authors_own_sections_stand_in_order_and_stay_text(here, frame):
    own = {
        "subtitle": "Autumn term",
        "abstract": "We asked <why>.",
        "introduction": "First\nline.\n\nSecond one.",
        "discussion": "It varies.",
        "conclusion": "It works.",
        "references": ["Zeta, 2020."],
    }
    dataset = {"target": "age", "above": "median", "class_names": ["younger", "older"]}
    results = run_stages(small_study(frame, dataset, **own), report=True)
    page = (results.folder / "report.html").read_text()
    parts = [
        "Autumn term",
        "&lt;why&gt;",
        "<p>First line.</p>",
        "<p>Second one.</p>",
        ">Methods</h2",
    ]
    places = [page.index(part) for part in [*parts, "It varies.", "It works.", "Zeta, 2020."]]
    assert places == sorted(places)
    assert results.record["data"]["t"]["classes"] == ["younger", "older"]
    assert results.record["data"]["t"]["counts"][1] == (frame.age > frame.age.median()).sum()
