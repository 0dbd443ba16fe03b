"""From a wheel, a git URL, another Snakefile and a cluster."""

import json
import os
import shutil
import signal
import site
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import sklearn

import bakeoff
from bakeoff.runner import fingerprints, scheduler
from bakeoff.runner.direct import run_step
from bakeoff.runner.opening import make_plan
from bakeoff.runner.resources import Estimates
from tests.helpers import (
    BAKEOFF,
    ROOT,
    SNAKEMAKE,
    cli,
    heed_interrupts,
    run,
    small_study,
    wait_for,
    write_study,
)

pytestmark = pytest.mark.usefixtures("here")
RUNS = "results/demo/runs.csv"


def slurm_is_up():
    return shutil.which("sinfo") and Path("/var/tmp/bakeoff-slurm").is_dir()


def install(requirement, folder):
    """Into a new environment that borrows this one's libraries, but not its Bakeoff."""
    run([sys.executable, "-m", "venv", "--without-pip", folder])
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    python = folder / "bin/python"
    run(
        [
            python,
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--no-build-isolation",
            "--no-index",
            "--ignore-installed",
            requirement,
        ]
    )
    assert run([python, "-c", "import bakeoff; print(bakeoff.__file__)"]).startswith(str(packages))
    return folder / "bin/bakeoff"


def run_demo(command, folder, *options):
    folder.mkdir()
    output = run([command, "run", "demo", *options], cwd=folder)
    assert "Random forest" in output
    assert "results/demo/report.html" in output
    assert list(bakeoff.load(folder / "results/demo").runs.status) == ["ok"] * 36
    return (folder / RUNS).read_bytes()


def installed_files(environment):
    package = next(environment.glob("lib/*/site-packages/bakeoff"))
    files = [path for path in package.rglob("*") if "__pycache__" not in path.parts]
    return {path.relative_to(package): path.read_bytes() for path in files if path.is_file()}


def install_wheel(here):
    run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", here, ROOT])
    return install(next(here.glob("*.whl")), here / "env")


