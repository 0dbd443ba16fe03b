from pathlib import Path

from bakeoff.analysis.shift import describe_external
from bakeoff.data import external as reading
from bakeoff.data.preparing import read_download, read_test_download
from bakeoff.data.summary import Origin
from bakeoff.data.table import Table
from bakeoff.runner.script import Output, run_script
from bakeoff.study.slices import PrepareSettings


def prepare_external(
    settings: PrepareSettings,
    raw: list[Path],
    origin: list[Path],
    table: Path,
    external: Output,
    shift: Output,
) -> None:
    """Read a test table as the source was. `raw` and `origin` name the source's, then its own."""
    origins, training = [Origin.read(path) for path in origin], Table.load(table)
    source = read_download(raw[0], origins[0], settings.dataset)
    cells = read_test_download(raw[1], origins[1], settings.dataset)
    found, notes = reading.prepare_external(cells, source, training, settings.dataset)
    found.save(external)
    describe_external(training, found, origins[1], len(cells.cells), notes).write(shift)


if __name__ == "__main__":
    run_script(prepare_external)
