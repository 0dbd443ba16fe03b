"""The row indices of one data set, partition and seed."""

from bakeoff.data.splitting import Splitter, save_splits
from bakeoff.data.table import Table
from bakeoff.stages.job import Job


def run(job: Job) -> None:
    splitter, spec = Splitter(Table.load(job.inputs["table"]), job.spec["seed"]), job.spec
    save_splits(
        job.outputs["split"], splitter.splits(spec["partition"], spec["folds"], spec["validation"])
    )
