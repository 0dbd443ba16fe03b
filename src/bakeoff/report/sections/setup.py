"""Data and methods, written from the resolved study."""

from pathlib import PurePath

from bakeoff.analysis import paired
from bakeoff.files import Json
from bakeoff.report import wording as w
from bakeoff.report.document import Document
from bakeoff.report.subject import Subject
from bakeoff.study.loading import is_remote
from bakeoff.study.metric_names import describe
from bakeoff.study.resolving import count_candidates

_LOGGING = ("verbose", "deterministic", "force_col_wise")


def data(doc: Document, s: Subject) -> None:
    doc.heading("Data")
    rows, notes = [], []
    for name in s.datasets:
        summary, settings, title = s.data[name], s.study["datasets"][name], s.dataset_title[name]
        location = summary["origin"]["location"]
        source = (
            location if is_remote(location) and "/" not in location else PurePath(location).name
        )
        shares = [
            f"{label}: {n / summary['rows']:.1%}"
            for label, n in zip(summary["classes"], summary["counts"], strict=True)
        ]
        classes = "; ".join(shares) if len(shares) <= 4 else f"{len(shares)} classes"
        rows.append(
            [
                title,
                source,
                summary["target"],
                classes or "a quantity",
                *(f"{summary[k]:,}" for k in ("rows", "columns", "missing_cells")),
            ]
        )
        if own := _treatment(summary, settings) + summary["notes"]:
            notes.append(f"{title}: {' '.join(own)}")
    header = ["Data set", "Source", "Target", "Classes", "Rows", "Features", "Empty cells"]
    doc.table(
        "data",
        "The data sets as used. Of two classes, the second is the positive one.",
        header,
        rows,
        left=4,
    )
    doc.items(notes)


def _treatment(summary: Json, settings: Json) -> list[str]:
    applicable = {
        f"A stratified sample was drawn from its {summary['labelled']:,} rows, with seed {settings['sample_seed']}.": summary[
            "rows"
        ]
        < summary["labelled"],
        f"The study drops {w.join(map(repr, settings['drop']))}.": settings["drop"],
        f"Rows with the same {settings['group']!r} never span a split or a fold.": settings[
            "group"
        ],
        f"Models are tested only on rows later in {settings['time']!r} than their training rows.": settings[
            "time"
        ],
        f"Each class was cut into {settings['blocks']} runs of neighbouring rows, which stay together.": settings[
            "blocks"
        ],
        "Copies of a row stay together.": "repeats" in summary["kept_together"],
    }
    return [sentence for sentence, applies in applicable.items() if applies]


def _protocol(partition: str) -> str:
    if partition == "all":
        return "on the tuning folds of all rows, which is optimistic because those folds chose the winner"
    if partition == "loo":
        return "by leave-one-out, with the tuning repeated without each held-out row"
    if partition.startswith("cv"):
        return f"by nested cross-validation with {partition[2:]} outer folds"
    size = float(partition)
    return f"on the rest after training on {f'{size * 100:g}% of the' if size < 1 else f'{size:,.0f}'} rows"


