"""Which hyperparameters won, and how much they matter."""

from bakeoff.analysis import diagnostics
from bakeoff.files import Json
from bakeoff.report import wording as w
from bakeoff.report.document import Document
from bakeoff.report.figures import hyperparameters as hyperparameter_figures
from bakeoff.report.subject import Subject


def _commonest(details: list[Json]) -> str:
    counted = diagnostics.commonest_values(details).items()
    return "; ".join(f"{name} = {w.setting(value)} ({n})" for name, (value, n) in counted)


def _by_dataset(doc: Document, s: Subject) -> None:
    rows = [
        [s.dataset_title[dataset], s.model_title[model], text]
        for dataset in s.detailed
        for model in s.models
        if (text := _commonest(s.headline_details.get((dataset, model), [])))
    ]
    where = "each data set" if s.detailed == s.scored else f"the first {len(s.detailed)} data sets"
    caption = f"The values that won most often on {where} ({w.partition(s.partition)})."
    header = ["Data set", "Model", "Most common winning values"]
    doc.table("hyperparameters-by-data-set", caption, header, rows, left=3, main=True)


def hyperparameters(doc: Document, s: Subject) -> None:
    published = s.publication.source.get("most_common", {}) if s.publication.figures else {}
    rows = []
    for model in s.models:
        details = [detail for detail in s.details if detail["model"] == model]
        if text := _commonest(details):
            rows.append(
                [
                    s.model_title[model],
                    text,
                    *([published.get(model, w.ABSENT)] if published else []),
                    str(len(details)),
                ]
            )
    if not rows:
        return
    doc.heading("Hyperparameters", 2)
    header = ["Model", "Most common winning values", *(["Published"] if published else []), "Runs"]
    caption = (
        "The value of each hyperparameter that won most often, with the number of runs that it won."
    )
    doc.table("hyperparameters", caption, header, rows, left=len(header) - 1, main=True)
    if len(s.datasets) > 1:
        _by_dataset(doc, s)
    whose = (
        "each model"
        if hyperparameter_figures.shows_every_model(s)
        else "each data set's best model"
    )
    doc.figures(
        "hyperparameters",
        (
            f"Validation {w.metric_label(s.metric)} for {whose} ({w.partition(s.partition)}), "
            "over the hyperparameters that matter most. A cell is the best over all other "
            "hyperparameters; darker is better within a panel."
        ),
        hyperparameter_figures.heat_maps(s),
    )
