"""bakeoff export"""

from argparse import Namespace

from bakeoff.api.exporting import export
from bakeoff.runner.opening import plan_as_it_ran
from bakeoff.study.loading import find_study


def main(arguments: Namespace) -> None:
    plan = plan_as_it_ran([find_study(arguments.study)])
    chosen = export(plan, arguments.study, arguments.output, arguments.dataset, arguments.model)
    done = f"Exported {chosen.name} to {arguments.output}. See its README.md."
    print(*filter(None, [chosen.reason, done]), sep="\n")
