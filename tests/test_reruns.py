"""Each edit reruns what it touches and nothing else, and gives what a run from scratch gives."""

import os
import shutil
import sys
from collections import Counter
from pathlib import Path

from tests.helpers import ROOT, cli, jobs_run, patients, run, run_stages, small_study, write_study

SUMMARY = {"aggregate .", "report ."}
# In a process of its own, which imports the edited code. It leaves out Snakemake and the report.
FROM_SCRATCH = """
import pathlib, sys
from bakeoff.runner import direct, launch, opening

launch.collect_rarely()
for step in opening.make_plan([pathlib.Path(sys.argv[1])]).waiting()[:-1]:
    direct.run_step(step)
"""


def fits(datasets="a", partitions=(0.8,), seeds=(1,), models=("own", "tree"), splits=False):
    places = [f"{d}/{p}/{s}" for d in datasets for p in partitions for s in seeds]
    jobs = {
        f"{rule} {place}/{m}" for rule in ("tune", "evaluate") for place in places for m in models
    }
    return jobs | {f"split {place}" for place in places if splits} | SUMMARY


def data(name, download):
    return {f"{rule} {name}" for rule in ["prepare", "audit"] + ["download"] * download}


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def append(path, text):
    Path(path).write_text(Path(path).read_text() + text)


def reorder(study):
    for section in (study["models"], study["models"]["tree"]["grid"], study):
        for key in reversed(list(section)):
            section[key] = section.pop(key)
    append("mine/estimators.py", "# a comment\n")
    append("../tool/src/bakeoff/accelerate/shared_fits.py", "# a comment\n")
    for path in [*Path("../tool").rglob("*.py"), *Path().glob("*.*")]:
        if "kernel" not in path.name and "product" not in path.name:  # Numba would compile again
            os.utime(path)


def upgrade_library(_):
    shutil.move("../site-packages/gadget-1.0.dist-info", "../site-packages/gadget-2.0.dist-info")
    replace("../site-packages/gadget-2.0.dist-info/METADATA", "1.0", "2.0")


def set_grid(*values):
    return lambda study: study["models"]["own"].update(grid={"C": list(values)})


def add_template(study):
    Path("look").mkdir()
    Path("look/report.css").write_text("h1 { color: red }")
    study.update(title="Another title", templates="look")


OWN = ["own"]
# The edit, the jobs that it reruns, what `-n` says, and the logged model's fold fits by value of C.
EDITS = [
    ("nothing", lambda s: None, set(), None, {}),
    ("comments, order, touch", reorder, set(), "Nothing to do", {}),
    (
        "add a seed",
        lambda s: s["seeds"].append(2),
        fits(seeds=[2], splits=True),
        "new seed 2",
        None,
    ),
    ("remove a seed", lambda s: s["seeds"].pop(), SUMMARY, None, {}),
    ("widen a grid", set_grid(0.001, 0.01, 1), fits(models=OWN), "own's grid changed", {"1": 3}),
    ("narrow a grid", set_grid(0.01), fits(models=OWN), None, {}),
    ("add a metric", lambda s: s.update(metrics=["log_loss"]), SUMMARY, None, {}),
    ("title and template", add_template, SUMMARY, None, {}),
    (
        "edit a template",
        lambda s: append("look/report.css", "h2 { color: red }"),
        {"report ."},
        None,
        {},
    ),
    (
        "report code",
        lambda s: append("../tool/src/bakeoff/report/verdict.py", "X = 1\n"),
        {"report ."},
        None,
        {},
    ),
    (
        "estimator code",
        lambda s: replace("mine/estimators.py", "fit(X, y)\n", "fit(2 * X, y)\n"),
        fits(models=OWN),
        "estimator's code",
        {"0.01": 3},
    ),
    ("library version", upgrade_library, fits(models=OWN), None, {"0.01": 3}),
    (
        "fitting code",
        lambda s: replace("../tool/src/bakeoff/models/encoding.py", '"median"', '"mean"'),
        fits(),
        None,
        {"0.01": 3},
    ),
    (
        "a new metric in the catalogue",
        lambda s: replace(
            "../tool/src/bakeoff/scoring/catalogue.py",
            "METRICS = {",
            (
                "def mine(y, scores):\n    return 1.0\n\nMETRICS = {'mine': Metric('mine', "
                "scorer=Own(mine)),"
            ),
        ),
        set(),
        "Nothing to do",
        {},
    ),
    (
        "declare an input",
        lambda s: (
            Path("prior.txt").write_text("1"),
            s["models"]["own"].update(inputs="prior.txt"),
        ),
        fits(models=OWN),
        "own's inputs changed",
        {"0.01": 3},
    ),
    ("edit that input", lambda s: append("prior.txt", "2"), fits(models=OWN), None, {"0.01": 3}),
    (
        "the estimator's package",
        lambda s: append("mine/__init__.py", "SETTING = 1\n"),
        fits(models=OWN),
        "estimator's code",
        {"0.01": 3},
    ),
    ("add a model", lambda s: s["models"].update(nb={}), fits(models=["nb"]), None, {}),
    (
        "add a data set, remove a model",
        lambda s: (
            s["datasets"].update(b={"source": "b.csv", "target": "outcome"}),
            s["models"].pop("nb"),
        ),
        fits("b", splits=True) | data("b", True),
        None,
        None,
    ),
    (
        "target and sample",
        lambda s: s["datasets"]["b"].update(target="smoker", sample=150),
        fits("b", splits=True) | data("b", False),
        None,
        None,
    ),
    (
        "file content",
        lambda s: patients(seed=9).to_csv("a.csv", index=False),
        fits(splits=True) | data("a", True),
        "source or its content",
        None,
    ),
    (
        "add a partition, remove a data set",
        lambda s: (s["partitions"].append(0.5), s["datasets"].pop("b")),
        fits(partitions=[0.5], splits=True),
        None,
        None,
    ),
]


