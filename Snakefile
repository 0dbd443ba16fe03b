import os
import sys
from pathlib import Path

# In a checkout, the rules and their jobs use the library that lies beside them.
source = Path(str(workflow.current_basedir), "src")
if (source / "bakeoff").is_dir():
    sys.path.insert(0, str(source))
    paths = [str(source), os.getenv("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, paths)))

from bakeoff.workflow.directives import Directives
from bakeoff.workflow.session import Session

session = Session(workflow, config)
directives = Directives(workflow, session)


wildcard_constraints:
    dataset="[^/]+",
    partition="[^/]+",
    seed="[0-9]+",
    model="[^/]+",
    key="[0-9a-f]+",


include: "rules/download.smk"
include: "rules/prepare.smk"
include: "rules/audit.smk"
include: "rules/split.smk"
include: "rules/tune.smk"
include: "rules/evaluate.smk"
include: "rules/aggregate.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.aggregate.output,
        rules.report.output,
        rules.aggregate.log.stamp,
        rules.report.log.stamp,


rule check:
    """Everything that comes before the first fit."""
    input:
        directives.checks(),


onstart:
    session.start()


onsuccess:
    session.finish()
