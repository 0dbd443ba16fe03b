"""Writing files whole or not at all, and naming them after their content."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.urandom(4).hex()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def digest(*values: Any) -> str:
    return hashlib.sha256(canonical(values).encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def slug(name: str) -> str:
    """A name that is safe in a path and a shell. One that had to change gets a distinct ending."""
    if re.fullmatch(r"\w[\w.-]{0,59}", name):
        return name
    return (re.sub(r"\W+", "_", name).strip("_")[:30] or "x") + f"-{digest(name)[:6]}"


def folder_names(names: Iterable[str]) -> dict[str, str]:
    """A slug for each name, distinct even on a file system that ignores case."""
    slugs = {name: slug(name) for name in names}
    counts = Counter(each.casefold() for each in slugs.values())
    return {
        name: each if counts[each.casefold()] == 1 else f"{each}-{digest(name)[:6]}"
        for name, each in slugs.items()
    }