def test_the_edit_table(tmp_path, monkeypatch):
    for name in ("src", "rules", "scripts", "envs", "profiles", "studies"):
        shutil.copytree(ROOT / name, tmp_path / "tool" / name)
    shutil.copy(ROOT / "Snakefile", tmp_path / "tool")
    (library := tmp_path / "site-packages/gadget-1.0.dist-info").mkdir(parents=True)
    (library / "METADATA").write_text("Name: gadget\nVersion: 1.0\n")
    (library.parent / "gadget.py").touch()
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}/tool/src:{library.parent}")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    Path("mine").mkdir()
    Path("mine/__init__.py").touch()
    Path("mine/estimators.py").write_text(
        "import gadget\n" + (ROOT / "tests/estimators.py").read_text()
    )
    for seed, name in enumerate("ab"):
        patients(seed=seed).to_csv(f"{name}.csv", index=False)
    study = {
        "name": "s",
        "datasets": {"a": {"source": "a.csv", "target": "outcome"}},
        "partitions": [0.8],
        "seeds": [1],
        "folds": 3,
        "models": {
            "own": {"estimator": "mine.estimators.Logged", "grid": {"C": [0.001, 0.01]}},
            "tree": {"grid": {"max_depth": [2, 4], "min_samples_leaf": [1, 9]}},
        },
    }
    cli("run", write_study(study))

    for at, (name, edit, expected, reason, fold_fits) in enumerate(EDITS):
        before = jobs_run("results/s")
        Path("fits.log").write_text("")
        edit(study)
        path = write_study(study)
        append(path, f"\n# edit {at}\n")
        if at % 2:
            shutil.rmtree(".snakemake")
        if reason:
            assert reason in cli("run", path, "-n"), name
        cli("run", path, "--cores", 1 + at % 2, "--set-resources", f"tune:mem_mb={900 + at}")
        assert {job for job, _ in jobs_run("results/s") - before} == expected, name
        if fold_fits is not None:
            refits = Counter(Path("fits.log").read_text().split())
            refits.subtract(fold_fits)
            assert min(refits.values(), default=0) >= 0, name
            assert refits.total() == ("evaluate a/0.8/1/own" in expected), name
        if "aggregate ." in expected:
            fresh = tmp_path / f"fresh-{at}"
            fresh.mkdir()
            run([sys.executable, "-c", FROM_SCRATCH, path], cwd=fresh)
            for table in ("runs.csv", "scores.csv", "baseline.csv"):
                assert (fresh / "results/s" / table).read_bytes() == Path(
                    "results/s", table
                ).read_bytes(), name
    tables = "".join(path.read_text() for path in Path("results/s/tables").iterdir())
    assert "Naive Bayes" not in tables
    assert "h2 { color: red }" in Path("results/s/report.html").read_text()


def test_a_new_audit_hides_no_job_that_must_run(here, frame):
    study = write_study(small_study(frame, models={"tree": {"grid": {"max_depth": [2]}}}))
    cli("run", study, "--until", "aggregate")

    def rules_run(*forced):
        before = jobs_run("results/s")
        cli("run", study, "--until", "aggregate", "--forcerun", "audit", *forced)
        return {job.split()[0] for job, _ in jobs_run("results/s") - before} - {"aggregate"}

    assert rules_run() == {"audit"}
    assert rules_run("evaluate") == {"audit", "evaluate"}
    write_study(small_study(frame, models={"tree": {"grid": {"max_depth": [3]}}}))
    assert rules_run() == {"audit", "tune", "evaluate"}
    assert '"max_depth"":3' in Path("results/s/runs.csv").read_text().replace(" ", "")


def test_a_dry_run_speaks_of_what_was_asked_for(here, frame):
    run_stages(small_study(frame), report=True)
    forced = cli("run", "study.yaml", "-n", "--forcerun", "evaluate")
    assert "Would fit 1 of 1" in forced
    assert "Jobs by rule: aggregate 1, evaluate 1, report 1." in forced
    study = write_study(small_study(seeds=[1, 2, 3]))
    one = cli("run", study, "results/s/jobs/t/0.8/2/lr/predictions.parquet", "-n")
    assert "Would fit 1 of 3" in one
    assert "new seed 2" in one
    assert "report" not in one
    assert "Nothing to do" in cli("run", study, "results/s/jobs/t/0.8/1/split.npz", "-n")


def test_asking_for_one_file_by_name_is_never_stale(here, frame):
    for metrics in ([], ["f1"]):
        cli("run", write_study(small_study(frame, metrics=metrics)), "results/s/runs.csv")
    assert "test_f1" in Path("results/s/runs.csv").read_text()
