"""bakeoff run"""

import re
from argparse import Namespace
from pathlib import Path

from snakemake import cli

from bakeoff.cli.snakemake_run import arguments_for, run_quietly
from bakeoff.errors import BakeoffError
from bakeoff.runner.explaining import explain, explain_graph
from bakeoff.runner.opening import make_plan
from bakeoff.runner.plan import Plan
from bakeoff.study.loading import find_study

# With these, Snakemake's own output is what was asked for.
_SPEAKS = re.compile(
    r"--(report|lint|list|dag|rulegraph|filegraph|d3dag|(detailed-)?summary|verbose|debug|delete|conda-create|touch|archive)|-[lSDp]$"
)


def _has_report(plan: Plan) -> bool:
    plan.look_again()
    return plan.report.is_intact and plan.aggregate.is_intact


def main(arguments: Namespace) -> None:
    if arguments.options in (["-n"], ["--dry-run"]):  # the plan knows, and no graph need be built
        print(explain(make_plan([find_study(arguments.study)])))
        return
    options = arguments_for(arguments.study, arguments.options)
    if any(map(_SPEAKS.match, arguments.options)):
        cli.main(options)
    session, problem = run_quietly(options)
    if session and session.invocation.is_dry and not problem:
        print(explain_graph(session.plan, session.invocation.jobs_to_run()))
    elif session and (session.reported or not problem) and _has_report(session.plan):
        if not session.started:
            print("Nothing to do: the results are up to date.\n")
        print(Path(session.folder, "summary.txt").read_text(encoding="utf-8"))
        print(f"Report: {session.folder}/report.html, paper.pdf and paper.docx")
    if problem:
        raise BakeoffError(problem)
