"""One table's study leads with its recommended model."""

from bakeoff import wording as w
from bakeoff.analysis import clinical
from bakeoff.files import slug
from bakeoff.report.document import Document
from bakeoff.report.figures import columns, predictions, risk
from bakeoff.report.leaderboard import leaderboard
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.stored import Block, pooled

_AT_CUTOFF = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Positive predictive value",
    "npv": "Negative predictive value",
    "mcc": "Matthews correlation",
}


def summary_table(doc: Document, s: ReportData) -> None:
    header, rows = leaderboard(s)
    caption = (
        f"{w.capital(s.measure)} ({s.partition_title()}). The recommended model has the best "
        "validation score."
    )
    if any("→" in row[-1] for row in rows):
        caption += " An open leak shows a quick model's score as split, and with the leak closed."
    left = (0, 3) if len(s.tables) == 1 else (0, 1, 4, 6, 7)
    doc.table("summary", caption, header, rows, left=left, says="gives each model's score")


def comparison(doc: Document, s: ReportData) -> None:
    dataset = s.scored[0]
    doc.heading("Models compared", 2)
    doc.paragraph(
        *(each.text for each in s.headlines if each.in_overview), ensemble_sentence(s, dataset)
    )
    summary_table(doc, s)


def ensemble_sentence(s: ReportData, dataset: str) -> str:
    ensemble = next((m for m in s.order(dataset) if s.study.models[m].members), None)
    if not ensemble or not (single := s.best_single(dataset)):
        return ""
    weights = sorted(
        s.runs(dataset, ensemble)[0].result.winners[0].params["weights"].items(),
        key=lambda item: -item[1],
    )
    members = w.join(f"{s.model_title[name]} ({weight:.0%})" for name, weight in weights)
    own, other = (w.score(s.means().at[dataset, model], s.metric) for model in (ensemble, single))
    return (
        f"On {s.dataset_title[dataset]}, {s.model_title[ensemble]} blends {members}. With "
        "weights chosen anew for each test set, it scores "
        f"{own}. The best single model on validation, {s.model_title[single]}, scores {other}."
    )


def performance(doc: Document, s: ReportData) -> None:
    dataset = s.scored[0]
    n_classes, title = len(s.data[dataset].classes), s.model_title[s.order(dataset)[0]]
    doc.heading("The recommended model", 2)
    whose = f"{title}, on the {w.PART_NAMES[s.part]} rows of seed {s.study.seeds[0]}"
    if not n_classes:
        caption = f"Predicted against actual values for {whose}. At most 2,000 rows are shown."
        says = "sets its predictions against the actual values"
        doc.figures("predicted", caption, predictions.predicted_against_actual(s), says)
    elif n_classes > 2:
        says = "shows which classes it mistakes for which"
        doc.figures("confusion", f"Confusion matrix of {whose}.", predictions.confusion(s), says)
    else:
        caption = (
            "ROC and precision-recall curves of the leading models, with their areas "
            f"{s.over_test_sets}. The band is a pointwise 95% bootstrap interval for {whose}."
        )
        doc.figures(
            "discrimination",
            caption,
            risk.discrimination(s, dataset),
            "shows how well it tells the classes apart",
        )
        _at_cutoff(doc, s, dataset)
        _calibration(doc, s, dataset, whose)


def _at_cutoff(doc: Document, s: ReportData, dataset: str) -> None:
    model = s.order(dataset)[0]
    externals = list(s.record.external.get(dataset, {}))
    rows = [
        [
            name,
            w.with_span(*s.estimate(dataset, model, metric), metric),
            *(
                w.with_span(*each, metric)
                for each in s.external_scores(dataset, model, metric).values()
            ),
        ]
        for metric, name in _AT_CUTOFF.items()
    ]
    rule, value = s.study.models[model].cutoff, s.runs(dataset, model)[0].result.winners[0].cutoff
    cutoff = "the positive class's share" if rule == "balanced" else f"{value or 0.5:.3g}"
    chosen = (
        ", which is chosen anew on each fit's validation rows" if value and value != rule else ""
    )
    caption = (
        f"{s.model_title[model]} predicting {s.data[dataset].classes[1]!r} from a probability of "
        f"{cutoff}{chosen}. Values are {s.over_test_sets}, with 95% intervals."
    )
    header = ["Measure", "Internal" if externals else "Value", *externals]
    doc.table("at-cutoff", caption, header, rows, says="gives its errors at the cut-off")


def _calibration(doc: Document, s: ReportData, dataset: str, whose: str) -> None:
    model = s.order(dataset)[0]
    internal = s.blocks(dataset, model, "log_loss", "rms", "brier")
    tested: dict[str | None, list[Block]] = {None: internal}
    tested |= {
        test: [block]
        for test, block in s.external_blocks(dataset, model).items()
        if test in s.further_tests(dataset)
    }
    for test, blocks in tested.items():
        said, y = pooled(blocks)
        if (chances := said.responses.get("predict_proba")) is None or len(set(y)) < 2:
            continue
        place = f"On {test!r}" if test else "Internally" if len(tested) > 1 else "On those rows"
        if line := clinical.calibration_line(y, chances[:, 1]):
            slope, intercept = (w.with_span(each.value, each.interval, "r2") for each in line)
            doc.paragraph(
                f"{place}, it predicts {chances[:, 1].mean():.1%} positive, and {y.mean():.1%} "
                f"are. The calibration slope is {slope} and the intercept {intercept}.",
                "" if test else "1 and 0 are ideal, and the intervals treat rows as independent.",
            )
        subject = f"{s.model_title[model]}, on {test!r}" if test else whose
        caption = (
            f"Calibration and decision curve of {subject}. Net benefit is true positives less "
            "false positives weighted by the threshold's odds, per row."
        )
        doc.figures(
            "calibration-and-benefit" + (f"-{slug(test)}" if test else ""),
            caption,
            [risk.calibration_and_benefit(s, model, chances, y)],
            "shows whether its probabilities can be taken at face value, and what acting on them "
            "gains",
        )


def reliance(doc: Document, s: ReportData) -> None:
    if not any(len(columns.importances(s, d)) or columns.best_linear(s, d) for d in s.detailed):
        return
    doc.heading("What the models rely on", 2)
    caption = (
        "Permutation importance for the recommended model: how much worse it scores on a sample "
        "of test rows when one column's values are taken from other rows. Bars give 95% "
        "intervals. Correlated columns hide each other."
    )
    doc.figures(
        "importance",
        caption,
        columns.importance(s),
        "ranks the columns by how much the model needs them",
    )
    if len(s.tables) == 1:
        caption = (
            "The recommended model's mean prediction if every row had the value shown. This "
            "describes the model, not a causal effect."
        )
        doc.figures(
            "effects",
            caption,
            columns.effects(s, s.scored[0]),
            "shows the shape of the leading effects",
        )
    caption = (
        "The largest effects in the best linear model. A number's is per unit of the model's "
        "input, which is a standard deviation where columns are standardised. A category's is "
        "against its commonest value. They are penalised, so they have no intervals."
    )
    doc.figures(
        "coefficients",
        caption,
        columns.coefficients(s),
        "gives the best linear model's own account",
    )
