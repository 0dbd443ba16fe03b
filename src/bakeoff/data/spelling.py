"""When two spellings mean the same name, label or empty cell."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

MISSING = frozenset(["", "?", "na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "\\n", "nat"])
# Among numbers or dates these can mean nothing else; among words they may be a category.
MISSING_NUMBER = MISSING | {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "none", "missing"}
MISSING_NUMBER |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
_TRUTH = dict.fromkeys(["yes", "y", "true", "t", "1"], 1) | dict.fromkeys(
    ["no", "n", "false", "f", "0"], 0
)
_NUMBER = re.compile(r"[-+]?(\d+|\d*\.\d+|\d+,0+)")
# The share of a label's rows up to which other letter cases are slips. In a short code, such as
# the genotypes AA and Aa, case is likelier to carry meaning than in a word.
_SLIPS_IN_CODES, _SLIPS_IN_WORDS, _LONGEST_CODE = 0.05, 0.25, 4


def fold(text: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()


def tidy(text: str) -> str:
    """Equal for `>50K` and `>50K.`, `1` and `1.0`, and across spacing. Letter case is kept."""
    key = " ".join(unicodedata.normalize("NFKC", text).split()).removesuffix(".") or text
    if _NUMBER.fullmatch(key) and len(key) < 25:
        return f"{Decimal(key.replace(',', '.')).normalize():f}"
    return key


def loose(text: str) -> str:
    return tidy(text).casefold()


def truth(text: str) -> int | None:
    """1 for a spelling of yes, 0 for one of no."""
    return _TRUTH.get(loose(text))


def is_na_a_code(spellings: Iterable[str]) -> bool:
    """Among EU and APAC, NA is North America."""
    others = [text for text in spellings if text.lower() not in MISSING]
    return len(others) > 1 and all(re.fullmatch(r"[A-Z]{2,5}", text) for text in others)


@dataclass
class Levels:
    """A column's values, each under its commonest spelling."""

    names: list[str]
    # For each spelling, its place in `names`.
    codes: list[int]
    # The spellings of each value that has several, the commonest first.
    merged: list[list[str]]
    # Spellings that differ only in case, and count as different values.
    kept_apart: list[list[str]]
    is_yes_or_no: bool


def levels_of(spellings: Sequence[str], counts: Sequence[int], merge: bool | None) -> Levels:
    """`merge` is the study's `merge_spellings`: all letter cases, none, or by default slips."""
    is_yes_or_no = merge is not False and all(truth(text) is not None for text in spellings)
    alike = defaultdict(list)
    for at in sorted(range(len(spellings)), key=lambda at: (-counts[at], spellings[at])):
        text = spellings[at]
        key = str(truth(text)) if is_yes_or_no else text if merge is False else loose(text)
        alike[key].append(at)
    values, kept_apart = [], []
    for key, places in sorted(alike.items()):
        cases = defaultdict(list)
        for at in places if len(places) > 1 else ():
            cases[tidy(spellings[at])].append(at)
        sizes = [sum(counts[at] for at in each) for each in cases.values()]
        if len(cases) < 2 or merge or is_yes_or_no or _are_slips(key, sizes):
            values.append(places)
        else:
            values += [each for _, each in sorted(cases.items())]
            kept_apart.append(list(cases))
    code_of = {at: code for code, places in enumerate(values) for at in places}
    return Levels(
        names=[spellings[places[0]] for places in values],
        codes=[code_of[at] for at in range(len(spellings))],
        merged=[[spellings[at] for at in places] for places in values if len(places) > 1],
        kept_apart=kept_apart,
        is_yes_or_no=is_yes_or_no and len(values) == 2,
    )


def _are_slips(key: str, sizes: list[int]) -> bool:
    rarer = sum(sizes) - max(sizes)
    limit = _SLIPS_IN_CODES if len(key) <= _LONGEST_CODE else _SLIPS_IN_WORDS
    return rarer <= limit * sum(sizes) or (rarer == 1 and max(sizes) > 2)


def place_labels(
    texts: Iterable[str], names: Sequence[str], merge: bool | None
) -> list[int | None]:
    """Each text's place among known labels. Another spelling counts if it fits only one."""
    keys: list[Callable[[str], object]] = [str] if merge is False else [str, tidy, loose]
    if all(truth(name) is not None for name in names):
        keys.append(truth)
    lookups = []
    for key in keys:
        places = defaultdict(list)
        for at, name in enumerate(names):
            places[key(name)].append(at)
        lookups.append((key, {text: at[0] for text, at in places.items() if len(at) == 1}))
    return [
        next((known[key(text)] for key, known in lookups if key(text) in known), None)
        for text in texts
    ]


def find_column(name: str, columns: Collection[str]) -> str | None:
    if name in columns:
        return name
    alike = [column for column in columns if fold(column) == fold(name)]
    return alike[0] if len(alike) == 1 else None
