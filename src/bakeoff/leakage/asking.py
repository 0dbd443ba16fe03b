"""A suspicion as two questions, in the user's own column names, and the lines that choose one."""

from dataclasses import dataclass

from bakeoff import wording as w
from bakeoff.files import Json
from bakeoff.leakage.findings import Finding
from bakeoff.study.schema import AS_IS, Preparation


@dataclass
class Fork:
    """What each of the two answers is for, and the line of the study that asks for it alone."""

    cautious: str
    as_is: str
    cautious_line: str
    as_is_line: str


def forks(cautious: Preparation, as_is: Preparation) -> list[Fork]:
    found = []

    def add(key: str, careful: str, plain: str, columns: list[str]) -> None:
        opening = {"keep": as_is.keep + columns} if columns else {"repeats": "split"}
        found.append(Fork(careful, plain, w.line({key: getattr(cautious, key)}), w.line(opening)))

    if dropped := [name for name in cautious.drop if name not in as_is.drop]:
        names, verb = w.join(map(repr, dropped), 4), "is" if len(dropped) == 1 else "are"
        add("drop", f"without {names}", f"where {names} {verb} known in time", dropped)
    if (group := cautious.group) and group != as_is.group:
        add("group", f"for a new {group!r}", f"for a {group!r} seen in training", [group])
    if (time := cautious.time) and time != as_is.time:
        add("time", f"for a later {time!r}", f"for a {time!r} within the training period", [time])
    if cautious.blocks and not as_is.blocks:
        add("blocks", "for a new stretch of rows", "for rows between the training rows", [])
    if cautious.repeats == "near" != as_is.repeats:
        add("repeats", "for rows unlike any in training", "for near copies of training rows", [])
    return found


def closing(questions: list[Finding], settings: Preparation) -> Json:
    """The keys that give the cautious answer."""
    keys: Json = {}
    for question in questions:
        for key, value in question.remedy.items():
            keys[key] = keys.get(key, settings.drop) + value if key == "drop" else value
    return keys


def undoing(keys: Json, settings: Preparation) -> Json:
    """The overlay that takes `keys` back to what `settings` has."""
    stated = settings.model_dump(exclude_defaults=True)
    return {key: stated.get(key) for key in keys}


def ask(questions: list[Finding], settings: Preparation) -> str:
    lines = ["the score depends on how the model will be used, which the table cannot say."]
    for question in questions:
        (fork,) = forks(settings.model_copy(update=closing([question], settings)), settings)
        lines += [
            f"{w.capital(question.sentence)}. Add one of these lines to the data set:",
            f"    {fork.cautious_line}  # the score {fork.cautious}",
            f"    {fork.as_is_line}  # the score {fork.as_is}",
        ]
    keys = closing(questions, settings)
    both = keys | {"variants": {AS_IS: undoing(keys, settings)}}
    lines.append("Or get both answers, side by side, with these:")
    return "\n".join([*lines, *(f"    {w.line({key: value})}" for key, value in both.items())])
