"""The leaderboard and findings as plain text, for the terminal."""

import textwrap

import numpy as np
from tabulate import tabulate

from bakeoff import wording as w
from bakeoff.report import verdict
from bakeoff.report.leaderboard import leaderboard
from bakeoff.report.report_data import ReportData

_MOST_COLUMNS = 6


def summary(s: ReportData) -> str:
    header, rows = leaderboard(s)
    if len(s.tables) > 1:  # models as rows are narrower, and show them all
        means, shown = s.means(), s.scored[:_MOST_COLUMNS]
        header = [
            "Model",
            "Mean rank",
            *(w.shorten(s.dataset_title[d], 18) for d in shown),
        ]
        rows = [
            [
                w.shorten(s.model_title[m], 32),
                f"{rank:.2f}",
                *("failed" if np.isnan(v) else w.number(v, s.metric) for v in means[m][shown]),
            ]
            for m, rank in s.mean_ranks.dropna().items()
        ]
        rows.append(["Baseline", "", *(w.number(v, s.metric) for v in s.baseline()[shown])])
    filled = w.filled_columns(rows)
    header, rows = [header[at] for at in filled], [[row[at] for at in filled] for row in rows]
    heading = f"{w.capital(s.measure)}, {s.partition_title()}"
    if len(s.tables) == 1 < len(s.datasets):
        heading += f", on {s.dataset_title[s.tables[0]]}"
    if len(s.scored) > _MOST_COLUMNS:
        heading += f" (ranks over all {len(s.scored)} data sets; scores on the first few)"
    findings = [
        textwrap.fill(f"{f.lead}: {f.text}", 100, subsequent_indent="  ", break_on_hyphens=False)
        for f in verdict.findings(s)
    ]
    return "\n".join(
        [heading, "", tabulate(rows, header, disable_numparse=True), "", *findings, ""]
    )
