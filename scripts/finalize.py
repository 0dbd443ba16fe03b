from pathlib import Path

import cloudpickle

from bakeoff.data.grouping import link_rows
from bakeoff.data.matrix import as_matrix
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.files import atomic
from bakeoff.runner.script import Output, run_script
from bakeoff.study.partition import EXTERNAL, headline
from bakeoff.study.slices import FinalizeSettings
from bakeoff.tuning.final_fit import fit_final_model
from bakeoff.tuning.records import Result


def finalize(
    settings: FinalizeSettings,
    table: Path,
    unsampled: Path,
    result: list[Path],
    model: Output,
    cache: Path | None = None,
) -> None:
    """Fit a model on all labelled rows, with the settings that won at the headline partition."""
    whole = Table.load(table)
    n_sampled = len(whole.y)
    # An externally validated model ships as it was validated, sample and all.
    if (
        EXTERNAL not in settings.partitions
        and len((joined := Table.load(table, unsampled)).y) > n_sampled
    ):
        whole, _ = link_rows(joined, as_matrix(joined.X, joined.features))
    chosen = headline(settings.partitions, n_sampled)
    runs = [
        Result.read(p) for p, own in zip(result, settings.partitions, strict=True) if own == chosen
    ]
    if not (finished := [run for run in runs if not run.error]):
        raise BakeoffError(f"{settings.model.title} failed, so it cannot be used: {runs[0].error}")
    with atomic(model) as partial:
        partial.write_bytes(cloudpickle.dumps(fit_final_model(whole, settings, finished, cache)))


if __name__ == "__main__":
    run_script(finalize)
