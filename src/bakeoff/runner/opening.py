"""From what Snakemake or the command line was given to a study's plan."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from bakeoff.files import Json, read_json, sha256
from bakeoff.locations import WORKFLOW
from bakeoff.runner import fingerprints
from bakeoff.runner._snakemake_compat import Invocation
from bakeoff.runner.plan import Plan
from bakeoff.study.loading import find_study, load_study
from bakeoff.study.resolving import resolve

# `bakeoff run` names its study here, since Snakemake would parse a path in --config as YAML.
STUDY = "BAKEOFF_STUDY"


def make_plan(paths: list[Path], overrides: Json | None = None, environment: str = "") -> Plan:
    folders = [str(path.parent) for path in paths] or [os.getcwd()]
    sys.path += [folder for folder in folders if folder not in sys.path]  # for users' estimators
    fingerprints.forget_code()
    plan = Plan(
        resolve(load_study(paths, overrides)),
        folders,
        environment,
        {"paths": list(map(str, paths)), "overrides": overrides},
    )
    # A model with nothing to fit was checked when it last had, and checking imports its library.
    if unchecked := {str(step.place.model) for step in plan.of("tune") if not step.is_intact}:
        from bakeoff.models.checking import check_model

        for name in sorted(unchecked):
            check_model(name, plan.study.models[name], plan.study.task)
    return plan


def plan_as_it_ran(paths: list[Path]) -> Plan:
    """With the --config and the conda environment of the study's last run, if that had any."""
    plan = make_plan(paths)
    origin, record = (Path(plan.folder, name) for name in ("settings/origin.json", "study.json"))
    overrides = read_json(origin)["overrides"] if origin.is_file() else None
    environment = read_json(record).get("environment", "") if record.is_file() else ""
    return make_plan(paths, overrides, environment) if overrides or environment else plan


def plan_for(invocation: Invocation, config: Json) -> Plan:
    if named := config.pop("study", None) or os.environ.get(STUDY):
        paths = [find_study(str(named))]
    elif invocation.config_files:
        paths = [Path(path).absolute() for path in invocation.config_files]
        config = invocation.config_overrides
    else:
        paths = [] if config.keys() & {"extends", "datasets"} else [find_study("paper", WORKFLOW)]
    environment = sha256(WORKFLOW / "envs" / "requirements.txt") if invocation.uses_conda else ""
    return make_plan(paths, _typed(config), environment)


def _typed(value: Any) -> Any:
    """Snakemake leaves numbers as text inside a list or mapping given with --config."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    is_literal = isinstance(value, str) and re.fullmatch(
        r"-?(0|[1-9]\d*)(\.\d+)?(e-?\d+)?|null|true|false", value
    )
    return json.loads(value) if is_literal else value
