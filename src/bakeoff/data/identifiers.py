"""What a column's name and values prove about it. Mere suspicions are the audit's."""

import re

import numpy as np
import pandas as pd

from bakeoff.data.columns import Column
from bakeoff.errors import BakeoffError

_SUBJECTS = (
    "patient|subject|subj|participant|person|respondent|customer|client|user|member|household"
    "|account|employee|student"
)
_NUMBERED = r"[\W_]*(id|no|nr|num|number|#)\W*"
_PLAINLY_A_SUBJECT = re.compile(
    rf"u?({_SUBJECTS}){_NUMBERED}|id[\W_]*({_SUBJECTS})|patient|participant|subject|mrn|id", re.I
)
_LIKE_AN_ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|mrn)($|[\W_]))|[a-z]I[Dd]$"
    r"|(?i:^(index|idx|row|no\.?|nr|#|unnamed.*|column 1|row.?(number|no|num|names?))$)"
    rf"|(?i:^({_SUBJECTS})[\W_]*(id|no|nr|num|number|code|key|name|ref)?[\W_]*$)"
    r"|(?i:^(p|pt|pat|study|case|rec|record|sample)(id|no|nr|num)$)"
    r"|(?i:[\W_](no|nr|urn|chi|nhs)\W*$|#$)"
)
_FEWEST_VALUES = 20
# Amounts tie at least half as often as they differ by one, so this many steps and no tie is design.
_FEWEST_STEPS_OF_ONE = 40


def is_named_like_identifier(name: str) -> bool:
    return bool(_LIKE_AN_ID.search(name))


def is_named_for_a_subject(name: str) -> bool:
    return bool(_PLAINLY_A_SUBJECT.fullmatch(name))


def can_be_a_key(column: Column) -> bool:
    """Whole numbers and words can name things."""
    if column.feature.kind == "number":
        return not column.feature.unit and not (np.nan_to_num(column.values) % 1).any()
    return column.feature.kind in ("category", "text")


def _present(column: Column) -> pd.Series:
    return pd.Series(column.values).dropna()


def names_subjects(column: Column) -> bool:
    """Whether its name plainly says so. A `subject` of mere words may be a school's or a mail's."""
    name = column.feature.column
    if not is_named_for_a_subject(name) or not can_be_a_key(column):
        return False
    values = _present(column).drop_duplicates().astype("str")
    is_coded = values.str.fullmatch(r"\S*( ?\S*)\d\S*").all()
    return len(values) > 2 and bool(is_coded or name.lower() != "subject")


def names_single_rows(column: Column) -> str | None:
    """How a column does nothing but tell rows apart, or None if it may describe them."""
    if not can_be_a_key(column):
        return None
    present = _present(column)
    n_values = present.nunique()
    if n_values < min(_FEWEST_VALUES, len(column.values)) or n_values < 0.9 * len(present):
        return None
    if column.feature.kind == "number" and n_values == len(column.values):
        steps_of_one = (np.diff(np.sort(present)) == 1).sum()
        counts_up = steps_of_one == n_values - 1 and 0 <= present.min() <= 2
        # In a shorter table, it may be the year.
        if counts_up or (n_values > 200 and steps_of_one >= _FEWEST_STEPS_OF_ONE):
            return "it numbers the rows"
    if is_named_like_identifier(column.feature.column):
        return "it is named like an identifier, and hardly a value recurs"
    if column.feature.kind != "number" and n_values == len(present):
        shapes = present.astype("str").str.replace(r"\d+", "0", regex=True)
        if shapes.nunique() == 1 or shapes.str.fullmatch(r"[!-~]+").all():
            return "it names single rows"
    return None


def repeated_share(codes: np.ndarray) -> float:
    """The share of rows whose value stands in an earlier row too. A code below 0 is a blank."""
    present = codes[codes >= 0]
    return (len(present) - len(np.unique(present))) / len(codes)


def refuse_ditto_blanks(name: str, codes: np.ndarray) -> None:
    """Some tables name a subject only in its first row. Then blanks would pass for strangers."""
    if codes[0] >= 0 and (codes < 0).mean() > 0.2 and not repeated_share(codes):
        raise BakeoffError(
            f"Column {name!r} has each value once, and is blank in {(codes < 0).sum():,} rows. If "
            "a blank means the same as above, fill the column down. If not, list it under `drop`."
        )
