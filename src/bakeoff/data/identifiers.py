"""Tells the columns that name rows or subjects from those that describe them."""

import re

import numpy as np
import pandas as pd

from bakeoff.data.table import Feature
from bakeoff.errors import BakeoffError

_SUBJECTS = (
    "patient|subject|participant|person|respondent|customer|client|user|member|household|account"
    "|employee|student|mrn"
)
_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|mrn)($|[\W_]))|[a-z]I[Dd]$"
    r"|(?i:^(index|idx|row|no\.?|nr|#|unnamed.*|column 1|row.?(number|no|num))$)"
    rf"|(?i:^({_SUBJECTS})[\W_]*(id|no|nr|num|number|code|key|name|ref)?[\W_]*$)"
)
# However few its values, such a column is no count or kind of anything.
_SURELY = re.compile(
    rf"({_SUBJECTS})[\W_]*(id|no|nr|num|number|#)\W*|patient|participant|subject|mrn", re.IGNORECASE
)
_NUMBER = re.compile(r"(^|[\W_])(no|nr|num|number|urn|chi|nhs|pt)\W*$|#$", re.IGNORECASE)
_SERIAL = re.compile(r"([^\W\d_]+[-_ #/]?)\d{3,}")
FREE_TEXT = "it is free text, with few rows to a value"
_FEWEST_VALUES, _LARGEST_GROUP, _SMALL_GROUP = 20, 200, 20


def is_named_like_identifier(name: str) -> bool:
    return bool(_NAME.search(name))


def identifier_reason(feature: Feature, values: np.ndarray) -> str | None:
    """Why a column only tells rows or subjects apart, or None if it may describe them."""
    is_text = feature.kind == "category"
    present = _present(feature, values)
    n_distinct = len(pd.unique(present))
    is_whole = feature.kind == "number" and (present % 1 == 0).all()
    is_coded = is_whole or (is_text and all(re.search(r"\d", text) for text in feature.levels))
    if n_distinct > 2 and is_coded and _SURELY.fullmatch(feature.column):
        return "it is named like an identifier"
    if n_distinct < min(_FEWEST_VALUES, len(values)) or not (is_text or is_whole):
        return None
    counts_up = is_whole and n_distinct == len(values) and (np.abs(np.diff(present)) == 1).all()
    if counts_up and (present.min() <= 2 or n_distinct > 200):
        return "it numbers the rows"
    if n_distinct < len(present) / _LARGEST_GROUP:
        return None
    is_long = is_coded if is_text else _is_long_and_unround(feature, present)
    if is_named_like_identifier(feature.column) or (is_long and _NUMBER.search(feature.column)):
        return "it is named like an identifier"
    prefixes = {match and match[1] for match in map(_SERIAL.fullmatch, feature.levels)}
    if len(prefixes) == 1 and None not in prefixes:
        return "it holds serial numbers"
    is_wordy = n_distinct > 50 and sum(t.count(" ") >= 3 for t in feature.levels) > n_distinct / 2
    is_free = n_distinct > len(present) / (_SMALL_GROUP if is_wordy else 2)
    return FREE_TEXT if is_text and is_free else None


def repeated_share(codes: np.ndarray) -> float:
    """The share of rows whose value stands in an earlier row too. A code below 0 is a blank."""
    present = codes[codes >= 0]
    return (len(present) - len(np.unique(present))) / len(codes)


def subject_column(identifiers: dict[str, np.ndarray]) -> str:
    """The identifier to group by: one named for a subject, such as a patient and not a visit."""

    def merit(name: str) -> tuple[bool | int, ...]:
        codes = identifiers[name]
        is_part = any(_is_within(codes, other) for other in identifiers.values())
        typed = "name" in name.lower()  # a person's name is misspelt more often than a number
        return (
            names_a_subject(name),
            not typed,
            repeated_share(codes) > 0.1,
            not is_part,
            codes.max(),
        )

    return max(identifiers, key=merit)


def _is_within(finer: np.ndarray, coarser: np.ndarray) -> bool:
    known = (finer >= 0) & (coarser >= 0)
    spans = pd.Series(coarser[known]).groupby(finer[known]).nunique()
    return bool(finer.max() > coarser.max() and (spans == 1).mean() > 0.95)


def names_a_subject(name: str) -> bool:
    return bool(re.search(_SUBJECTS, name, re.IGNORECASE))


def refuse_ditto_blanks(name: str, codes: np.ndarray) -> None:
    """Some tables name a subject only in its first row. Then blanks would pass for strangers."""
    if codes[0] >= 0 and (codes < 0).mean() > 0.2 and not repeated_share(codes):
        raise BakeoffError(
            f"Column {name!r} has each value once, and is blank in {(codes < 0).sum():,} rows. If "
            "a blank means the same as above, fill the column down. If not, list it under `drop`."
        )


def may_name_subjects(feature: Feature, values: np.ndarray) -> bool:
    """Many small groups of one text or long number could be people. The audit measures those."""
    present = _present(feature, values)
    n_distinct = len(pd.unique(present))
    is_code = feature.kind == "category" or _is_long_and_unround(feature, present)
    return is_code and max(_FEWEST_VALUES, len(present) / _SMALL_GROUP) <= n_distinct


def _present(feature: Feature, values: np.ndarray) -> np.ndarray:
    return np.asarray(values[values >= 0 if feature.kind == "category" else ~np.isnan(values)])


def _is_long_and_unround(feature: Feature, present: np.ndarray) -> bool:
    if feature.kind != "number" or not len(present) or (present % 1).any():
        return False
    return bool(np.mean(present >= 10_000) > 0.9 and np.mean(present % 10 == 0) < 0.5)
