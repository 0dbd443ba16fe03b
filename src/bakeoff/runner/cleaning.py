"""Finds the files in a study's results that Bakeoff wrote and no longer uses."""

import re
from contextlib import suppress
from pathlib import Path

from bakeoff.files import read_json
from bakeoff.runner.plan import Plan
from bakeoff.runner.step import OUTPUTS
from bakeoff.tuning.records import Search

_RULES = "|".join([*OUTPUTS, "finalize", "aggregate", "report"])
_ENDINGS = {"settings": "json", "logs": "log", "benchmarks": "tsv", "jobs": "done"}
_JOB_FILES = "|".join(re.escape(name) for names in OUTPUTS.values() for name in names.values())
# Any other file is the user's own, such as the output of a rule that they added.
_OURS = re.compile(
    "|".join(
        [
            r"candidates/\w+/\w+\.(zip|fits|npz)",
            r"models/.+\.joblib",
            r".*/\.partial-.+",
            rf"jobs/.+/({_JOB_FILES})",
            rf"(settings|logs|benchmarks|jobs)/(.+/)?({_RULES})\.(json|log|tsv|done)",
            # From releases up to 0.2.
            rf"(logs|benchmarks|jobs)/(.+/)?({_RULES})-[0-9a-f]{{16}}\.\w+",
            r"jobs/(failures|plans)/.+",
        ]
    )
)


def unused_files(plan: Plan) -> list[Path]:
    """Whatever the stored results still refer to counts as used, until the next run."""
    folder, used, caches = Path(plan.folder), set(), set()
    for step in plan.steps.values():
        used.add(step.receipt_path)
        used |= {step.path(area, f"{step.rule}.{ending}") for area, ending in _ENDINGS.items()}
        if step.rule != "finalize" or step.is_intact:
            used.update(step.outputs.values())
        if step.rule == "tune":
            with suppress(OSError, ValueError):  # it has not run, or its file is damaged
                caches.update(Search.read(Path(step.outputs["search"])).cached_in)
    if (record := folder / "study.json").is_file():
        tuples = read_json(record)["tuples"]
        used |= {f"{folder}/{entry[key]}" for entry in tuples for key in ("predictions", "result")}
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and _OURS.fullmatch(path.relative_to(folder).as_posix())
        and str(path) not in used
        and path.parent.name not in caches
    ]
