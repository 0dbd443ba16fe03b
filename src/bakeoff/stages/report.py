"""The write-up of the aggregated results."""

from bakeoff.analysis.results import Results
from bakeoff.files import write_json
from bakeoff.report.rendering import render
from bakeoff.stages.job import Job


def run(job: Job) -> None:
    job.clear_other_stamps()
    render(Results(job.outputs["html"].parent))
    write_json(job.outputs["stamp"], {})