def methods(doc: Document, s: Subject) -> None:
    study, models = s.study, s.study["models"].values()
    metric = describe(s.metric)
    doc.heading("Methods")
    shares = [f"{float(p) * 100:g}%" for p in s.partitions if p.startswith("0.")]
    ways = [f"on the rest after training on {w.join(shares)} of the rows"] if shares else []
    ways += [_protocol(p) for p in s.partitions if not p.startswith("0.")]
    tuned_on = (
        f"{study['validation']:.0%} of the training rows, which the reported model is not fitted on"
        if study["validation"]
        else f"{study['folds']}-fold cross-validation on the training rows, and the winner was refitted on all of them"
    )
    doc.paragraph(
        f"Each model was scored {'; and '.join(ways)}, with the {w.count(len(study['seeds']), 'seed').partition(' ')[2]} {w.join(study['seeds'])}: {w.count(len(s.results.runs), 'run')} in all.",
        "Splits are stratified by class, as far as groups and time order allow."
        * (study["task"] == "classification"),
        f"Hyperparameters were chosen {'for each metric separately' if study['select'] == 'each_metric' else f'for {metric.title}'} by {tuned_on}.",
        f"Lower {metric.title} is better." * metric.lower_is_better,
        "With more than two classes, AUROC is Hand and Till's one-against-one mean, and F-score, precision and recall are means over classes."
        * any(len(d["classes"]) > 2 for d in s.data.values()),
    )
    scaled = [s.model_title[name] for name, model in study["models"].items() if model["scale"]]
    calibrations = list(dict.fromkeys(c for model in models for c in model["calibration"]))
    doc.paragraph(
        "Where a table has them, empty numeric cells get the median and an indicator, and categories are one-hot encoded.",
        f"Numeric columns are standardised for {w.join(scaled)}." * bool(scaled),
        "These steps are fitted inside each fold."
        if study["scaling"] == "fold"
        else "These steps are fitted once on the training rows, before the folds.",
        f"Calibration ({', '.join(calibrations)}) is fitted and chosen on validation predictions."
        * (calibrations != ["none"]),
    )
    rows = [
        [s.model_title[name], _definition(m), _space(m) or w.ABSENT, f"{count_candidates(m):,}"]
        for name, m in study["models"].items()
    ]
    doc.table(
        "models",
        "The models and their search spaces.",
        ["Model", "Estimator", "Searched", "Candidates"],
        rows,
        left=3,
    )
    small = "1% of the best score" if metric.has_units else w.margin(0.01, s.metric)
    versions = s.results.record["versions"]
    doc.paragraph(
        "Intervals and paired t-tests on one data set use Nadeau and Bengio's correction for overlapping training sets, over seeds and outer folds.",
        f"P-values are Holm-adjusted over that data set's pairs of models, and a difference is called clear below {paired.LEVEL:g}. "
        "The probabilities of better, practically equal and worse are Corani and Benavoli's, where practically equal means within "
        f"{small if study['negligible'] is None else w.margin(study['negligible'], s.metric)}."
        * (len(s.models) > 1),
        "Across data sets, each data set counts once, following Demšar." * (len(s.datasets) > 1),
        f"The baseline predicts the training rows' {'class shares' if study['task'] == 'classification' else 'mean'}.",
        f"Software: {', '.join(f'{name} {version}' for name, version in versions.items())}.",
    )


def _definition(model: Json) -> str:
    fixed = {k: v for k, v in model["params"].items() if k not in _LOGGING}
    fixed |= {"cutoff": model["cutoff"]} if model["cutoff"] else {}
    return ", ".join(filter(None, [model["estimator"].rpartition(".")[2], w.settings(fixed)]))


def _space(model: Json) -> str:
    def listed(values: list[object]) -> str:
        return ", ".join(map(w.setting, values))

    drawn = [
        f"{name}: {listed(how) if isinstance(how, list) else ' '.join(f'{kind} {low:g} to {high:g}' for kind, (low, high) in how.items())}"
        for name, how in model["random"].items()
    ]
    grids = "; or ".join(
        "; ".join(f"{name}: {listed(values)}" for name, values in grid.items())
        for grid in model["grid"]
    )
    draws = f"{model['budget']} draws of {'; '.join(drawn)}" if drawn else ""
    return "; each with ".join(filter(None, [draws, grids]))


def references(doc: Document, s: Subject) -> None:
    cited = {
        "Caruana, R. and Niculescu-Mizil, A. An empirical comparison of supervised learning algorithms. ICML 2006, 161-168. doi:10.1145/1143844.1143865": s.is_multi_metric,
        "Corani, G. and Benavoli, A. A Bayesian approach for comparing cross-validated algorithms on multiple data sets. Machine Learning 100, 285-304, 2015.": len(
            s.models
        )
        > 1,
        "Demšar, J. Statistical comparisons of classifiers over multiple data sets. Journal of Machine Learning Research 7, 1-30, 2006.": len(
            s.datasets
        )
        > 1,
        "Hand, D. J. and Till, R. J. A simple generalisation of the area under the ROC curve for multiple class classification problems. Machine Learning 45, 171-186, 2001.": any(
            len(d["classes"]) > 2 for d in s.data.values()
        ),
        "Nadeau, C. and Bengio, Y. Inference for the generalization error. Machine Learning 52, 239-281, 2003.": True,
        "Pedregosa, F. et al. Scikit-learn: machine learning in Python. Journal of Machine Learning Research 12, 2825-2830, 2011.": True,
    }
    own = [settings["citation"] for settings in s.study["datasets"].values()]
    own.append((s.study["published"] or {}).get("citation"))
    doc.heading("References")
    doc.items(
        sorted(
            {*filter(None, own), *(text for text, used in cited.items() if used)}, key=str.casefold
        )
    )
