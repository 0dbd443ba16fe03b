from pathlib import Path

from bakeoff.analysis.results import Results
from bakeoff.report.document import Destinations
from bakeoff.report.rendering import render
from bakeoff.runner.script import Output, run_script
from bakeoff.study.slices import ReportSettings


def report(
    settings: ReportSettings,
    record: Path,
    html: Output,
    pdf: Output,
    word: Output,
    summary: Output,
    tables: Output,
    figures: Output,
) -> None:
    """Write up the results in the folder of `record`."""
    render(
        Results(record.parent),
        settings.templates,
        Destinations(html, pdf, word, summary, tables, figures),
    )


if __name__ == "__main__":
    run_script(report)
