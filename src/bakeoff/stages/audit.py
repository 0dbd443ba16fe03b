"""The leakage audit of one data set."""

from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.files import write_json
from bakeoff.leakage.audit import FEWEST_ROWS, audit
from bakeoff.scoring import metrics
from bakeoff.stages.job import Job


def run(job: Job) -> None:
    table, spec = Table.load(job.inputs["table"]), job.spec
    for metric in spec["metrics"]:
        metrics.scorer(metric, len(table.classes))  # refuses a metric that these classes rule out
    if spec["cutoff"] and len(table.classes) > 2:
        raise BakeoffError(
            "A `cutoff` needs two classes. Name the `positive` labels, or remove it."
        )
    findings = [leak for leak in table.summary.pop("closed") if leak["kind"] == "giveaway"]
    findings += audit(table, spec["metrics"][0], spec["settings"] | table.summary["remedies"])
    write_json(
        job.outputs["audit"],
        table.summary
        | {"classes": table.classes, "leaks": findings, "audited": len(table.y) >= FEWEST_ROWS},
    )
