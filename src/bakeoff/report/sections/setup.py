"""Data and methods, written from the resolved study."""

from collections.abc import Callable, Iterator
from itertools import product, starmap

from bakeoff import wording as w
from bakeoff.analysis import paired
from bakeoff.files import Json
from bakeoff.leakage.findings import Audited
from bakeoff.report.data_findings import treatments_by_dataset
from bakeoff.report.document import Document
from bakeoff.report.report_data import ReportData
from bakeoff.scoring.catalogue import describe
from bakeoff.study.partition import Scheme
from bakeoff.study.resolved import ResolvedModel

_LOGGING = ("verbose", "deterministic", "force_col_wise")
_WORKS: Json = {
    "caruana": (
        "Caruana, R. and Niculescu-Mizil, A. An empirical comparison of supervised learning "
        "algorithms. ICML 2006, 161-168. doi:10.1145/1143844.1143865"
    ),
    "ensemble": (
        "Caruana, R., Niculescu-Mizil, A., Crew, G. and Ksikes, A. Ensemble selection from "
        "libraries of models. ICML 2004."
    ),
    "tripod": (
        "Collins, G. S. et al. TRIPOD+AI statement: updated guidance for reporting clinical "
        "prediction models that use regression or machine learning methods. BMJ 385, e078378, 2024."
    ),
    "reforms": (
        "Kapoor, S. et al. REFORMS: consensus-based recommendations for machine-learning-based "
        "science. Science Advances 10, eadk3452, 2024."
    ),
    "corani": (
        "Corani, G. and Benavoli, A. A Bayesian approach for comparing cross-validated "
        "algorithms on multiple data sets. Machine Learning 100, 285-304, 2015."
    ),
    "demsar": (
        "Demšar, J. Statistical comparisons of classifiers over multiple data sets. Journal of "
        "Machine Learning Research 7, 1-30, 2006."
    ),
    "hand": (
        "Hand, D. J. and Till, R. J. A simple generalisation of the area under the ROC curve "
        "for multiple class classification problems. Machine Learning 45, 171-186, 2001."
    ),
    "nadeau": (
        "Nadeau, C. and Bengio, Y. Inference for the generalization error. Machine Learning 52, "
        "239-281, 2003."
    ),
    "scikit-learn": (
        "Pedregosa, F. et al. Scikit-learn: machine learning in Python. Journal of Machine "
        "Learning Research 12, 2825-2830, 2011."
    ),
}


def data(doc: Document, s: ReportData) -> None:
    doc.heading("Data")
    described = (f"{s.dataset_title[name]} ({_in_brief(s.data[name])})" for name in s.tables)
    doc.paragraph(
        f"The data sets are {w.join(described)}. The appendix says how each was prepared."
    )


def _in_brief(data: Audited) -> str:
    outcome = repr(data.target)
    if len(data.classes) == 2:
        outcome = f"whether {outcome} is {data.classes[1]}"
    return f"{data.rows:,} rows, {w.count(data.columns, 'feature')}, predicting {outcome}"


def _data_table(doc: Document, s: ReportData) -> None:
    doc.heading("The data sets", 2)
    rows = []
    for name in s.datasets:
        summary, title = s.data[name], s.dataset_title[name]
        shares = [
            f"{label}: {n / summary.rows:.1%}"
            for label, n in zip(summary.classes, summary.counts, strict=True)
        ]
        classes = "; ".join(shares) if len(shares) <= 4 else f"{len(shares)} classes"
        rows.append(
            [
                title,
                summary.origin.shown,
                summary.target,
                classes or "a quantity",
                *(f"{n:,}" for n in (summary.rows, summary.columns, summary.missing_cells)),
            ]
        )
    header = ["Data set", "Source", "Target", "Classes", "Rows", "Features", "Empty cells"]
    doc.table(
        "data",
        "The data sets as used. Of two classes, the second is the positive one.",
        header,
        rows,
        left=4,
    )
    doc.items(treatments_by_dataset(s, s.datasets))


def methods(doc: Document, s: ReportData) -> None:
    doc.heading("Methods")
    doc.paragraph(*_protocol(s))
    doc.paragraph(*_preprocessing(s), *_fitting(s))
    doc.paragraph(*_statistics(s))


def details(doc: Document, s: ReportData) -> None:
    if len(s.tables) > 1:
        _data_table(doc, s)
    doc.heading("Models and software", 2)
    rows = [
        [s.model_title[name], _definition(m), _space(m) or w.ABSENT, f"{m.n_candidates:,}"]
        for name, m in s.study.models.items()
    ]
    header = ["Model", "Estimator", "Searched", "Candidates"]
    doc.table("models", "The models and their search spaces.", header, rows, left=3)
    versions = ", ".join(map(" ".join, s.record.versions.items()))
    doc.paragraph(
        "Hyperparameters that are not listed have their library's defaults.",
        f"Software: {versions}.",
    )


