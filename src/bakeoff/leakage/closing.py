"""Prepares a table with every leak closed that the study does not ask to keep open."""

import pandas as pd

from bakeoff.data.preparing import prepare
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError
from bakeoff.files import Json
from bakeoff.leakage.audit import Audit
from bakeoff.scoring.catalogue import describe


def prepare_safely(frame: pd.DataFrame, settings: Json, task: str) -> Table:
    """The summary gains `remedies`, the settings that were added, and `closed`, the findings.

    Copied rows and plain identifiers need no model to find, so `prepare` closes those.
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


def refuse_if_nothing_is_left(table: Table) -> None:
    """A column with most of the signal may as well be a true cause. Only the user knows."""
    chance = 0.5 if table.classes else 0
    for leak in table.summary["closed"]:
        before, after = (leak[key] - chance for key in ("as_split", "kept_apart"))
        if leak["kind"] == "giveaway" and after < before / 4:
            raise BakeoffError(
                f"{leak['detail']}, and the other columns tell little: a quick forest's "
                f"{describe(leak['metric']).title} falls from {leak['as_split']:.3f} to "
                f"{leak['kept_apart']:.3f} without it. If it is known at the time of predicting, "
                "list it under `keep`; if not, under `drop`."
            )


def _closable(table: Table, settings: Json) -> Json | None:
    """A column that gives the target away comes first, since it hides every other leak."""
    audit = Audit(table, settings)
    leak = audit.giveaway(sparing=settings["keep"])
    if leak and len(leak["remedy"]["drop"]) < table.summary["columns"]:
        return leak
    if settings["repeats"] == "split" or "group" in table.summary:
        return None
    if subjects := list(filter(None, audit.groups())):
        return min(subjects, key=lambda finding: finding["kept_apart"])
    return None if settings["blocks"] else audit.order()
