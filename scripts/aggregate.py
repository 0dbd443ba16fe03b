import platform

import pandas as pd

from bakeoff import __version__
from bakeoff.analysis.fold_scores import PARTS, FoldScore, baseline_scores, fold_scores, means
from bakeoff.analysis.record import Failure, StudyRecord
from bakeoff.analysis.results import FORMAT, KEYS
from bakeoff.analysis.shift import External
from bakeoff.files import canonical
from bakeoff.leakage.findings import Audited
from bakeoff.runner.fingerprints import all_versions
from bakeoff.runner.script import Output, run_script
from bakeoff.scoring.stored import read_blocks
from bakeoff.spreadsheet import write_csv
from bakeoff.study.resolved import ResolvedModel
from bakeoff.study.slices import AggregateSettings
from bakeoff.tuning.records import Result, Winner

_PACKAGES = ("scikit-learn", "numpy", "scipy", "pandas", "numba")


def aggregate(
    settings: AggregateSettings,
    runs: Output,
    scores: Output,
    baseline: Output,
    timings: Output,
    record: Output,
) -> None:
    """Score every tuple's predictions. Their paths, in the settings, start at `record`'s folder."""
    study, folder = settings.study, record.parent
    partitions = {str(partition): partition for partition in study.partitions}
    run_rows, score_rows, baseline_rows, timing_rows, failures = [], [], {}, [], []
    for entry in settings.tuples:
        key, result = entry.model_dump(include=set(KEYS)), Result.read(folder / entry.result)
        if result.error:
            run_rows.append(key | {"status": "failed"})
            failures.append(Failure(**key, error=result.error))
            continue
        blocks, partition = read_blocks(folder / entry.predictions), partitions[entry.partition]
        own = fold_scores(blocks, result, study.metrics, partition)
        score_rows += [key | score._asdict() for score in own]
        params = _params(result.winners[0], study.models[entry.model])
        run_rows.append(key | {"status": "ok", "params": params} | means(own))
        timing_rows.append(key | result.model_dump(include={"search_seconds", "refit_seconds"}))
        if (split := (entry.dataset, entry.partition, entry.seed)) not in baseline_rows:
            baseline_rows[split] = key | means(
                baseline_scores(blocks, result, study.metrics, partition)
            )

    columns = [f"{part}_{metric}" for metric in study.metrics for part in PARTS]
    write_csv(runs, pd.DataFrame(run_rows, columns=[*KEYS, "status", "params", *columns]))
    write_csv(scores, pd.DataFrame(score_rows, columns=[*KEYS, *FoldScore._fields]))
    write_csv(baseline, pd.DataFrame(baseline_rows.values(), columns=[*KEYS[:3], *columns]))
    write_csv(
        timings, pd.DataFrame(timing_rows, columns=[*KEYS, "search_seconds", "refit_seconds"])
    )
    StudyRecord(
        format=FORMAT,
        study=study,
        # Looked up here: under conda, jobs do not run in the environment that planned them.
        versions={"bakeoff": __version__, "python": platform.python_version()}
        | all_versions({*_PACKAGES, *settings.libraries}),
        data={name: Audited.read(folder / files.audit) for name, files in settings.files.items()},
        external={
            name: {test: External.read(folder / path) for test, path in files.shifts.items()}
            for name, files in settings.files.items()
        },
        files=settings.files,
        tuples=settings.tuples,
        causes=settings.causes,
        environment=settings.environment,
        failures=failures,
    ).write(record, indent=1)


def _params(winner: Winner, model: ResolvedModel) -> str:
    params = dict(winner.params)
    if model.calibration != ["none"]:
        params["calibration"] = winner.calibration
    if winner.cutoff is not None:
        params["cutoff"] = winner.cutoff
    return canonical(params)


if __name__ == "__main__":
    run_script(aggregate)
