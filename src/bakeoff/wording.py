"""Numbers, lists and settings as a reader expects to see them."""

import json
import re
from collections.abc import Iterable, Sequence
from math import floor, isnan, log10
from typing import Any

from bakeoff.files import Json
from bakeoff.scoring.catalogue import describe
from bakeoff.study.partition import Partition, Scheme

ABSENT = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
_YAML_WORDS = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")
PART_NAMES = {"train": "training", "val": "validation", "test": "test"}


def number(value: float, metric: str, *, signed: bool = False, like: float | None = None) -> str:
    """A score with no unit. An error gets four significant digits of `like`, or of itself."""
    if isnan(value):
        return ABSENT
    entry = describe(metric)
    digits = 2 if entry.percent else 3
    if entry.has_units and (size := abs(like or value)):
        digits = max(0, 3 - floor(log10(size)))
    shown = round(value * (100 if entry.percent else 1), digits) + 0.0
    return f"{shown:{'+' if signed and shown else ''},.{digits}f}".replace("-", MINUS)


def score(value: float, metric: str) -> str:
    return number(value, metric) + ("%" if describe(metric).percent else "")


def margin(value: float, metric: str, like: float | None = None) -> str:
    return number(value, metric, like=like) + (" points" if describe(metric).percent else "")


def span(bounds: tuple[float, float] | None, metric: str) -> str:
    return (
        ABSENT
        if bounds is None
        else " to ".join(number(end, metric, like=bounds[1]) for end in bounds)
    )


def with_span(value: float, bounds: tuple[float, float] | None, metric: str) -> str:
    return number(value, metric) + (f" ({span(bounds, metric)})" if bounds else "")


def amount(value: float) -> str:
    """A value of the user's table, to three digits or to the unit. Four digits may be a year."""
    form = ",.0f" if abs(value) >= 10_000 else ".0f" if abs(value) >= 100 else ".3g"
    return format(value, form).replace("-", MINUS, value < 0)


def metric_label(metric: str) -> str:
    entry = describe(metric)
    return f"{entry.title} (%)" if entry.percent else entry.title


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_statement(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{p_value(p)}"


def shorten(text: str, width: int = 26) -> str:
    """Cut from the middle, since long names tend to differ at their ends."""
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-((width - 1) // 2) :]}"


def shorten_apart(texts: Sequence[str], width: int) -> list[str]:
    """Names that would come out alike keep their start instead, or else all of it."""
    shown = [shorten(text, width) for text in texts]
    starts = [text if len(text) <= width else f"{text[: width - 1]}…" for text in texts]
    for others in (starts, texts):
        shown = [
            new if shown.count(old) > 1 else old for old, new in zip(shown, others, strict=True)
        ]
    return shown


def filled_columns(rows: Sequence[Sequence[str]]) -> list[int]:
    return [at for at, cells in enumerate(zip(*rows, strict=True)) if set(cells) - {"", ABSENT}]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def join(items: Iterable[object], most: int = 12) -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def partition(own: Partition) -> str:
    names = {
        Scheme.SHARE: f"{own.size * 100:g}/{100 - own.size * 100:g}",
        Scheme.ROWS: f"{own.size:,.0f} rows",
        Scheme.ALL: "tuning folds, optimistic",
        Scheme.FOLDS: f"nested {own.size}-fold",
        Scheme.LEAVE_ONE_OUT: "leave-one-out",
        Scheme.EXTERNAL: "external",
    }
    return names[own.scheme]


def rows_not_percent(partitions: list[Partition]) -> str:
    """A caution where every partition could be a percentage."""
    if not all(p.scheme is Scheme.ROWS and p.size < 100 and p.size % 5 == 0 for p in partitions):
        return ""
    return (
        f"The models train on {join(partitions)} rows. For percentages, write "
        f"partitions: {[each.size / 100 for each in partitions]}."
    )


def setting(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}"
    if isinstance(value, list):
        return f"({', '.join(map(setting, value))})"
    if isinstance(value, dict) and "estimator" in value:
        return f"{value['estimator'].rpartition('.')[2]}({settings(value.get('params', {}))})"
    return f"({settings(value)})" if isinstance(value, dict) else str(value)


def settings(values: Json) -> str:
    return ", ".join(f"{name} = {setting(value)}" for name, value in values.items())


def yaml(value: Any) -> str:
    """On one line, as a study file would have it."""
    if isinstance(value, dict):
        return f"{{{line(value)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(yaml, value))}]"
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z_][\w./-]*", value)
    if is_word and value.lower() not in _YAML_WORDS:
        return str(value)
    return json.dumps(value, ensure_ascii=False)


def line(keys: Json) -> str:
    return ", ".join(f"{yaml(key)}: {yaml(value)}" for key, value in keys.items())
