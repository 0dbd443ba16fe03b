"""Private names of Snakemake and scikit-learn stand in one module each, and still mean the same."""

import ast
import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import check_scoring, get_scorer

from bakeoff import _sklearn_compat as compat
from tests.helpers import ROOT, SNAKEMAKE, run

PROBE = """
import json
from bakeoff.runner._snakemake_compat import Invocation
invocation = Invocation(workflow)
names = [name for name, member in vars(Invocation).items() if isinstance(member, property)]
seen = {"config_files": invocation.config_files}

def look(wildcards):
    if not (invocation.executes or invocation.is_dry):
        print("SEEN False")
        return []
    seen.update({name: getattr(invocation, name) for name in names if name != "config_files"})
    assert invocation.default_resource('absent', wildcards) is None
    print("SEEN", json.dumps(seen, default=sorted))
    return []

rule probe:
    input: look

onstart:
    assert workflow.scheduler.job_rate_limiter
    invocation.lift_default_rate_limit()
    assert not workflow.scheduler.job_rate_limiter
    assert workflow.group_settings.group_components == {}
"""


def test_snakemakes_private_state(here):
    Path("Snakefile").write_text(PROBE)
    Path("c.yaml").write_text("a: 1")

    def seen(*options):
        return json.loads(run([*SNAKEMAKE, *options]).partition("SEEN")[2].splitlines()[0])

    assert seen(
        "-c3", "--retries", 2, "--configfile", "c.yaml", "--config", "bb=2", "-R", "probe"
    ) == {
        "config_files": [str(Path("c.yaml").absolute())],
        "config_overrides": {"bb": 2},
        "cores": 3,
        "executes": True,
        "forced": ["probe"],
        "forces_all": False,
        "is_dry": False,
        "is_local": True,
        "is_main": True,
        "n_submitted_jobs": 0,
        "retries": 2,
        "submit_command": "",
        "uses_conda": False,
    }
    assert (
        seen("-n", "-F").items() >= {"executes": False, "is_dry": True, "forces_all": True}.items()
    )
    assert "SEEN False" in run([*SNAKEMAKE, "--dag"])


def test_scikit_learns_private_names():
    X, y = np.arange(20.0).reshape(10, 2), np.arange(10) % 2
    assert compat.response_methods(get_scorer("roc_auc")) == ["decision_function", "predict_proba"]
    assert compat.is_made_from_metric(get_scorer("r2"))
    assert compat.calls_score_method(check_scoring(Ridge()))
    assert list(compat.named_scorers(check_scoring(Ridge(), ["r2"]))) == ["r2"]
    assert compat.as_forest_input(RandomForestRegressor(1).fit(X, y), X).dtype == np.float32
    assert compat.SigmoidCalibration().fit(y * 1.0, y).predict(np.array([0.0, 1])) == pytest.approx(
        [1 / 7, 6 / 7], abs=1e-3
    )
    for check in (
        lambda: compat.validate_parameters(Ridge(alpha=-1)),
        lambda: compat.validate_parameter(Ridge, "alpha", -1),
    ):
        with pytest.raises(ValueError, match="alpha"):
            check()
    search = compat.OpenGridSearchCV(Ridge(), {"alpha": [1e9, 1]}, cv=2).fit(X, X[:, 0])
    assert (search._winner_index("score"), search._has_callbacks()) == (1, False)


def test_no_other_module_uses_a_private_name():
    for path in [*(ROOT / "src").rglob("*.py"), *(ROOT / "scripts").glob("*.py")]:
        if path.name.endswith("_compat.py"):
            continue
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(
                ("sklearn", "snakemake")
            ):
                names = [*node.module.split("."), *(alias.name for alias in node.names)]
                assert not any(name.startswith("_") for name in names), path
            if isinstance(node, ast.Attribute):
                assert getattr(node.value, "id", None) != "workflow", path
                assert not node.attr.startswith(("_validate", "_scorers", "_response")), path
