from pathlib import Path

from bakeoff.data.spelling import find_column
from bakeoff.data.summary import Summary
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError, nearest
from bakeoff.leakage.asking import ask
from bakeoff.leakage.audit import examine
from bakeoff.leakage.findings import Audited, Examination
from bakeoff.runner.script import Output, run_script
from bakeoff.scoring import metrics
from bakeoff.study.slices import AuditSettings


def audit(settings: AuditSettings, table: Path, summary: Path, audit: Output) -> None:
    """Measure a table's leaks, and stop if one raises a question that the study leaves open."""
    data, described = Table.load(table), Summary.read(summary)
    for name in settings.subgroups:
        if not find_column(name, described.file_columns):
            raise BakeoffError(
                f"subgroups: the table has no column {name!r}. "
                f"{nearest(name, described.file_columns)}"
            )
    for metric in settings.metrics:
        metrics.scorer(metric, len(data.classes))  # refuses a metric that these classes rule out
    if settings.has_cutoff and len(data.classes) > 2:
        raise BakeoffError(
            "A `cutoff` needs two classes. Name the `positive` labels, or remove it."
        )
    found = Examination()
    if settings.examines:
        found = examine(data, settings.dataset, settings.metrics[0])
    if found.questions:
        raise BakeoffError(ask(found.questions, settings.dataset))
    Audited(**dict(described), **dict(found)).write(audit)


if __name__ == "__main__":
    run_script(audit)
