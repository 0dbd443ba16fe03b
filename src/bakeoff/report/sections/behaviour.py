"""What the models predict, where they err, and what they rely on."""

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from bakeoff import wording as w
from bakeoff.files import slug
from bakeoff.report.document import Document
from bakeoff.report.figures import predictions
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.stored import pooled
from bakeoff.spreadsheet import write_csv

_MOST_CLASSES, _UNLABELLED_SHOWN = 30, 10


def errors(doc: Document, s: ReportData) -> None:
    is_benchmark = len(s.tables) > 1  # one table's study has most of these in its main text
    doc.heading("Predictions", 2)
    doc.paragraph(
        f"This section shows the {w.PART_NAMES[s.part]} predictions of seed "
        f"{s.study.seeds[0]} ({s.partition_title()})."
    )
    if s.study.task == "regression":
        if is_benchmark:
            doc.figures(
                "predicted",
                "Predicted against actual values for the recommended model, on at most 2,000 rows.",
                predictions.predicted_against_actual(s),
            )
        doc.figures(
            "residuals",
            (
                "Residuals of the recommended model. A curve or a funnel shows structure that it "
                "misses."
            ),
            predictions.residuals(s),
        )
        return
    doc.paragraph(*(_in_plain_words(s, d) for d in s.detailed if len(s.data[d].classes) == 2))
    if is_benchmark or len(s.data[s.scored[0]].classes) == 2:
        doc.figures(
            "confusion",
            "Confusion matrices of the recommended model, in rows of data.",
            predictions.confusion(s),
        )
    rows = []
    for dataset in s.detailed:
        guesses, truth = pooled(s.blocks(dataset, s.order(dataset)[0]))
        scores = precision_recall_fscore_support(
            truth,
            guesses.responses["predict"],
            labels=guesses.classes_,
            average=None,
            zero_division=float("nan"),
        )
        for label, *shares, support in list(zip(s.data[dataset].classes, *scores, strict=True))[
            :_MOST_CLASSES
        ]:
            rows.append(
                [
                    s.dataset_title[dataset],
                    label,
                    *(w.number(share, "f1") for share in shares),
                    f"{support:,.0f}",
                ]
            )
    where = f", on the first {len(s.detailed)} data sets" if s.detailed != s.scored else ""
    doc.table(
        "classes",
        f"The recommended model's scores for each class{where}.",
        ["Data set", "Class", "Precision", "Recall", "F-score", "Rows"],
        rows,
        left=2,
    )
    if not is_benchmark and len(s.data[s.scored[0]].classes) == 2:
        return
    doc.figures(
        "held-out-probability",
        (
            "The probability that the recommended model gave each held-out row's actual "
            "class, for at "
            "most 2,000 rows."
        ),
        predictions.own_class_probability(s),
    )
    doc.figures("roc", "ROC curves. The dotted line is chance.", predictions.roc(s))
    doc.figures(
        "precision-recall",
        "Precision against recall. The dotted line is the share of positives.",
        predictions.precision_recall(s),
    )
    doc.figures(
        "calibration",
        (
            "Reliability diagrams, for the positive class or, with more classes, the likeliest. "
            "The dotted line is perfect calibration."
        ),
        predictions.reliability(s),
    )


def _in_plain_words(s: ReportData, dataset: str) -> str:
    model = s.order(dataset)[0]
    guesses, truth = pooled(s.blocks(dataset, model))
    flagged, label = guesses.responses["predict"] == 1, s.data[dataset].classes[1]
    said = (
        f"On {s.dataset_title[dataset]}, {s.model_title[model]} predicts {label!r} for "
        f"{flagged.mean():.0%} of the rows"
    )
    if flagged.any() and truth.any():
        said += (
            f". That is right for {truth[flagged].mean():.0%} of them, and finds "
            f"{flagged[truth == 1].mean():.0%} of all such rows"
        )
    if s.study.models[model].cutoff == "tuned":
        cutoff = s.runs(dataset, model)[0].result.winners[0].cutoff
        said += (
            ". The cut-off is tuned for each fit, so these shares vary; the main fit's is "
            f"{cutoff:.3g}"
        )
    return f"{said}."


def unlabelled(doc: Document, s: ReportData) -> None:
    for at, dataset in enumerate(name for name in s.scored if s.data[name].unlabelled):
        if not at:
            doc.heading("Unlabelled rows", 2)
        model = s.order(dataset)[0]
        frame = s.results.predictions_of(
            dataset=dataset, partition=s.partition, seed=s.study.seeds[0], model=model
        )
        frame = frame[(frame.part == "unlabelled") & (frame.winner == 0)]
        chances = [name for name in frame if name.startswith("probability ")]
        path = f"unlabelled-{slug(dataset)}.csv"
        write_csv(doc.folder.tables / path, frame[["row", "predicted", *chances]])
        head = frame.head(_UNLABELLED_SHOWN)
        cells = [head.row.astype(str), head.predicted.map(w.setting)]
        shown = chances[1:] if len(chances) == 2 else chances
        cells += [head[shown].max(axis=1).map("{:.2f}".format)] if chances else []
        name = f"Probability of {s.data[dataset].classes[1]}" if len(shown) == 1 else None
        caption = (
            f"{s.dataset_title[dataset]}: {len(head)} of "
            f"{w.count(len(frame), 'unlabelled row')}, scored by "
            f"{s.model_title[model]}, the recommended model. All are in tables/{path}."
        )
        header = ["Row in the file", "Predicted", name or "Its probability"][: len(cells)]
        doc.table(
            f"unlabelled-{dataset}",
            caption,
            header,
            pd.concat(cells, axis=1).to_numpy().tolist(),
            left=2,
        )
