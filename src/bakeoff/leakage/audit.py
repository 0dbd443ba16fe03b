"""Looks for leaks and measures each, once. It changes nothing: it reports, or raises a question."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff import wording as w
from bakeoff.data.grouping import (
    are_replicates,
    contiguous_blocks,
    exact_copies,
    joined,
    strata_of,
)
from bakeoff.data.matrix import as_matrix, part_names, parts_of
from bakeoff.data.repeats import near_copies
from bakeoff.data.spelling import find_column
from bakeoff.data.table import Table
from bakeoff.leakage.findings import Examination, Finding, Kind
from bakeoff.leakage.giveaways import Giveaways
from bakeoff.leakage.quick_forest import MOST_ROWS, Gap, QuickForest, View
from bakeoff.leakage.row_order import neighbours_alike, orders_rows
from bakeoff.leakage.subjects import Suspect, suspects
from bakeoff.study.schema import Preparation

BLOCKS = 10
FEWEST_ROWS = 30
_MOST_SUSPECTS = 4
# Holding out any category costs a model something. A subject costs it this share of its gain.
_SUBJECTS_SHARE, _SUBJECTS_GAP = 0.15, 0.04
_MANY_GROUPS, _SMALL_GROUP, _ALL_BUT_CONSTANT, _FEWEST_CONSTANT = 30, 25, 0.95, 12


def examine(table: Table, settings: Preparation, metric: str) -> Examination:
    if len(table.y) < FEWEST_ROWS:
        return Examination(not_examined=[f"leaks, since there are under {FEWEST_ROWS} rows"])
    audit = _Audit(table, settings, metric)
    # A column that gives the target away hides every other leak, and a subject can pass for one.
    leaks = [*audit.copies(), *audit.giveaways(audit.subjects(first_look=True))]
    examined = ["copied rows", "columns that give the target away"]
    ties = table.schema.ties
    if ties.time or ties.blocks or ties.group:
        leaks += audit.stated_ties()
    if settings.time or settings.blocks or settings.group:
        leaks += audit.near_copies()
        audit.skipped.append("further subjects and row order, since the study says how to split")
    else:
        subjects = audit.subjects()
        leaks += [finding for _, finding in subjects[:1]] or audit.near_copies() or audit.sequence()
        examined += ["recurring subjects", "ordered rows"]
    if len(table.y) > MOST_ROWS:
        audit.skipped.append(f"all but {MOST_ROWS:,} rows, when a leak was measured")
    return Examination(
        leaks=leaks, examined=examined, not_examined=list(dict.fromkeys(audit.skipped))
    )


class _Audit:
    def __init__(self, table: Table, settings: Preparation, metric: str) -> None:
        self.table, self.settings, self.forest = table, settings, QuickForest(table, metric)
        names = [*table.X.columns, *table.keys.columns]
        self.kept, self.categorical = (
            {find_column(name, names) for name in listed}
            for listed in (settings.keep, settings.categorical)
        )
        # The table as the cautious answer would have it, after the questions so far.
        self.view = View(groups=table.groups if len(table.groups) else None)
        self.matrix = as_matrix(table.X, table.features)
        self.skipped: list[str] = []

    def _finding(
        self, kind: Kind, detail: str, remedy: dict[str, Any], gap: Gap, closed: bool = False
    ) -> Finding:
        return Finding(
            kind=kind,
            detail=detail,
            remedy=remedy,
            closed=closed,
            is_question=not closed and (kind == "giveaway" or self.settings.repeats != "split"),
            metric=self.forest.metric,
            as_split=gap.open.reported,
            kept_apart=gap.closed.reported,
            material=gap.is_material,
        )

    def _with_groups(self, groups: np.ndarray) -> View:
        """With the table's own groups too, unless they would chain most rows together."""
        both = groups if self.view.groups is None else joined([self.view.groups, groups])
        return replace(
            self.view, groups=groups if np.bincount(both).max() > len(both) / 2 else both
        )

    def copies(self) -> Iterator[Finding]:
        if (exact := exact_copies(self.table, self.matrix)) is None:
            return
        closed = self.settings.repeats != "split"
        gap = self.forest.gap(View(), View(groups=exact), self.forest.whole_groups(exact))
        if gap and (gap.is_material or closed):
            detail = f"{len(exact) - len(np.unique(exact)):,} rows repeat another row"
            yield self._finding("repeats", detail, {"repeats": "together"}, gap, closed)

    def near_copies(self) -> list[Finding]:
        if not (found := near_copies(self.matrix)):
            return []
        near, closed = joined(found), self.settings.repeats == "near"
        if not closed and (
            are_replicates(self.table, near) or not _share_the_target(self.table, near)
        ):
            return []
        open = View(self.view.without) if closed else self.view
        gap = self.forest.gap(open, self._with_groups(near), self.forest.whole_groups(near))
        if not (gap and (gap.is_material or closed)):
            return []
        detail = f"{len(near) - len(np.unique(near)):,} rows all but repeat another row"
        return [self._finding("repeats", detail, {"repeats": "near"}, gap, closed)]

    def _ordering_dates(self) -> dict[str, np.ndarray]:
        dates = [f for f in self.table.features if f.kind == "date"]
        times = {f.column: parts_of(f, self.table.X[f.column])[0] for f in dates}
        return {name: each for name, each in times.items() if orders_rows(each)}

    def giveaways(self, subjects: list[tuple[Suspect, Finding]]) -> list[Finding]:
        table, forest = self.table, self.forest
        groups = subjects[0][0].groups if subjects else self.view.groups
        groups = np.arange(len(table.y)) if groups is None else groups
        halves = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % 2
        check = Giveaways(forest.X, table.y, bool(table.classes), halves)
        is_amount = [f.kind != "category" for f in table.features for _ in part_names(f)]
        if places := check.alone():
            found = self._giveaway(places, together=False)
            # Once the study keeps a give-away, its stand-ins raise no further question.
            if not found and not self.kept & set(forest.columns[places]):
                found = self._giveaway(sorted({*places, *check.stand_ins()}), together=False)
        else:
            found = self._giveaway(check.together(np.array(is_amount)), together=True)
        return [found] if found else []

    def _giveaway(self, places: list[int], together: bool) -> Finding | None:
        dates = self._ordering_dates()  # a trend is a question of time
        names = [n for n in dict.fromkeys(self.forest.columns[places].tolist()) if n not in dates]
        is_settled = self.kept >= set(names) or (together and self.kept & set(names))
        names = names if is_settled else [name for name in names if name not in self.kept]
        closed = replace(self.view, without=frozenset(names))
        if not names or not (gap := self.forest.gap(self.view, closed)) or not gap.is_material:
            return None
        alone = "each all but gives away" if names[1:] else "all but gives away"
        how = "together determine" if together else alone
        detail = f"{w.join(map(repr, names), 6)} {how} the target"
        finding = self._finding("giveaway", detail, {"drop": names}, gap)
        if is_settled or len(names) == len(self.table.features):
            return finding.model_copy(update={"is_question": False})
        self.view = closed
        return finding

    def stated_ties(self) -> list[Finding]:
        """What the study's own `time`, `blocks` or `group` is worth."""
        ties, open = self.table.schema.ties, View(self.view.without)
        kind: Kind
        if ties.time:
            kind, detail, key = "time", f"{ties.time!r} orders the rows", "time"
            gap = self._forward_gap(self.table.times)
        else:
            kind, detail, key = "group", f"rows share a value of {ties.group!r}", "group"
            rows = self.forest.whole_groups(self.table.groups)
            if ties.blocks:
                kind, detail, key = "order", "neighbouring rows are alike", "blocks"
            gap = self.forest.gap(open, self.view, rows)
        return [self._finding(kind, detail, {key: getattr(ties, key)}, gap, True)] if gap else []

    def subjects(self, first_look: bool = False) -> list[tuple[Suspect, Finding]]:
        """The columns that behave like subjects, the costliest first.

        A first look is only at those that could pass for a column that gives the target away.
        """
        used = ~np.isin(self.forest.columns, list(self.view.without))
        X = self.forest.X if used.all() or not used.any() else self.forest.X[:, used]
        columns = self.forest.columns if X is self.forest.X else self.forest.columns[used]
        listed = [
            suspect
            for suspect in suspects(self.table, X, columns)
            if suspect.column not in {*self.kept, self.table.schema.ties.group}
            and (suspect.target_likeness >= _ALL_BUT_CONSTANT or suspect.is_panel or not first_look)
        ]
        if listed[_MOST_SUSPECTS:] and not first_look:
            names = w.join((repr(each.column) for each in listed[_MOST_SUSPECTS:]), 4)
            self.skipped.append(f"{names} as subjects, which are less likely than those measured")
        gaps = [(each, gap) for each in listed[:_MOST_SUSPECTS] if (gap := self._subject_gap(each))]
        return [
            (
                each,
                self._finding(
                    "group", f"rows share a value of {each.column!r}", {"group": each.column}, gap
                ),
            )
            for each, gap in sorted(gaps, key=lambda pair: pair[1].closed.judged)
        ]

    def _subject_gap(self, suspect: Suspect) -> Gap | None:
        """What a new value of this column costs, if there is evidence that it names subjects.

        A category's own effect is no leak. So the evidence is that the other columns recognise
        its values, or that the table is laid out as repeated measurements of them.
        """
        forest, rows = self.forest, self.forest.whole_groups(suspect.groups)
        without = self.view.without | {suspect.column}
        closed = replace(self._with_groups(suspect.groups), without=without)
        if suspect.is_panel:
            gap = forest.gap(self.view, closed, rows)
            if gap and (gap.is_material or gap.adds_a_fifth_to_the_error):
                return gap
            return self._own_effect(suspect, closed, rows)
        are_many = suspect.n_values >= max(_MANY_GROUPS, len(suspect.groups) / _SMALL_GROUP)
        is_constant = (
            suspect.target_likeness >= _ALL_BUT_CONSTANT and suspect.n_values >= _FEWEST_CONSTANT
        )
        blind = without | self._categories_within(suspect)
        evidence = [(replace(self.view, without=blind), replace(closed, without=blind))]
        is_undeclared = suspect.is_feature and suspect.column not in self.categorical
        may_be_learnt = is_undeclared and (suspect.is_named or are_many or is_constant)
        # With the column in sight, an amount's effect carries over to values not seen.
        in_sight = replace(closed, without=self.view.without)
        if may_be_learnt:
            evidence.insert(0, (self.view, in_sight))
        share = _SUBJECTS_SHARE if suspect.n_values >= _MANY_GROUPS else 2 * _SUBJECTS_SHARE
        if suspect.is_named or not suspect.is_feature:
            share = 0
        for views in evidence:
            gap = forest.gap(*views, rows)
            if gap and suspect.column in self.categorical and gap.gain <= _SUBJECTS_GAP:
                continue  # without this declared category, nothing is learnt that could leak
            if gap and _costs_what_a_subject_does(gap, share):
                whole = forest.gap(self.view, closed, rows)
                return whole if whole and whole.is_material else None
        if may_be_learnt and not is_constant:  # a constant is what the forest learns best
            return self._own_effect(suspect, in_sight, rows)
        return None

    def _own_effect(self, suspect: Suspect, closed: View, rows: np.ndarray) -> Gap | None:
        """What a model would gain by learning each value's effect, though the forest did not."""
        if not (suspect.is_feature and suspect.has_own_effect):
            return None
        gap = self.forest.gap(replace(closed, recalled=suspect.groups), closed, rows)
        return gap if gap and _costs_what_a_subject_does(gap, _SUBJECTS_SHARE) else None

    def _categories_within(self, suspect: Suspect) -> set[str]:
        """The declared categories whose own effect would pass for this column's."""
        declared = [name for name in self.table.X if name in self.categorical]
        groups = pd.Series(suspect.groups, self.table.X.index)
        return {n for n in declared if groups.groupby(self.table.X[n]).nunique().mean() < 1.5}

    def _forward_gap(self, times: np.ndarray) -> Gap | None:
        """Against shuffled times, so that both train on as many rows."""
        shuffled = np.random.default_rng(0).permutation(times)
        open, closed = (View(self.view.without, times=each) for each in (shuffled, times))
        return self.forest.gap(open, closed)

    def sequence(self) -> list[Finding]:
        """Whether later rows, or a new stretch of rows, are harder than rows drawn at random."""
        dates = self._ordering_dates()
        if self.kept & dates.keys():
            return []
        blocked = self._blocks_gap()
        for name, times in dates.items():
            if (gap := self._forward_gap(times)) and (gap.is_material or blocked):
                return [self._finding("time", f"{name!r} orders the rows", {"time": name}, gap)]
        detail = "neighbouring rows are alike"
        return [self._finding("order", detail, {"blocks": BLOCKS}, blocked)] if blocked else []

    def _blocks_gap(self) -> Gap | None:
        table, rows = self.table, self.forest.rows
        strata = strata_of(table)[rows]
        kinds = [f.kind for f in table.features for _ in part_names(f)]
        X = np.column_stack([self.forest.X[rows], table.y[rows]])
        if table.schema.ties.group or not neighbours_alike(X, strata, [*kinds, "target"]):
            return None
        linked = self.view.groups[rows] if self.view.groups is not None else rows[:0]
        blocks = pd.Series(contiguous_blocks(strata, BLOCKS, linked), rows)
        groups = blocks.reindex(range(len(table.y)), fill_value=0).to_numpy()
        gap = self.forest.gap(self.view, replace(self.view, groups=groups))
        return gap if gap and gap.is_material else None


def _costs_what_a_subject_does(gap: Gap, share: float) -> bool:
    return gap.is_material and gap.size > _SUBJECTS_GAP and gap.share_of_gain >= share


def _share_the_target(table: Table, groups: np.ndarray) -> bool:
    """Rows that differ in one column and in their outcome are an experiment on it, not copies."""
    target = pd.get_dummies(table.y, dtype=float) if table.classes else pd.DataFrame(table.y)
    within = ((target - target.groupby(groups).transform("mean")) ** 2).to_numpy().sum()
    return bool(within / (len(groups) - len(np.unique(groups))) < target.var().sum() / 4)
