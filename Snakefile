import os
import sys
from pathlib import Path

# In a checkout, the rules and their jobs use the library that lies beside them.
source = Path(str(workflow.current_basedir), "src")
if (source / "bakeoff").is_dir():
    sys.path.insert(0, str(source))
    paths = [str(source), os.getenv("PYTHONPATH")]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, paths)))

from bakeoff.runner.directives import Estimated
from bakeoff.runner.session import Session

session = Session(workflow, config, ancient)
estimated = Estimated(session)


pathvars:
    study=session.name,


wildcard_constraints:
    dataset="[^/]+(?:/[^/]+)?",  # a variant is NAME/VARIANT
    partition="[^/]+",
    seed="[0-9]+",
    model="[^/]+",
    test="[^/]+",


include: "rules/download.smk"
include: "rules/prepare.smk"
include: "rules/prepare_external.smk"
include: "rules/audit.smk"
include: "rules/split.smk"
include: "rules/tune.smk"
include: "rules/evaluate.smk"
include: "rules/blend.smk"
include: "rules/aggregate.smk"
include: "rules/report.smk"
include: "rules/finalize.smk"


rule all:
    default_target: True
    input:
        rules.aggregate.output,
        rules.report.output,


rule check:
    """Everything that comes before the first fit."""
    input:
        session.for_each("audit", rules.audit.output.audit),
        session.for_each("prepare_external", rules.prepare_external.output.shift),
        session.for_each("split", rules.split.output.split),


onstart:
    session.start()


onsuccess:
    session.finish()


onerror:
    session.show_messages()
