"""The README of an exported model."""

import platform

from bakeoff import wording as w
from bakeoff.data.feature import Feature
from bakeoff.data.profiles import Profile
from bakeoff.models.final import FinalModel
from bakeoff.report.exporting import as_markdown
from bakeoff.report.report_data import ReportData
from bakeoff.study.partition import EXTERNAL

_USE = """\
Make a new environment with Python {python}, since the requirements include a small copy of
Bakeoff that would replace a full one. Then:

```sh
pip install -r FOLDER/requirements.txt
```

```python
import bakeoff
import pandas as pd

model = bakeoff.load_model("FOLDER")
rows = pd.read_csv("new.csv")
model.predict(rows)
model.{further}(rows)
```

**Loading runs code from this folder**, as any pickle does. Load only a folder that you trust."""
_KINDS = {
    "flag": "yes or no",
    "category": "one of",
    "number": "a number",
    "date": "a date",
    "duration": "a length of time",
}


def model_card(s: ReportData, dataset: str, name: str, model: FinalModel) -> str:
    schema = model.schema
    outcome = f"one of {w.join(map(repr, schema.classes))}" if schema.classes else "a quantity"
    about = [
        f"{s.model_title[name]}, fitted on {w.count(model.n_rows, 'row')}, predicts "
        f"{schema.target.column!r}: {outcome}. Its settings: "
        f"{w.settings(s.study.models[name].params | model.params) or 'the defaults'}."
    ]
    if model.cutoff is not None:
        about.append(
            f"{schema.classes[1]!r} is predicted from a probability of {model.cutoff:.3g}."
        )
    further = "predict_proba" if schema.classes else "predict_interval"
    columns = [
        f"| {as_markdown(feature.column)} | {as_markdown(_expected(feature, profile))} |"
        for feature, profile in zip(schema.features, model.profiles, strict=True)
    ]
    sections = [
        f"# A model of {as_markdown(schema.target.column)}",
        as_markdown(" ".join(about)),
        "## How good it is",
        as_markdown(_honest_score(s, dataset, name)),
        "## Using it",
        _USE.format(python=".".join(platform.python_version_tuple()[:2]), further=further),
        "## The columns that it needs",
        "Any order will do, other columns are ignored, and a cell may be empty. If dates or "
        "numbers can be read in two ways, pass `dayfirst` or `decimal` to `load_model`.",
        "\n".join(["| Column | In training |", "|---|---|", *columns]),
        "## What it holds of the table",
        _holdings(model),
    ]
    return "\n\n".join(sections) + "\n"


def _expected(feature: Feature, profile: Profile) -> str:
    kind = _KINDS.get(feature.kind, feature.kind)
    if profile.bounds:
        return f"{kind}, from {profile.bounds[0]:g} to {profile.bounds[1]:g} {feature.unit or ''}"
    return f"{kind} {w.join(map(repr, feature.levels), 8)}"


def _honest_score(s: ReportData, dataset: str, name: str) -> str:
    def shown(value: float, bounds: tuple[float, float] | None) -> str:
        within = f" (95% interval {w.span(bounds, s.metric)})" if bounds else ""
        return f"{w.score(value, s.metric)}{within}"

    own = shown(s.means().at[dataset, name], s.interval(dataset, name))
    sentences = [f"Under partition {s.partition}, its {s.measure} is {own}."]
    if s.part != "test":
        sentences.append("That comes from the folds that tuned it, so expect less on new rows.")
    if name == s.recommended(dataset) and (allowing := s.allowing_for_choice(dataset)):
        sentences.append(
            f"Allowing for its choice among the study's models, expect {shown(*allowing)}."
        )
    if answers := s.two_answers(dataset):
        sentences.append(f"That is the score {w.join(fork.cautious for fork in answers[1])}.")
    if "date" in s.data[dataset].kinds.values() and not s.data[dataset].time:
        sentences.append(
            "It was tested on rows of the same period, and may do worse on later ones."
        )
    if EXTERNAL in s.partitions:
        for test, found in s.external_scores(dataset, name).items():
            sentences.append(f"On the test table {test!r} it is {shown(*found)}.")
    sentences += [f"Caution: {leak.sentence}." for leak in s.leaks(dataset, closed=False)]
    return " ".join(
        [*sentences, f"A constant prediction gives {w.score(s.baseline()[dataset], s.metric)}."]
    )


def _holdings(model: FinalModel) -> str:
    summaries = "It holds each column's range and categories."
    if texts := [repr(each.column) for each in model.schema.features if each.kind == "text"]:
        summaries += as_markdown(
            f" It also holds the words and pairs of words that recur in {w.join(texts)}, legibly. "
            "Those can be people's names or addresses."
        )
    if learners := model.learners_that_keep_rows():
        return (
            f"**It holds encoded rows of the training table**, which {w.join(learners)} may "
            "keep in "
            f"order to predict. Share it as you would the table. {summaries}"
        )
    return f"It holds no rows of the training table. {summaries}"