def _has_many_classes(s: ReportData) -> bool:
    return any(len(summary.classes) > 2 for summary in s.data.values())


def _ways_of_scoring(s: ReportData) -> Iterator[str]:
    sizes = {scheme: [p.size for p in s.partitions if p.scheme is scheme] for scheme in Scheme}
    if shares := [f"{size * 100:g}%" for size in sizes[Scheme.SHARE]]:
        yield f"on held-out rows, with {w.join(shares)} of a table for training"
    if counts := [f"{size:,}" for size in sizes[Scheme.ROWS]]:
        yield f"on held-out rows, with {w.join(counts)} rows for training"
    if folds := sizes[Scheme.FOLDS]:
        yield f"by nested cross-validation with {w.join(folds)} outer folds"
    if sizes[Scheme.LEAVE_ONE_OUT]:
        groups = dict.fromkeys(
            repr(data.group) if data.group else "group of rows" if data.n_groups else "row"
            for data in s.data.values()
        )
        unit = " or ".join(groups) if len(groups) <= 3 else "row or group"
        yield f"by leaving out each {unit} in turn, with the tuning repeated without it"
    if sizes[Scheme.EXTERNAL]:
        yield "on the test tables, after tuning and training on the development table alone"
    if sizes[Scheme.ALL]:
        yield "on the tuning folds of all rows, which is optimistic"


def _protocol(s: ReportData) -> Iterator[str]:
    study, metric = s.study, describe(s.metric)
    ways, runs = "; and ".join(_ways_of_scoring(s)), w.count(len(s.results.runs), "run")
    seeds = ("seeds " if study.seeds[1:] else "seed ") + w.join(study.seeds)
    yield f"Each model was scored {ways}. With {seeds}, that is {runs}."
    if timed := [s.dataset_title[name] for name in s.tables if s.data[name].time]:
        yield f"On {w.join(timed, 4)}, every fold is tested on rows later than it was trained on."
    if study.task == "classification":
        bound = any(data.kept_together or data.time for data in s.data.values())
        limit = ", where their other constraints allow" if bound else ""
        yield f"Splits are stratified by class{limit}."
    goal = "each metric separately" if study.select == "each_metric" else metric.title
    yield f"Hyperparameters were chosen for {goal}"
    if share := study.validation:
        yield f"on {share:.0%} of the training rows, which the reported model is not fitted on."
    else:
        counts = sorted({len(run.result.validation_rows) for run in s.all_runs} or {study.folds})
        folds = (
            f"{counts[-1]}-fold cross-validation"
            if counts == [study.folds]
            else f"cross-validation with at most {counts[-1]} folds"
        )
        yield f"by {folds} on the training rows,"
        unless = (
            ", unless its fold fits were averaged"
            if any(m.average_folds for m in study.models.values())
            else ""
        )
        yield f"and the winner was refitted on all of them{unless}."
    if metric.lower_is_better:
        yield f"Lower {metric.title} is better."
    if _has_many_classes(s):
        yield (
            "With more than two classes, AUROC is Hand and Till's one-against-one mean, and "
            "F-score, precision and recall are means over classes."
        )


def _preprocessing(s: ReportData) -> Iterator[str]:
    models = s.study.models
    kinds = {kind for summary in s.data.values() for kind in summary.kinds.values()}
    if any(summary.missing_cells for summary in s.data.values()):
        yield "An empty number gets the median and an indicator."
    if "category" in kinds:
        yield "Categories are one-hot encoded, or with over 50 values by their cross-fitted effect."
    if "date" in kinds:
        yield "A date gives its day, month and weekday, and its hour if it has one."
    if "text" in kinds:
        yield (
            "A text becomes the main directions of its TF-IDF, and the cross-fitted score of a "
            "ridge regression on its words and word pairs."
        )
    if scaled := [s.model_title[name] for name, model in models.items() if model.scale]:
        yield f"Numeric columns are standardised for {w.join(scaled)}."
    if s.study.scaling == "fold":
        yield "All preprocessing is fitted inside each fold."
    else:
        yield "All preprocessing is fitted once on the training rows, before the folds."
    ways = ", ".join(dict.fromkeys(c for model in models.values() for c in model.calibration))
    if any(model.estimator.endswith("SVC") for model in models.values()):
        yield (
            "An SVM's probabilities are Platt's, fitted on validation predictions, and can differ "
            "from its label near the boundary."
        )
    if ways != "none":
        yield f"Calibration ({ways}) is fitted and chosen on validation predictions."