def test_a_git_url_installs_what_the_wheel_does(here):
    tracked = run(["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), tracked.splitlines()):
        (here / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, here / "clone" / name)
    for step in (["init"], ["add", "."], ["commit", "-m", "copy"]):
        run(["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *step], cwd="clone")
    command = install(f"git+{(here / 'clone').as_uri()}", here / "from-git")
    assert "Would fit 36 of 36" in run([command, "run", "demo", "-n"])
    install_wheel(here)
    assert installed_files(here / "from-git") == installed_files(here / "env")


def test_the_demo_from_a_wheel_and_through_slurm(here):
    command = install_wheel(here)
    local = run_demo(command, here / "empty")
    if not slurm_is_up():
        pytest.skip(
            "the wheel works; its run through SLURM needs the cluster that `.ci/slurm "
            "start` sets up"
        )
    options = [
        "--slurm-status-command",
        "squeue",
        "--slurm-no-account",
        "--slurm-init-seconds-before-status-checks",
        "2",
        "--seconds-between-status-checks",
        "2",
    ]
    assert run_demo(command, here / "cluster", "--profile", "slurm", *options) == local
    submitted = subprocess.check_output(
        ["squeue", "--states=all", "--noheader", "--format=%Z"], text=True
    )
    assert 0 < submitted.count(str(here / "cluster")) < 18  # for 92 jobs


def test_the_generic_profile_retries_a_dead_job_with_more_memory(frame):
    shutil.copy(ROOT / "tests/estimators.py", ".")
    Path("fault").write_text("crash")
    study = write_study(small_study(frame, models={"own": {"estimator": "estimators.Logged"}}))
    Path("submit").write_text(
        '#!/bin/sh\necho "$@" >> submitted\nshift 3\nsh "$1" > /dev/null 2>&1 &\necho $!\n'
    )
    command = "sh submit {threads} {resources.mem_mb} {resources.runtime}"
    options = ["--seconds-between-status-checks", 1, "--retries", 1, "--until", "evaluate"]
    cli("run", study, "--profile", "generic", "--cluster-generic-submit-cmd", command, *options)
    _data, first, second = (line.split() for line in Path("submitted").read_text().splitlines())
    assert int(second[1]) == pytest.approx(2 * int(first[1]), abs=2)
    assert "SIGSEGV" in next(Path("results/s/jobs").rglob("result.json")).read_text()


def test_a_model_asks_for_its_own_resources_and_refits_nothing_for_them(frame):
    own = {"resources": {"gpu": 1, "queue": "gpus", "mem_mb": 4321}}
    study = write_study(small_study(frame, models={"lr": {}, "tree": own}))
    Path("submit").write_text(
        '#!/bin/sh\ngrep "^# properties" "$1" >> submitted\nsh "$1" > /dev/null 2>&1 &\necho $!\n'
    )
    options = ["--profile", "generic", "--cluster-generic-submit-cmd", "sh submit"]
    options += ["--seconds-between-status-checks", 1, "--default-resources", "queue=main"]
    cli("run", study, *options, "--until", "evaluate")
    lines = Path("submitted").read_text().splitlines()
    asked = [json.loads(line.partition("=")[2])["resources"] for line in lines]
    assert Counter((each["queue"], each.get("gpu"), each["mem_mb"] == 4321) for each in asked) == {
        ("main", None, False): 2,
        ("gpus", 1, True): 1,
    }
    write_study(small_study(frame, models={"lr": {}, "tree": {}}))
    assert "Would fit 0 of 2" in cli("run", study, "-n")


def test_reading_a_table_gets_memory_for_the_file_and_not_for_its_sample():
    source = {"location": "uci:31", "shape": [581_012, 55]}
    table = {"source": [source], "target": "y", "sample": 5000}
    plan = make_plan([], {"name": "s", "datasets": {"t": table}, "models": {"lr": {}}})
    asked = {r: Estimates(plan).mem_mb(plan.of(r)[0], 1, 1) for r in ("prepare", "tune")}
    assert asked["prepare"] > 3000 > asked["tune"]


def test_the_record_has_the_versions_that_jobs_ran_with(frame, monkeypatch):
    """Under conda, the environment that plans a run is another one."""
    with monkeypatch.context() as planner:
        planner.setattr(fingerprints, "versions", lambda _: {"scikit-learn": "the planner's"})
        plan = make_plan([Path(write_study(small_study(frame))).absolute()])
    fingerprints.reading_versions.cache_clear()
    for step in plan.waiting()[:-1]:
        run_step(step)
    assert bakeoff.load("results/s").record["versions"]["scikit-learn"] == sklearn.__version__


def test_a_job_gets_any_text_whole_however_long(frame):
    text = "it's $(touch a) `touch b` {output} \\n é\n" * 5000  # past Linux's limit on an argument
    cli("run", write_study(small_study(frame, description=text)), "--until", "aggregate")
    assert bakeoff.load("results/s").study["description"] == text
    assert not Path("a").exists() and not Path("b").exists()


def test_as_a_module_with_snakemakes_own_report(frame):
    write_study(small_study(frame))
    Path("Snakefile").write_text(
        "from bakeoff.locations import WORKFLOW\n"
        "module comparison:\n"
        "    snakefile: str(WORKFLOW / 'Snakefile')\n"
        "    config: {'study': 'study.yaml'}\n"
        "use rule * from comparison as bakeoff_*\n"
        "onstart: comparison.session.start()\n"
        "onsuccess: comparison.session.finish()\n"
        "onerror: comparison.session.show_messages()\n"
        "rule mine:\n"
        "    input: rules.bakeoff_all.input\n"
        "    output: 'copy.csv'\n"
        "    shell: 'cp {input[0]} {output}'\n"
    )
    run([*SNAKEMAKE, "--cores", 2, "mine"])
    assert Path("copy.csv").read_text().startswith("dataset,partition,seed,model,status,params")
    cli("run", "study.yaml", "--report", "snakemake.html")
    assert "runs.csv" in Path("snakemake.html").read_text()


def through_sbatch(frame):
    """A study with a model that hangs, and the options that submit it with the generic profile."""
    shutil.copy(ROOT / "tests/estimators.py", ".")
    Path("fault").write_text("hang")
    study = write_study(small_study(frame, models={"own": {"estimator": "estimators.Logged"}}))
    submit = ["--cluster-generic-submit-cmd", "sbatch --output=/dev/null"]
    return [
        *BAKEOFF,
        "run",
        study,
        "--profile",
        "generic",
        *submit,
        "--seconds-between-status-checks",
        "1",
    ]


def own_jobs():
    listed = run(
        ["squeue", "--noheader", "--states=pending,running", "--format=%i %Z"]
    ).splitlines()
    return [line.split()[0] for line in listed if line.split()[1] == str(Path.cwd())]


@pytest.mark.skipif(not slurm_is_up(), reason="needs the cluster of `.ci/slurm start`")
def test_a_job_that_the_scheduler_ends_on_every_try_is_a_reported_failure(frame):
    process = subprocess.Popen([*through_sbatch(frame), "--retries", "1", "--until", "aggregate"])
    wait_for(process, "fits.log")
    run(["scancel", *own_jobs()])
    assert process.wait(200) == 0
    (failure,) = bakeoff.load("results/s").record["failures"]
    assert failure["error"] == "the scheduler ended it on every try"


@pytest.mark.skipif(not slurm_is_up(), reason="needs the cluster of `.ci/slurm start`")
def test_a_submitted_jobs_question_reaches_the_terminal(frame):
    command = through_sbatch(frame.assign(verdict=frame.outcome))
    command[command.index("sbatch --output=/dev/null")] += " --comment={resources.mem_mb}"
    done = subprocess.run([*command, "--retries", "1"], capture_output=True, text=True)
    assert done.returncode
    assert "drop: [verdict]" in done.stderr
    listed = run(["squeue", "--noheader", "--states=all", "--format=%Z %k"]).splitlines()
    asked = [line.split()[1] for line in listed if line.split()[0] == str(Path.cwd())]
    assert len(asked) == 2
    assert asked[0] == asked[1]


@pytest.mark.skipif(not slurm_is_up(), reason="needs the cluster of `.ci/slurm start`")
def test_an_interrupt_cancels_submitted_jobs_even_during_a_status_check(frame):
    Path("status.sh").write_text(
        "if [ -e fits.log ]; then touch checking; sleep 30; fi\n"
        f'{sys.executable} {scheduler.__file__} status "$1"\n'
    )
    process = subprocess.Popen(
        [*through_sbatch(frame), "--cluster-generic-status-cmd", "sh status.sh"],
        start_new_session=True,
        preexec_fn=heed_interrupts,
    )
    wait_for(process, "checking")
    assert own_jobs()
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60)
    assert not own_jobs()
