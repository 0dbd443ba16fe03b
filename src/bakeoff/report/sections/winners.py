"""Which hyperparameters won, and how much they matter."""

from bakeoff import wording as w
from bakeoff.analysis import diagnostics
from bakeoff.analysis.tuples import Run
from bakeoff.report.document import Document
from bakeoff.report.figures import hyperparameters as hyperparameter_figures
from bakeoff.report.report_data import ReportData


def _commonest(runs: list[Run]) -> str:
    parts = []
    for name, (values, n_wins) in diagnostics.commonest_values(runs).items():
        if name == "weights" and isinstance(values[0], dict):  # an ensemble's have their own place
            continue
        if n_wins == 1 < len(values):
            parts.append(f"{name} varied")
        else:
            parts.append(f"{name} = {' or '.join(map(w.setting, values))} [{n_wins}]")
    return "; ".join(parts)


def _by_dataset(doc: Document, s: ReportData) -> None:
    rows = [
        [s.dataset_title[dataset], s.model_title[model], text]
        for dataset in s.detailed
        for model in s.models
        if (text := _commonest(s.runs(dataset, model)))
    ]
    where = "each data set" if s.detailed == s.scored else f"the first {len(s.detailed)} data sets"
    caption = f"The values that won most often on {where} ({s.partition_title()}), and how often."
    header = ["Data set", "Model", "Most common winning values"]
    doc.table("hyperparameters-by-data-set", caption, header, rows, left=3)


def hyperparameters(doc: Document, s: ReportData) -> None:
    published = s.publication.source.most_common if s.publication.figures else {}
    rows = []
    for model in s.models:
        runs = [run for run in s.all_runs if run.model == model and run.dataset in s.tables]
        if text := _commonest(runs):
            rows.append(
                [
                    s.model_title[model],
                    text,
                    *([published.get(model, w.ABSENT)] if published else []),
                    str(len(runs)),
                ]
            )
    if not rows:
        return
    doc.heading("Hyperparameters", 2)
    header = ["Model", "Most common winning values", *(["Published"] if published else []), "Runs"]
    caption = (
        "The value of each hyperparameter that won most often, and in brackets how many runs it "
        "won."
    )
    doc.table(
        "hyperparameters",
        caption,
        header,
        rows,
        left=len(header) - 1,
        says="lists the settings that won most often",
    )


def surfaces(doc: Document, s: ReportData) -> None:
    if all(model.n_candidates == 1 for model in s.study.models.values()):
        return
    if len(s.tables) > 1:
        doc.heading("Hyperparameters in detail", 2)
        _by_dataset(doc, s)
    whose = (
        "each model"
        if hyperparameter_figures.shows_every_model(s)
        else "each data set's recommended model"
    )
    doc.figures(
        "hyperparameters",
        (
            f"Validation {w.metric_label(s.metric)} for {whose} ({s.partition_title()}), "
            "over the hyperparameters that matter most. A cell is the best over all other "
            "hyperparameters; darker is better within a panel."
        ),
        hyperparameter_figures.heat_maps(s),
    )
