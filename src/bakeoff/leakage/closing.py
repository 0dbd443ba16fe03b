"""Prepares a table with every leak closed that the study does not ask to keep open."""

import pandas as pd

from bakeoff.data.preparing import prepare
from bakeoff.data.table import Table
from bakeoff.files import Json
from bakeoff.leakage.audit import Audit


def prepare_safely(frame: pd.DataFrame, settings: Json, task: str) -> Table:
    """The summary gains `remedies`, the settings that were added, and `closed`, the findings.

    Copied rows and recurring identifiers need no model to find, so `prepare` closes those.
    """
    table = prepare(frame, settings, task)
    remedies: Json = {}
    closed = []
    while leak := _closable(table, settings | remedies):
        closed.append(leak | {"closed": True})
        for key, value in leak["remedy"].items():
            remedies[key] = (settings | remedies)["drop"] + value if key == "drop" else value
        table = prepare(frame, settings | remedies, task)
    table.summary |= {"remedies": remedies, "closed": closed}
    return table


def _closable(table: Table, settings: Json) -> Json | None:
    """A column that gives the target away comes first, since it hides every other leak."""
    audit = Audit(table, settings)
    leak = audit.giveaway(sparing=settings["keep"])
    if leak and len(leak["remedy"]["drop"]) < table.summary["columns"]:
        return leak
    wanted = settings["repeats"] == "together" and not settings["blocks"]
    return audit.order() if wanted else None
