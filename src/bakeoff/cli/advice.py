"""Errors name study keys. Where a command has an option for the key, that is the remedy."""

import re
from argparse import Namespace

from bakeoff.errors import BakeoffError

_SWITCHES = ("dayfirst", "header", "merge_spellings")


def with_options(error: BakeoffError, arguments: Namespace) -> BakeoffError:
    options = []
    for key, value in dict.fromkeys(re.findall(r"`(\w+)(?:: (\w+)`)?", str(error))):
        if key not in vars(arguments):
            continue
        name = key.replace("_", "-")
        switches = {"true": f"--{name}", "false": f"--no-{name}", "": f"--{name} or --no-{name}"}
        options.append(switches[value] if key in _SWITCHES else f"--{name} {value}".strip())
    advice = f"\nWith {arguments.command}, use {', '.join(options)}." if options else ""
    return BakeoffError(f"{error}{advice}")
