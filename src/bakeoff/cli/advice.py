"""Errors name study keys. Where a command has an option for the key, that is the remedy."""

import re
from argparse import Namespace

from bakeoff.errors import BakeoffError


def with_options(error: BakeoffError, arguments: Namespace) -> BakeoffError:
    keys = dict.fromkeys(key for key in re.findall(r"`(\w+)", str(error)) if key in vars(arguments))
    options = ["--dayfirst or --no-dayfirst" if key == "dayfirst" else f"--{key}" for key in keys]
    advice = f"\nWith {arguments.command}, use {', '.join(options)}." if options else ""
    return BakeoffError(f"{error}{advice}")
