"""The headline table."""

from bakeoff.analysis.standings import Pair
from bakeoff.report import wording as w
from bakeoff.report.subject import Subject


def lead_in_brief(pair: Pair) -> str:
    if pair.margin < 1e-12:
        return "a tie"
    if pair.test is None:
        return "not tested"
    return f"{'clear' if pair.is_clear else 'may be noise'}, {w.p_statement(pair.test.p)}"


def leaderboard(s: Subject) -> tuple[list[str], list[list[str]]]:
    """A row per model on one data set, or a row per data set."""
    means, baseline = s.means(), s.baseline()
    label = w.capital(f"{w.PART_NAMES[s.part]} {w.metric_label(s.metric)}")
    if len(s.datasets) == 1:
        dataset = s.datasets[0]
        order = s.order(dataset)
        against = {pair.second: pair for pair in s.pairs(dataset) if pair.first == order[0]}
        rows = [
            [
                s.model_title[m],
                w.number(means.at[dataset, m], s.metric),
                w.span(s.interval(dataset, m), s.metric),
                lead_in_brief(against[m]) if m in against else "",
            ]
            for m in order
        ]
        rows += [[s.model_title[m], "failed", "", ""] for m in s.models if m not in order]
        rows.append(["Baseline", w.number(baseline[dataset], s.metric), "", ""])
        return ["Model", label, "95% interval", "Gap to the best"], rows
    rows = []
    for dataset in s.scored:
        best, pairs = s.order(dataset)[0], s.pairs(dataset)
        value = means.at[dataset, best]
        lead = (
            [
                s.model_title[pairs[0].second],
                w.number(pairs[0].margin, s.metric, like=value),
                lead_in_brief(pairs[0]),
            ]
            if pairs
            else [w.ABSENT] * 3
        )
        leaks = [
            f"{w.number(x['as_split'], s.metric)} → {w.number(x['kept_apart'], s.metric)}"
            for x in s.leaks(dataset, closed=False)
        ]
        rows.append(
            [
                s.dataset_title[dataset],
                s.model_title[best],
                w.number(value, s.metric),
                w.number(baseline[dataset], s.metric),
                *lead,
                ", ".join(leaks) or w.ABSENT,
            ]
        )
    return [
        "Data set",
        "Best model",
        label,
        "Baseline",
        "Runner-up",
        "Lead",
        "Evidence",
        "Open leak",
    ], rows
