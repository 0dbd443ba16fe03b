"""Estimates of each job's time and memory, to order jobs and to ask a scheduler for enough."""

import os
from math import ceil

from bakeoff.files import slug
from bakeoff.study.resolving import count_candidates
from bakeoff.workflow.plan import Plan, Step

_UNKNOWN_CELLS = 100_000
_SHORT_SECONDS = 120
_EARLY_RULES = {"download": 4, "prepare": 3, "split": 2, "audit": 1}


class Estimates:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._cells = {name: self._count_cells(name) for name in plan.study["datasets"]}
        self._candidates = {name: count_candidates(m) for name, m in plan.study["models"].items()}
        self.waiting = [step for step in plan.of("tune") if not step.done]

    def _count_cells(self, dataset: str) -> float:
        prepare = self.plan.step("prepare", {"dataset": slug(dataset)})
        if prepare.done:
            return os.path.getsize(prepare.outputs["table"]) / 8
        settings = self.plan.study["datasets"][dataset]
        for source in settings["source"]:
            if source["shape"]:
                return float(
                    min(source["shape"][0], settings["sample"] or 1e12) * source["shape"][1]
                )
            if os.path.isfile(source["location"]):
                return os.path.getsize(source["location"]) / 4
        return _UNKNOWN_CELLS

    def cells(self, step: Step) -> float:
        table = step.inputs.get("table")
        if table and os.path.exists(table):  # it may have been prepared since the run began
            return os.path.getsize(table) / 8
        return self._cells[step.names["dataset"]] if step.names else max(self._cells.values())

    def seconds(self, step: Step) -> float:
        if not step.names:
            return 3 + 0.03 * len(self.plan.aggregate.spec["tuples"])
        millions = self.cells(step) / 1e6
        if "model" not in step.names:
            return 0.3 + millions * (step.rule != "split")
        partition = step.names["partition"]
        if partition == "loo":
            repeats = min(2000, self.cells(step) / 20)
        elif partition.startswith("cv"):
            repeats = int(partition[2:])
        else:
            repeats = 1 if partition == "all" else min(1, float(partition))
        fits = self._candidates[step.names["model"]] if step.rule == "tune" else 2
        return float(0.3 + repeats * fits * (0.01 + millions * step.spec["model"]["effort"]))

    def priority(self, step: Step) -> float:
        """Data first, so that bad input stops the run before any fit; then the longest jobs."""
        if step.rule in _EARLY_RULES:
            return 1e9 * _EARLY_RULES[step.rule]
        return min(self.seconds(step), 1e8)

    def threads(self, step: Step, cores: int) -> int:
        """Cores that would otherwise stand idle go to the jobs that are long enough to use them."""
        if step.rule not in ("tune", "evaluate") or self.seconds(step) < 5:
            return 1
        return max(1, cores // max(1, len(self.waiting)))

    def mem_mb(self, step: Step, threads: int, attempt: int) -> int:
        return ceil((1000 + self.cells(step) * 4e-4) * threads * 2 ** (attempt - 1))

    def minutes(self, step: Step, attempt: int) -> int:
        return ceil((5 + 5 * self.seconds(step) / 60) * 3 ** (attempt - 1))

    def group(self, step: Step) -> str:
        """On a cluster a tuple's two jobs are submitted as one, and short tuples in bundles."""
        if "model" not in step.names:
            return "data"
        return (
            "short"
            if self.seconds(self.plan.step("tune", step.wildcards)) < _SHORT_SECONDS
            else "long"
        )
