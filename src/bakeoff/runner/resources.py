"""Estimates of each job's time and memory, to order jobs and to ask a scheduler for enough."""

import os
from math import ceil, prod
from pathlib import Path

from bakeoff.data.summary import Summary
from bakeoff.runner.costs import cells_of, search_seconds
from bakeoff.runner.plan import Plan
from bakeoff.runner.step import Place, Step
from bakeoff.study.partition import Partition, Scheme

_UNKNOWN_CELLS = 100_000
_SHORT_SECONDS = 120
_MB_PER_READ_CELL, _MB_PER_FITTED_CELL = 1e-4, 4e-4
_READ_THE_WHOLE_FILE = ("download", "prepare", "prepare_external", "finalize")
_EARLY_RULES = {"download": 4, "prepare": 3, "audit": 2, "prepare_external": 2, "split": 1}


class Estimates:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._units: dict[str, int] = {}
        self._cells: dict[str, float] = {}
        # Before any sample is drawn.
        self._file_cells: dict[str, float] = {}
        for name in plan.study.datasets:
            self._count_cells(name)
        self._n_searches = sum(step.is_waiting for step in plan.of("tune"))
        self._n_tuples = len(plan.of("tune"))

    def _count_cells(self, name: str) -> None:
        prepare, dataset = self.plan.step("prepare", Place(name)), self.plan.study.datasets[name]
        if not prepare.is_stale:
            summary = Summary.read(Path(prepare.outputs["summary"]))
            self._units[name] = summary.n_groups or summary.rows
            self._cells[name], self._file_cells[name] = cells_of(summary), prod(summary.file_shape)
            return
        self._cells[name] = self._file_cells[name] = _UNKNOWN_CELLS
        for source in dataset.source:
            if source.shape:
                n_rows, n_columns = source.shape
                self._cells[name] = min(n_rows, dataset.sample or n_rows) * n_columns
                self._file_cells[name] = n_rows * n_columns
                return
            if os.path.isfile(source.location):
                is_packed = not source.location.endswith((".csv", ".tsv", ".txt"))
                cells = os.path.getsize(source.location) * (2 if is_packed else 0.3)
                self._cells[name] = self._file_cells[name] = cells
                return

    def requested(self, step: Step) -> dict[str, int | str]:
        model = step.place.model
        return self.plan.study.models[model].resources if model else {}

    def cells(self, step: Step) -> float:
        return self._cells.get(step.place.dataset or "") or max(self._cells.values())

    def seconds(self, step: Step) -> float:
        place, millions = step.place, self.cells(step) / 1e6
        if place.dataset is None:
            return 3 + 0.03 * self._n_tuples
        if place.model is None:
            return 0.3 + (0 if step.rule == "split" else millions)
        model = self.plan.study.models[place.model]
        cells, partition = self.cells(step), place.partition or Partition(Scheme.ALL)
        seconds = search_seconds(
            model, partition, cells, self._units.get(place.dataset, cells / 20)
        )
        return seconds if step.rule == "tune" else 0.3 + seconds / (2 + 2 * model.n_candidates)

    def priority(self, step: Step) -> float:
        """Data first, so that bad input stops the run before any fit; then the longest jobs."""
        if step.rule in _EARLY_RULES:
            return 1e9 * _EARLY_RULES[step.rule]
        return min(self.seconds(step), 1e8)

    def threads(self, step: Step, cores: int) -> int:
        """Cores that would otherwise stand idle go to the jobs that are long enough to use them."""
        return 1 if self.seconds(step) < 5 else max(1, cores // max(1, self._n_searches))

    def mem_mb(self, step: Step, threads: int, attempt: int) -> int:
        data = self.cells(step) * _MB_PER_FITTED_CELL
        if step.rule in _READ_THE_WHOLE_FILE:
            whole = self._file_cells.get(step.place.dataset or "") or max(self._file_cells.values())
            data = whole * (_MB_PER_FITTED_CELL if step.place.model else _MB_PER_READ_CELL)
        first_try = self.requested(step).get("mem_mb") or ceil((1000 + data) * threads)
        return int(first_try) * 2 ** (attempt - 1)

    def minutes(self, step: Step, attempt: int) -> int:
        first_try = self.requested(step).get("runtime") or ceil(5 + 5 * self.seconds(step) / 60)
        return int(first_try) * 3 ** (attempt - 1)

    def group(self, step: Step) -> str:
        """On a cluster a tuple's two jobs are submitted as one, and short tuples in bundles."""
        if step.place.model is None:
            return "data"
        if step.rule == "blend":
            return "blends"
        is_short = self.seconds(self.plan.step("tune", step.place)) < _SHORT_SECONDS
        return "short" if is_short and not self.requested(step) else "long"
