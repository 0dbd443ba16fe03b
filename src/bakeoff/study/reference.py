"""Writes the JSON Schema and the reference tables of the docs from the code: `make docs`."""

import json
from pathlib import Path

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from bakeoff.models.catalogue import CATALOGUE
from bakeoff.scoring.catalogue import METRICS
from bakeoff.study import schema
from bakeoff.study.partition import Partition

_MARKER = "<!-- The rest of this page is written by `make docs`. -->\n"
_SECTIONS: dict[str, type[BaseModel]] = {
    "Top level": schema.Study,
    "Data sets": schema.Dataset,
    "Sources": schema.Source,
    "Models": schema.Model,
    "Steps": schema.PipelineStep,
    "Download": schema.Download,
}


def _table(title: str, header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
    return "\n".join(["", f"## {title}", "", *lines, ""])


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    unset = field.default in (None, [], {}) or isinstance(field.default, BaseModel)
    return "" if unset else f"`{json.dumps(field.default, default=Partition.as_written)}`"


def _tables() -> str:
    text = ""
    for title, model in _SECTIONS.items():
        fields = sorted(model.model_fields.items(), key=lambda item: not item[1].is_required())
        keys = [[f"`{key}`", _default(field), field.description or ""] for key, field in fields]
        text += _table(title, ["Key", "Default", "Meaning"], keys)
    learners = [
        [
            f"`{name}`",
            entry.title,
            ", ".join(
                kind
                for kind, path in (("classes", entry.classifier), ("quantities", entry.regressor))
                if path
            ),
            "; ".join(f"{key} `{json.dumps(values)}`" for key, values in entry.grid.items()),
        ]
        for name, entry in CATALOGUE.items()
    ]
    text += _table("The catalogue", ["Name", "Learner", "Predicts", "Default grid"], learners)
    metrics = [
        [f"`{name}`", entry.title, entry.task, "lower" if entry.lower_is_better else "higher"]
        for name, entry in METRICS.items()
    ]
    text += _table("Metrics", ["Name", "Metric", "Task", "Better is"], metrics)
    return text + "\nAny of scikit-learn's scorer names works too, with scikit-learn's sign.\n"


def generated(docs: Path) -> dict[Path, str]:
    page = docs / "study-file.md"
    written = page.read_text(encoding="utf-8").partition(_MARKER)[0]
    return {
        page: written + _MARKER + _tables(),
        docs / "study.schema.json": json.dumps(schema.Study.model_json_schema(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for path, content in generated(Path("docs")).items():
        path.write_text(content, encoding="utf-8")
