"""`runs.csv`, the fold scores and timings behind it, and the record of what was run."""

import json
import platform
from collections import defaultdict
from importlib import metadata

import pandas as pd

from bakeoff import __version__
from bakeoff.analysis.fold_scores import PARTS, baseline, fold_scores
from bakeoff.analysis.results import FORMAT, KEYS
from bakeoff.analysis.stored import read_blocks
from bakeoff.files import Json, read_json, write_json, write_text
from bakeoff.scoring import metrics
from bakeoff.spreadsheet import write_csv
from bakeoff.stages.job import Job

_PACKAGES = ("scikit-learn", "numpy", "scipy", "pandas", "numba")


def run(job: Job) -> None:
    job.clear_other_stamps()
    study, folder = job.spec["study"], job.outputs["runs"].parent
    names = study["metrics"]
    runs, scores, baselines, timings, failures = [], [], {}, [], []
    for entry in job.spec["tuples"]:
        key = {name: entry[name] for name in KEYS}
        result = read_json(folder / entry["result"])
        if result["status"] != "ok":
            runs.append(key | {"status": "failed"})
            failures.append(key | {"error": result["error"]})
            continue
        blocks = read_blocks(folder / entry["predictions"])
        own = fold_scores(blocks, names, result["winner_of"], key["partition"])
        scores += [key | row for row in own]
        runs.append(
            key
            | {
                "status": "ok",
                "params": _params(result["winners"][0], study["models"][key["model"]]),
            }
            | _means(own)
        )
        timings.append(key | {name: result[name] for name in ("search_seconds", "refit_seconds")})
        split = {name: key[name] for name in KEYS[:3]}
        if (where := tuple(split.values())) not in baselines:
            baselines[where] = split | _means(
                fold_scores(baseline(blocks), names, {}, key["partition"])
            )
    columns = [f"{part}_{metric}" for metric in names for part in PARTS]
    tables = {
        "runs": pd.DataFrame(runs, columns=[*KEYS, "status", "params", *columns]),
        "scores": pd.DataFrame(
            scores, columns=[*KEYS, "metric", "part", "fold", "score", "rows", "training_rows"]
        ),
        "baseline": pd.DataFrame(baselines.values(), columns=[*KEYS[:3], *columns]),
        "timings": pd.DataFrame(timings, columns=[*KEYS, "search_seconds", "refit_seconds"]),
    }
    for name, table in tables.items():
        write_csv(job.outputs[name], table)
    versions = {"bakeoff": __version__, "python": platform.python_version()}
    record = {
        "format": FORMAT,
        "study": study,
        "versions": versions
        | {name: metadata.version(name) for name in _PACKAGES}
        | job.spec["versions"],
        "data": {name: read_json(folder / path) for name, path in job.spec["audits"].items()},
        "tuples": job.spec["tuples"],
        "causes": job.spec["causes"],
        "failures": failures,
    }
    write_text(job.outputs["record"], json.dumps(record, indent=1, ensure_ascii=False))
    write_json(job.outputs["stamp"], {})


def _means(rows: list[Json]) -> dict[str, float]:
    by_column = defaultdict(list)
    for row in rows:
        by_column[f"{row['part']}_{row['metric']}"].append(row["score"])
    return {column: metrics.mean(values) for column, values in by_column.items()}


def _params(winner: Json, model: Json) -> str:
    params = dict(winner["params"])
    if model["calibration"] != ["none"]:
        params["calibration"] = winner["calibration"]
    if winner["cutoff"] is not None:
        params["cutoff"] = winner["cutoff"]
    return json.dumps(params, sort_keys=True, ensure_ascii=False)
