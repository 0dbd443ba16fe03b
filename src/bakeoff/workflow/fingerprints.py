"""Fingerprints of code: its syntax tree and that of what it imports, never dates or comments."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bakeoff.files import Json, digest
from bakeoff.locations import PACKAGE
from bakeoff.search.families import families_of

# What these do shows in the resolved settings, or in no result at all.
_IRRELEVANT = ("bakeoff.errors", "bakeoff.study.schema", "bakeoff.models.catalogue", "bakeoff")
_DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost", "xgboost-cpu"],
    "arff": ["liac-arff"],
}


def _source(module: str) -> Path | None:
    """The file of one of our modules or of the user's own; None for an installed library."""
    top, *rest = module.split(".")
    if top == "bakeoff":
        base = PACKAGE
    elif top in sys.stdlib_module_names or not (
        spec := PathFinder.find_spec(top) or find_spec(top)
    ):
        return None
    else:
        place = next(iter(spec.submodule_search_locations or ()), spec.origin)
        if not place or {"site-packages", "dist-packages"} & set(Path(place).parts):
            return None
        base = Path(place).with_suffix("")
    base = base.joinpath(*rest)
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


@cache
def _parsed(module: str) -> tuple[str, frozenset[str]] | None:
    """A module's fingerprint and imports."""
    if (path := _source(module)) is None:
        return None
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # importing it gives the proper message
        return "", frozenset()
    imports: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module.split(".") + [""] * (path.name == "__init__.py")
            parts = [*(package[: -node.level] if node.level else ()), *filter(None, [node.module])]
            imports.update(
                ".".join(parts + extra) for extra in ([], *([a.name] for a in node.names))
            )
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:]
    return digest(ast.dump(tree)), frozenset(imports)


def _closure(modules: tuple[str, ...]) -> tuple[dict[str, str], set[str]]:
    """The fingerprints of all modules reached, and the libraries that they import."""
    found, seen, waiting = {}, set(_IRRELEVANT), list(modules)
    libraries = set()
    while waiting:
        if (module := waiting.pop()) in seen:
            continue
        seen.add(module)
        if parsed := _parsed(module):
            found[module] = parsed[0]
            waiting += parsed[1]
        else:
            libraries.add(module.partition(".")[0])
    return found, libraries - sys.stdlib_module_names - {name.partition(".")[0] for name in found}


@cache
def code(*modules: str) -> str:
    return digest(_closure(modules)[0])


@cache
def versions(library: str) -> dict[str, str]:
    """The installed versions of whatever provides an importable name."""
    found: dict[str, str] = {}
    for name in _DISTRIBUTIONS.get(library) or [library]:
        for distribution in metadata.distributions(name=name):
            found.setdefault(name, distribution.version)
    if not found:
        found = {name: metadata.version(name) for name in _providers().get(library, ())}
    return found


@cache
def _providers() -> Any:
    return metadata.packages_distributions()


def estimator_paths(value: Any) -> Iterator[str]:
    """Every estimator that a model names, nested ones included."""
    if isinstance(value, dict) and isinstance(value.get("estimator"), str):
        yield value["estimator"]
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from estimator_paths(item)


def estimator_modules(model: Json) -> tuple[str, ...]:
    return tuple(sorted({path.rpartition(".")[0] for path in estimator_paths(model)}))


def model_versions(model: Json) -> dict[str, str]:
    return _all_versions(_closure(estimator_modules(model))[1] | {"sklearn", "numpy", "scipy"})


def reading_versions() -> dict[str, str]:
    return _all_versions(_closure(("bakeoff.stages.prepare",))[1] | {"python-calamine"})


def _all_versions(libraries: set[str]) -> dict[str, str]:
    return {name: version for each in sorted(libraries) for name, version in versions(each).items()}


def fitting_code(model: Json) -> str:
    return code("bakeoff.stages.tune", *families_of(model["estimator"]))
