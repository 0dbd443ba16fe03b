"""Numbers, lists and settings as a reader expects to see them."""

import json
from collections.abc import Iterable, Sequence
from math import floor, isnan, log10
from typing import Any

from bakeoff.files import Json
from bakeoff.scoring.catalogue import describe

ABSENT = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"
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
    return number(value, metric) + "%" * describe(metric).percent


def margin(value: float, metric: str, like: float | None = None) -> str:
    return number(value, metric, like=like) + " points" * describe(metric).percent


def span(bounds: tuple[float, float] | None, metric: str) -> str:
    return (
        ABSENT
        if bounds is None
        else " to ".join(number(end, metric, like=bounds[1]) for end in bounds)
    )


def metric_label(metric: str) -> str:
    entry = describe(metric)
    return entry.title + " (%)" * entry.percent


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_statement(p: float) -> str:
    return f"p {'' if p < 0.001 else '= '}{p_value(p)}"


def shorten(text: str, width: int = 26) -> str:
    """Cut from the middle, since long names tend to differ at their ends."""
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-((width - 1) // 2) :]}"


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


def partition(name: str) -> str:
    if name.startswith("cv"):
        return f"nested {name[2:]}-fold"
    if name in ("all", "loo"):
        return {"all": "tuning folds, optimistic", "loo": "leave-one-out"}[name]
    size = float(name)
    return f"{size * 100:g}/{100 - size * 100:g}" if size < 1 else f"{size:,.0f} rows"


def rows_not_percent(partitions: list[Any]) -> str:
    """A caution where every partition could be a percentage."""
    if not all(type(size) is int and size < 100 and size % 5 == 0 for size in partitions):
        return ""
    return (
        f"The models train on {join(partitions)} rows. For percentages, write "
        f"partitions: {[size / 100 for size in partitions]}."
    )


def setting(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}"
    if isinstance(value, list):
        return f"({', '.join(map(setting, value))})"
    if isinstance(value, dict) and "estimator" in value:
        return f"{value['estimator'].rpartition('.')[2]}({settings(value.get('params', {}))})"
    return json.dumps(value) if isinstance(value, dict) else str(value)


def settings(values: Json) -> str:
    return ", ".join(f"{name} = {setting(value)}" for name, value in values.items())


def leak(finding: Json) -> str:
    before, after = (score(finding[key], finding["metric"]) for key in ("as_split", "kept_apart"))
    return (
        f"{finding['detail']}; a quick forest's {describe(finding['metric']).title} is {before} "
        f"with the leak open and {after} with it closed"
    )


def remedy(finding: Json) -> str:
    ((key, value),) = finding["remedy"].items()
    return f"{key}: {value if key == 'repeats' else json.dumps(value, ensure_ascii=False)}"
