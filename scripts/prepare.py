from pathlib import Path

from bakeoff.data import preparing
from bakeoff.data.summary import Origin
from bakeoff.runner.script import Output, run_script
from bakeoff.study.slices import PrepareSettings


def prepare(
    settings: PrepareSettings,
    raw: Path,
    origin: Path,
    table: Output,
    unsampled: Output,
    summary: Output,
) -> None:
    """Read a raw file into a typed table, with its target, sample and groups."""
    source = Origin.read(origin)
    cells = preparing.read_download(raw, source, settings.dataset)
    prepared = preparing.prepare(cells, source, settings.dataset, settings.task)
    prepared.table.save(table)
    prepared.unsampled.save(unsampled)
    prepared.summary.write(summary)


if __name__ == "__main__":
    run_script(prepare)
