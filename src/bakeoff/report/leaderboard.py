"""The headline table."""

from bakeoff import wording as w
from bakeoff.analysis.standings import Pair
from bakeoff.report.report_data import ReportData


def evidence(pair: Pair) -> str:
    if pair.is_tie:
        return "a tie"
    if pair.test is None:
        return "not tested"
    return f"{'clear' if pair.is_clear else 'may be noise'}, {w.p_statement(pair.test.p)}"


def leaderboard(s: ReportData) -> tuple[list[str], list[list[str]]]:
    """A row per model on one data set, or a row per data set."""
    label = w.capital(f"{w.PART_NAMES[s.part]} {w.metric_label(s.metric)}")
    return _by_model(s, s.tables[0], label) if len(s.tables) == 1 else _by_dataset(s, label)


def _by_model(s: ReportData, dataset: str, label: str) -> tuple[list[str], list[list[str]]]:
    means, order = s.means().loc[dataset], s.order(dataset)
    against = {
        pair.second: ("ahead: " if pair.margin < 0 else "") + evidence(pair)
        for pair in s.pairs(dataset)
        if pair.first == order[0]
    }
    rows = [
        [
            s.model_title[model],
            w.number(means[model], s.metric),
            w.span(s.interval(dataset, model), s.metric),
            against.get(model, "recommended" if against else ""),
        ]
        for model in order
    ]
    rows += [[s.model_title[m], "failed", "", ""] for m in s.models if m not in order]
    rows.append(["Baseline", w.number(s.baseline()[dataset], s.metric), "", ""])
    return ["Model", label, "95% interval", "Gap to the recommended"], rows


def _by_dataset(s: ReportData, label: str) -> tuple[list[str], list[list[str]]]:
    means, baseline, rows = s.means(), s.baseline(), []
    for dataset in (variant for name in s.scored for variant in s.variants(name)):
        model = s.order(dataset)[0]
        value, lead = means.at[dataset, model], [w.ABSENT] * 3
        for pair in s.pairs(dataset)[:1]:
            margin = w.number(pair.margin, s.metric, like=value)
            lead = [s.model_title[pair.second], margin, evidence(pair)]
        leaks = [
            f"{w.number(leak.as_split, s.metric)} → {w.number(leak.kept_apart, s.metric)}"
            for leak in s.leaks(dataset, closed=False)
        ]
        scores = [w.number(each, s.metric) for each in (value, baseline[dataset])]
        names = [s.dataset_title[dataset], s.model_title[model]]
        rows.append([*names, *scores, *lead, ", ".join(leaks) or w.ABSENT])
    header = ["Data set", "Recommended", label, "Baseline", "Best other", "Lead", "Evidence"]
    return [*header, "Open leak"], rows
