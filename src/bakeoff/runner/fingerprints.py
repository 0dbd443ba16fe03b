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

from bakeoff.files import digest
from bakeoff.locations import PACKAGE, WORKFLOW
from bakeoff.scoring.catalogue import Own, describe
from bakeoff.study.resolved import ResolvedModel

# Raise this when a download's files change their form. Other edits must not fetch tables again.
DOWNLOAD_LAYOUT = 1
_METRICS = "bakeoff.scoring.catalogue"
# What these do shows in the resolved settings, in `metric` below, or in no result at all.
_IRRELEVANT = (
    "bakeoff.errors",
    "bakeoff.models.catalogue",
    "bakeoff.runner",
    "bakeoff.study",
    _METRICS,
)
_RELEVANT_AFTER_ALL = ("bakeoff.study.partition",)
# The name under which a rule's script counts as a module.
_SCRIPTS = "bakeoff.scripts"
_DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost", "xgboost-cpu"],
    "arff": ["liac-arff"],
    "python_calamine": ["python-calamine"],
}


def _source(module: str) -> Path | None:
    """The file of one of our modules or of the user's own; None for an installed library."""
    top, *rest = module.split(".")
    if module.startswith(f"{_SCRIPTS}."):
        return WORKFLOW / "scripts" / f"{rest[-1]}.py"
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


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but not into expressions, which are most of a tree and import nothing."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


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
    for node in _statements(tree):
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


@cache
def _closure(modules: tuple[str, ...]) -> tuple[dict[str, str], set[str]]:
    """The fingerprints of all modules reached, and the libraries that they import."""
    found, seen, waiting = {}, {"", "bakeoff"}, list(modules)
    libraries = set()
    while waiting:
        module = waiting.pop()
        if module in seen or (module.startswith(_IRRELEVANT) and module not in _RELEVANT_AFTER_ALL):
            continue
        seen.add(module)
        waiting.append(module.rpartition(".")[0])  # importing it runs its package's __init__.py
        if parsed := _parsed(module):
            found[module] = parsed[0]
            waiting += parsed[1]
        else:
            libraries.add(module.partition(".")[0])
    return found, libraries - sys.stdlib_module_names - {name.partition(".")[0] for name in found}


@cache
def code(*modules: str) -> str:
    return digest(_closure(modules)[0])


def forget_code() -> None:
    """In a process that plans again, such as a notebook's, a name may stand for other code."""
    for cached in (_parsed, _closure, code):
        cached.cache_clear()


def script(rule: str, *further_modules: str) -> str:
    return code(f"{_SCRIPTS}.{rule}", *further_modules)


def users_modules(*modules: str) -> list[str]:
    """The user's own among these modules and what they import."""
    return sorted(name for name in _closure(modules)[0] if not name.startswith("bakeoff."))


def users_files(*modules: str) -> list[Path]:
    return list(filter(None, map(_source, users_modules(*modules))))


@cache
def metric(name: str) -> str:
    """Of one entry of the catalogue and the functions that it uses, so that others may change."""
    entry = describe(name)
    tree = ast.parse((PACKAGE / "scoring" / "catalogue.py").read_bytes())
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}

    def spelt_out(function: str) -> list[Any]:
        node = functions[function]
        called = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} - {function}
        body = node.body[1:] if ast.get_docstring(node) else node.body
        return [*map(ast.dump, body), *map(spelt_out, sorted(called & functions.keys()))]

    scorers = [
        [spelt_out(each.function.__name__), each.responses] if isinstance(each, Own) else each
        for each in (entry.scorer, entry.multiclass)
    ]
    return digest(name, scorers, entry.lower_is_better)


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
    """Every estimator and function that a model names, nested ones included."""
    if isinstance(value, dict):
        yield from (value[k] for k in ("estimator", "function") if isinstance(value.get(k), str))
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from estimator_paths(item)


def estimator_modules(model: ResolvedModel) -> tuple[str, ...]:
    return tuple(
        sorted({path.rpartition(".")[0] for path in estimator_paths(model.model_dump())} - {""})
    )


def model_versions(model: ResolvedModel) -> dict[str, str]:
    return all_versions(_closure(estimator_modules(model))[1] | {"sklearn", "numpy", "scipy"})


@cache
def reading_versions() -> dict[str, str]:
    return all_versions(_closure((f"{_SCRIPTS}.prepare",))[1])


def all_versions(libraries: set[str]) -> dict[str, str]:
    return {name: version for each in sorted(libraries) for name, version in versions(each).items()}