def _fitting(s: ReportData) -> Iterator[str]:
    """A sentence for each way of fitting that some model used."""
    ways: dict[str, Callable[[ResolvedModel], object]] = {
        "Categories and empty cells were left to the learner itself for {}.": lambda m: (
            m.features == "native"
        ),
        "The estimator itself encoded the columns for {}.": lambda m: m.features == "frame",
        "Outlying values were bounded for {}.": lambda m: m.params.get("tame"),
        "The target's logarithm was fitted for {}, and scores are in its own units.": lambda m: (
            m.params.get("log_target")
        ),
        "Boosting stopped early on each validation fold for {}.": lambda m: m.stop_early,
        "The reported model is the mean of its fold fits for {}.": lambda m: m.average_folds,
        "Optuna guided the draws for {}, and hopeless ones were dropped.": lambda m: m.adaptive,
        "For {}, the label is the class whose probability most exceeds its share.": lambda m: (
            m.cutoff == "balanced"
        ),
        "{} blends the others by Caruana's greedy selection on validation rows.": lambda m: (
            m.members
        ),
    }
    for sentence, applies in ways.items():
        if titles := [s.model_title[name] for name, m in s.study.models.items() if applies(m)]:
            yield sentence.format(
                "every model" if len(titles) == len(s.models) > 1 else w.join(titles)
            )


def _statistics(s: ReportData) -> Iterator[str]:
    if len(s.models) > 1:
        yield "The recommended model is the one with the best validation score."
    if _has_intervals(s) and _is_one_split(s):
        yield (
            "With one split, intervals and paired t-tests on a data set rest on the variance that "
            "its test rows, or their groups, show."
        )
    elif _has_intervals(s):
        yield (
            "Intervals and paired t-tests on one data set take the larger of two variances: Nadeau "
            "and Bengio's, from the spread between test sets whose training rows overlap, and the "
            "one that the test rows, or their groups, show themselves. Test sets with the same "
            "rows count once."
        )
    if _has_intervals(s) and len(s.models) > 1:
        small = w.margin(0.01 if s.study.negligible is None else s.study.negligible, s.metric)
        if s.study.negligible is None and describe(s.metric).has_units:
            small = "1% of the best score"
        yield (
            "P-values are Holm-adjusted over the recommended model's comparisons, and a difference "
            f"is called clear below {paired.LEVEL:g}. The probabilities of better, practically "
            "equal and worse are Corani and Benavoli's, where practically equal means within "
            f"{small}."
        )
    if len(s.tables) > 1:
        yield "Across data sets, each data set counts once, following Demšar."
    if s.rank_test and len(s.models) > 2:
        yield "Ranks are compared by Friedman's test, and pairs by Nemenyi's."
    elif s.rank_test:
        yield "The two models are compared by the sign test."
    if s.study.task == "classification":
        yield "The baseline predicts the commonest class, with the class shares as probabilities."
    else:
        yield "The baseline predicts the training rows' mean."


def _is_one_split(s: ReportData) -> bool:
    return (
        len(s.study.seeds) == 1
        and all(
            each.scheme in (Scheme.SHARE, Scheme.ROWS, Scheme.EXTERNAL) for each in s.partitions
        )
        and all(len(tests) <= 1 for tests in s.record.external.values())
    )


def _has_intervals(s: ReportData) -> bool:
    return any(
        s.interval(d, m, partition=p) for d, m, p in product(s.scored, s.models, [s.partition])
    )


def _definition(model: ResolvedModel) -> str:
    fixed = {k: v for k, v in model.params.items() if k not in _LOGGING}
    fixed |= {"cutoff": model.cutoff} if model.cutoff else {}
    fixed |= {step.name: step.model_dump() for step in model.steps}
    if model.members:
        return f"A blend of {w.join(model.members)}"
    return ", ".join(filter(None, [model.estimator.rpartition(".")[2], w.settings(fixed)]))


def _range(name: str, values: list[object] | Json) -> str:
    if isinstance(values, list):
        return f"{name}: {', '.join(map(w.setting, values))}"
    ((kind, (low, high)),) = values.items()
    return f"{name}: {kind} {low:g} to {high:g}"


def _space(model: ResolvedModel) -> str:
    spaces: list[Json] = [model.random, *model.grid]
    drawn, *grids = ("; ".join(starmap(_range, g.items())) for g in spaces)
    draws = f"{model.budget} draws of {drawn}" if drawn else ""
    return "; each with ".join(filter(None, [draws, "; or ".join(grids)]))


def references(doc: Document, s: ReportData) -> None:
    used = {
        "caruana": s.is_multi_metric,
        "corani": len(s.models) > 1 and _has_intervals(s),
        "nadeau": _has_intervals(s) and not _is_one_split(s),
        "demsar": len(s.tables) > 1,
        "ensemble": any(model.members for model in s.study.models.values()),
        "tripod": len(s.tables) == 1,
        "reforms": len(s.tables) == 1,
        "hand": _has_many_classes(s),
    }
    cited = [text for key, text in _WORKS.items() if used.get(key, True)]
    cited += [each.citation for each in s.study.datasets.values() if each.citation]
    cited += s.study.references
    cited.append(s.publication.source.citation)
    doc.heading("References")
    doc.items(sorted(set(filter(None, cited)), key=str.casefold))
