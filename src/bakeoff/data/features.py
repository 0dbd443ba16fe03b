"""Sorts a table's columns into features, identifiers and the rest."""

from dataclasses import dataclass, field

import numpy as np

from bakeoff.data import identifiers as ids
from bakeoff.data.columns import Columns
from bakeoff.data.spelling import find_column
from bakeoff.data.table import Feature
from bakeoff.errors import BakeoffError
from bakeoff.files import Json

_RECURS, _RECURS_OFTEN = 0.01, 0.2
_MOST_SUSPECTS = 3


@dataclass
class Selection:
    features: list[Feature] = field(default_factory=list)
    values: list[np.ndarray] = field(default_factory=list)
    # Why a column that the study does not drop is no feature.
    left_out: dict[str, str] = field(default_factory=dict)
    # The codes of each identifier that recurs.
    identifiers: dict[str, np.ndarray] = field(default_factory=dict)
    # The same for the few other columns that are likeliest to be one.
    suspects: dict[str, np.ndarray] = field(default_factory=dict)


def select(
    columns: Columns, names: list[str], listed: dict[str, set[str]], roles: Json
) -> Selection:
    """`roles` is what the table's source declares. A dropped identifier still ties rows."""
    chosen = Selection()
    declared = {find_column(name, names): role for name, role in roles.items()}
    for name in names:
        kept, dropped = name in listed["keep"], name in listed["drop"]
        categorical, role = name in listed["categorical"], None if kept else declared.get(name)
        try:
            parts = columns.features(name, categorical)
        except BakeoffError:
            if not dropped and (kept or not (role or ids.is_named_like_identifier(name))):
                raise
            parts = columns.features(name, categorical=True)  # identifiers mix digits and letters
        reason = None if kept else ids.identifier_reason(*parts[0])
        if role:
            reason = f"its source lists it among the {role}s"
        elif categorical and reason == ids.FREE_TEXT:
            reason = None
        if reason not in (None, ids.FREE_TEXT) and role != "target":
            codes = columns.subjects(name)
            if ids.names_a_subject(name) and not dropped:
                ids.refuse_ditto_blanks(name, codes)
            if ids.repeated_share(codes) >= _RECURS:
                chosen.identifiers[name] = codes
        elif not (kept or categorical) and ids.may_name_subjects(*parts[0]):
            codes = columns.subjects(name)
            if ids.repeated_share(codes) >= _RECURS_OFTEN:
                chosen.suspects[name] = codes
        if parts[0][0].kind == "category" and not parts[0][0].levels:
            reason = "it is empty"
        if reason and not dropped:
            chosen.left_out[name] = reason
        elif not dropped:
            chosen.features += [feature for feature, _ in parts]
            chosen.values += [column for _, column in parts]
    finest = sorted(chosen.suspects.items(), key=lambda item: -item[1].max())
    chosen.suspects = dict(finest[:_MOST_SUSPECTS])
    if not chosen.features:
        raise BakeoffError(
            "No column is left to predict from. Check `drop`, or list one under `keep`."
        )
    return chosen
