"""bakeoff run"""

import re
from argparse import Namespace
from pathlib import Path

from snakemake import cli

from bakeoff.cli.invoking import arguments_for, run_quietly
from bakeoff.errors import BakeoffError
from bakeoff.workflow.explaining import explain

# With these, Snakemake's own output is what was asked for.
_SPEAKS = re.compile(
    r"--(report|lint|list|dag|rulegraph|filegraph|d3dag|(detailed-)?summary|verbose|debug|delete|conda-create|touch|archive)|-[lSDp]$"
)


def main(arguments: Namespace) -> None:
    options = arguments_for(arguments.study, arguments.options)
    if any(map(_SPEAKS.match, arguments.options)):
        cli.main(options)
    session, output, problem = run_quietly(options)
    if session and session.is_dry and not problem:
        print(explain(session.plan))
        # Options such as --forcerun add jobs that only Snakemake knows of.
        print(*re.findall(r"\nJob stats:\n.*?total +\d+", output, re.DOTALL)[:1])
    elif session and session.plan.report.done and (session.reported or not problem):
        if not session.started:
            print("Nothing to do: the results are up to date.\n")
        print(Path(session.folder, "summary.txt").read_text(encoding="utf-8"))
        print(f"Report: {session.folder}/report.html and paper.pdf")
    if problem:
        raise BakeoffError(problem)
