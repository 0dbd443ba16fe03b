"""Reads a study file, and the files that it extends, into the typed model."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scanner import ScannerError

from bakeoff.errors import BakeoffError, listing, nearest
from bakeoff.files import Json
from bakeoff.locations import built_in_studies, is_remote
from bakeoff.models.catalogue import CATALOGUE
from bakeoff.study.schema import Published, Study

MAX_VALUES = 2_000_000
_DESCRIBING = ("title", "description", "abstract", "introduction", "discussion", "conclusion")
_OF_ONE_TABLE = ("title", "citation", "repeats", "class_names")
_REPLACED_WHOLE = ("source", "test", "grid", "random")


def find_study(name: str, folder: Path = Path()) -> Path:
    known = built_in_studies()
    if (folder / name).is_file():
        return (folder / name).absolute()
    if name in known:
        return known[name]
    raise BakeoffError(
        f"There is no study file {name!r}. The built-in studies are {listing(known)}."
    )


def load_study(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Study:
    """Later files, and then `overrides`, are laid over earlier ones."""
    settings: Json = {}
    for path in paths:
        settings = _merge(settings, _with_ancestors(_read(path), path, ()))
    if overrides:
        inline = Path("inline").absolute()
        settings = _merge(settings, _with_ancestors(dict(overrides), inline, ()))
    datasets = settings.get("datasets")
    if isinstance(datasets, dict) and (empty := [k for k, v in datasets.items() if v is None]):
        raise BakeoffError(
            f"datasets.{empty[0]} is empty. Give it a `source` and a `target`. If null is meant to "
            "remove it from another study, name that study under `extends`."
        )
    return validate(Study, settings, paths[-1].name if paths else "The study")


def load_published(path: Path) -> Published:
    return validate(Published, _read(path), path.name)


def _read(path: Path) -> Json:
    try:
        # YAML 1.2: `yes` stays a label, `1e-3` is a number, and a repeated key is an error.
        yaml = YAML(typ="safe", pure=True)
        if _size(yaml.compose(path), {}) > MAX_VALUES:
            raise BakeoffError(
                f"With its aliases written out, {path.name} has more than {MAX_VALUES:,} values. "
                "Use fewer aliases (*name) inside one another."
            )
        settings = yaml.load(path)
    except RecursionError as error:
        raise BakeoffError(f"{path.name} is nested too deeply, or within itself.") from error
    except OSError as error:
        raise BakeoffError(f"Cannot read {path}: {error.strerror}.") from error
    except (YAMLError, UnicodeError) as error:
        cause = str(error).split("\n\nTo suppress")[0]
        if isinstance(error, ScannerError):
            cause += (
                "\nPut quotes around text that holds ': ' or starts with a sign such as > or @."
            )
        raise BakeoffError(f"{path.name} is not valid YAML in UTF-8:\n{cause}") from error
    if not isinstance(settings, dict):
        raise BakeoffError(
            f"{path.name} is not a study: it needs the keys name, datasets and models. "
            "To start from a table, run: bakeoff init TABLE --target COLUMN"
        )
    return settings


def _size(node: Any, sizes: dict[int, int]) -> int:
    """The number of values under a node. Each node is visited once, however often it is aliased."""
    if id(node) not in sizes:
        children = node if isinstance(node, tuple) else getattr(node, "value", "")
        below = [] if isinstance(children, str) else [_size(child, sizes) for child in children]
        sizes[id(node)] = 1 + sum(below)
    return sizes[id(node)]


def _with_ancestors(settings: Json, path: Path, seen: tuple[Path, ...]) -> Json:
    if path.resolve() in seen:
        raise BakeoffError(f"{path.name} extends itself. Remove one `extends` from the loop.")
    settings = _anchored(settings, path.parent)
    if (parent := settings.pop("extends", None)) is None:
        return settings
    base = find_study(str(parent), path.parent)
    inherited = _with_ancestors(_read(base), base, (*seen, path.resolve()))
    # An inherited name would overwrite the parent's results.
    merged = _merge(inherited | {"name": re.sub(r"[^\w.-]", "-", path.stem)}, settings)
    if any(_names(merged, part) != _names(inherited, part) for part in ("datasets", "models")):
        # The parent's own words would describe another comparison.
        return {k: v for k, v in merged.items() if k in settings or k not in _DESCRIBING}
    return merged


def _names(settings: Json, section: str) -> set[str]:
    return set(entries) if isinstance(entries := settings.get(section), dict) else set()


def _anchored(settings: Json, folder: Path) -> Json:
    """Paths are relative to the file that states them."""

    def anchor(value: Any) -> Any:
        if isinstance(value, list):
            return [anchor(item) for item in value]
        if isinstance(value, dict) and "location" in value:
            return value | {"location": anchor(value["location"])}
        if isinstance(value, dict):
            return {name: anchor(item) for name, item in value.items()}
        if isinstance(value, str) and not is_remote(value):
            return str((folder / Path(value).expanduser()).resolve())
        return value

    def within(section: Any, keys: Sequence[str]) -> Any:
        if not isinstance(section, dict):
            return section
        return section | {key: anchor(section[key]) for key in keys if key in section}

    settings = within(settings, ("templates", "published"))
    for section, keys in (("datasets", ["source", "test"]), ("models", ["inputs"])):
        if isinstance(entries := settings.get(section), dict):
            settings[section] = {name: within(entry, keys) for name, entry in entries.items()}
    return settings


def _merge(base: Json, overlay: Json, path: tuple[str, ...] = ()) -> Json:
    merged = dict(base)
    for key, value in overlay.items():
        whole = len(path) == 2 and key in _REPLACED_WHOLE
        means_none = path[2:] == ("params",) or (path[2:3] == ("variants",) and len(path) > 3)
        if value is None and key in base and not means_none:
            del merged[key]
        elif isinstance(value, dict) and isinstance(base.get(key), dict) and not whole:
            merged[key] = _merge(_inheritable(base[key], value, path), value, (*path, key))
        elif value is None and path in (("datasets",), ("models",)):
            raise BakeoffError(_nothing_to_remove(path[0], str(key), base))
        else:
            merged[key] = value
    return merged


def _inheritable(entry: Json, overlay: Json, path: tuple[str, ...]) -> Json:
    """Another source with another target is another table, which only happens to share a name."""
    restated = path == ("datasets",) and overlay.keys() >= {"source", "target"}
    if restated and overlay["target"] != entry.get("target"):
        return {key: value for key, value in entry.items() if key not in _OF_ONE_TABLE}
    return entry


def _nothing_to_remove(section: str, name: str, entries: Json) -> str:
    is_learner = section == "models" and name in CATALOGUE
    advice = f"To add it, write {name}: {{}}" if is_learner else nearest(name, entries)
    return f"{section}.{name}: null removes an entry, but there is none of that name. {advice}"


def validate[M: BaseModel](model: type[M], settings: Json, origin: str) -> M:
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        problems = dict.fromkeys(_describe(problem) for problem in error.errors())
        raise BakeoffError("\n  ".join([f"{origin} is not valid:", *problems])) from error


def _describe(problem: Mapping[str, Any]) -> str:
    keys = [
        key for key in problem["loc"] if isinstance(key, str) and not re.search(r"\[|^constr", key)
    ]
    where, given = ".".join(keys) or "top level", problem["input"]
    if problem["type"] == "value_error":
        return f"{where}: {problem['ctx']['error']}"
    if problem["type"] == "missing":
        return f"{where}: this key is required"
    if problem["type"] == "literal_error" and isinstance(given, str):
        choices = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
        return f"{where}: {given!r} is not valid. {nearest(given, choices)}"
    if problem["type"] == "string_pattern_mismatch":
        form = "letters, digits, '.', '-' and '_'" if keys == ["name"] else "the form module.Class"
        return f"{where}: {given!r} is not valid. Use {form}."
    if problem["type"] in ("dict_type", "model_type"):
        return f"{where}: write `key: value` entries here, not {given!r}"
    return f"{where}: {problem['msg']}, not {given!r}"
