"""SPSS, Stata and SAS files. Their missing-value codes are read as empty cells."""

import io
from dataclasses import replace

import pandas as pd

from bakeoff.data import limits
from bakeoff.data.formats.typed import from_frame
from bakeoff.data.raw import RawTable, Request
from bakeoff.errors import listing

_FUNCTIONS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
ENDINGS = tuple(_FUNCTIONS)


def read(ending: str, content: bytes, request: Request) -> RawTable:
    import pyreadstat

    reader = getattr(pyreadstat, _FUNCTIONS[ending])
    options = {"encoding": request.settings.encoding} if request.settings.encoding else {}
    _, about = reader(io.BytesIO(content), metadataonly=True, **options)
    limits.refuse_oversize(0, about.number_rows or 0, about.number_columns)
    frame, about = reader(io.BytesIO(content), **options)
    partly, aliases = [], {}
    for name, labels in about.variable_value_labels.items():
        labelled = frame[name].isin(labels)
        aliases[name] = {str(code).removesuffix(".0"): label for code, label in labels.items()}
        if (labelled | frame[name].isna() | (frame[name] == "")).all():
            frame[name] = pd.Categorical(frame[name].map(labels))
            continue
        aliases[name] = {label: code for code, label in aliases[name].items()}
        if labelled.any():
            partly.append(name)
    described = {name: text for name, text in about.column_names_to_labels.items() if text}
    table = replace(from_frame(frame), aliases=aliases, descriptions=described)
    if partly:
        table.notes.append(
            f"Only some values of {listing(partly)} have a label, so the values are used, not "
            "the labels. List any that mean no answer under `missing`."
        )
    return table
