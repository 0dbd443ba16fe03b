"""bakeoff.load, and what it returns."""

from __future__ import annotations  # so that `inspect.signature` needs no late import

import contextlib
import html
import io
import tempfile
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bakeoff.analysis.results import Results
from bakeoff.errors import BakeoffError
from bakeoff.files import read_json
from bakeoff.wording import ABSENT, MINUS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bakeoff.models.final import FinalModel
    from bakeoff.report.report_data import ReportData
    from bakeoff.runner.plan import Plan


class Comparison(Results):
    """A finished study. In a notebook it shows its leaderboard.

    Attributes
    ----------
    runs, scores, baseline, timings, candidates, predictions : DataFrame
        The stored results. `partition` is text in each, since it may be "0.8" or "cv5".
    leaderboard : DataFrame
        The report's headline table.
    figures : dict of str to matplotlib Figure
        The report's figures, under the names of their files.
    """

    @cached_property
    def _data(self) -> ReportData:
        from bakeoff.report.report_data import ReportData

        if self._is_from_an_earlier_release:
            raise BakeoffError(
                "These results are from an earlier release. First run the study again."
            )
        return ReportData(self)

    @property
    def _is_from_an_earlier_release(self) -> bool:
        return "external" not in self.record

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        from bakeoff.report.leaderboard import leaderboard

        header, rows = leaderboard(self._data)
        table = pd.DataFrame(rows, columns=header).set_index(header[0])
        return table.apply(_as_numbers)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        from bakeoff.report.rendering import draw_figures

        with tempfile.TemporaryDirectory() as scratch:
            figures = draw_figures(self._data, Path(scratch))
        for figure in figures.values():  # a notebook has no other way until pyplot is imported
            vars(figure)["_repr_png_"] = partial(_as_png, figure)
        return figures

    def model(self, name: str | None = None, dataset: str | None = None) -> FinalModel:
        """A model fitted on all labelled rows: the one that `bakeoff predict` uses.

        Parameters
        ----------
        name : str, optional
            One of the study's models. By default, the recommended one.
        dataset : str, optional
            `NAME` or `NAME/VARIANT`. It is needed if the study has several data sets.

        Returns
        -------
        FinalModel
            A scikit-learn estimator that takes a raw DataFrame.

        Example
        -------
        >>> import bakeoff
        >>> from sklearn.datasets import load_wine
        >>> wine = load_wine(as_frame=True).frame
        >>> results = bakeoff.compare(wine, "target", models=["lr"], progress=False)
        >>> results.model().predict(wine[:3]).tolist()
        [0, 0, 0]
        """
        from bakeoff.runner.final_model import choose, current_scores, final_model

        with self._plan() as plan:
            chosen = choose(current_scores(plan, "STUDY"), dataset, name)
            return final_model(plan, "STUDY", chosen)[0]

    def export(
        self, folder: str | Path, name: str | None = None, dataset: str | None = None
    ) -> None:
        """Write a model to a folder for `bakeoff.load_model`, as `bakeoff export` does.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder, or an earlier export.
        name, dataset : str, optional
            As for `model`.

        Returns
        -------
        None

        Example
        -------
        See `bakeoff.load_model`.
        """
        from bakeoff.api.exporting import export

        destination = Path(folder).absolute()
        with self._plan() as plan:
            export(plan, "STUDY", destination, dataset, name)

    @contextlib.contextmanager
    def _plan(self) -> Iterator[Plan]:
        """A plan's paths start at the folder that the study was run from."""
        from bakeoff.runner.opening import plan_as_it_ran

        if not (origin := self.folder / "settings" / "origin.json").is_file():
            raise BakeoffError(f"{self.folder} does not say where its study is. Run it again.")
        with contextlib.chdir(self.folder.parents[1]):
            yield plan_as_it_ran([Path(each) for each in read_json(origin)["paths"]])

    def _repr_html_(self) -> str:
        from bakeoff.report.verdict import findings

        if self._is_from_an_earlier_release:
            return str(self.runs.to_html(max_rows=20))
        notes = (f"<p><b>{f.lead}.</b> {html.escape(f.text)}</p>" for f in findings(self._data))
        content = self.leaderboard.to_html() + "".join(notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'

    def __repr__(self) -> str:
        summary = self.folder / "summary.txt"
        return (
            summary.read_text(encoding="utf-8")
            if summary.is_file()
            else f"<results in {self.folder}>"
        )


def _as_numbers(cells: pd.Series) -> pd.Series:
    """A column of scores as the report rounds them. Any other column stays text."""
    plain = cells.str.replace(",", "").str.replace(MINUS, "-").mask(cells.isin(["failed", ABSENT]))
    numbers = pd.to_numeric(plain, errors="coerce")
    return numbers if numbers.count() == plain.count() else cells


def _as_png(figure: Figure) -> bytes:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=110)
    return picture.getvalue()


def load(folder: str | Path) -> Comparison:
    """Open a study's results.

    Parameters
    ----------
    folder : str or Path
        `results/NAME`, written by this release or any earlier one.

    Returns
    -------
    Comparison
        Its `runs`, `candidates` and `predictions` are data frames.

    Example
    -------
    >>> import bakeoff
    >>> from sklearn.datasets import load_wine
    >>> wine = load_wine(as_frame=True).frame
    >>> _ = bakeoff.compare(wine, "target", name="wine", models=["lr"], progress=False)
    >>> bakeoff.load("results/wine").runs.status.tolist()
    ['ok']
    """
    return Comparison(Path(folder))
