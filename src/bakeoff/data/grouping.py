"""Codes for rows that must stay on one side of every split."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bakeoff.data.repeats import copied_rows, near_copies
from bakeoff.data.table import Table
from bakeoff.errors import BakeoffError

_SHARE_OF_A_CONDITION = 0.1


def link_rows(table: Table, matrix: np.ndarray) -> tuple[Table, list[str]]:
    """The table with its `groups`, and which ties made them. Copies are judged on `matrix`."""
    ties, groupings = table.schema.ties, {}
    if ties.group:
        groupings["group"] = own_group_if_blank(table.subjects)
    if ties.repeats != "split":
        near = near_copies(matrix) if ties.repeats == "near" else []
        found = [exact_copies(table, matrix), *near]
        if copies := [codes for codes in found if codes is not None]:
            groupings["repeats"] = joined(copies)
    groups = linked = joined(list(groupings.values()))
    if ties.group and groupings["group"].any() and not linked.any():
        raise BakeoffError(
            f"Rows with different values of {ties.group!r} are copies of one another, and they "
            "tie all its values together, so none can be held out. Remove the copies from the "
            "file, or set `repeats: split` if they are separate cases."
        )
    if ties.blocks:
        groups = groupings["blocks"] = contiguous_blocks(strata_of(table), ties.blocks, linked)
    return replace(table, groups=groups, linked=linked), list(groupings)


def exact_copies(table: Table, matrix: np.ndarray) -> np.ndarray | None:
    codes = copied_rows(matrix)
    return None if codes is None or are_replicates(table, codes) else codes


def are_replicates(table: Table, alike: np.ndarray) -> bool:
    """Whether rows that look alike are an experiment's conditions, each tried many times.

    Their outcomes differ, and there are few of them, or each is tried on many subjects.
    """
    outcomes = pd.Series(table.y).groupby(alike).agg(["nunique", "size"])
    differ = (outcomes["nunique"] > 1)[outcomes["size"] > 1].mean() > 0.5
    subjects = [own_group_if_blank(table.subjects)] if table.schema.ties.group else []
    largest = np.bincount(joined([alike, *subjects])).max()
    return bool(differ and largest > _SHARE_OF_A_CONDITION * len(alike))


def strata_of(table: Table) -> np.ndarray:
    return table.y if table.classes else np.zeros(len(table.y))


def own_group_if_blank(codes: np.ndarray) -> np.ndarray:
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def joined(groupings: list[np.ndarray]) -> np.ndarray:
    """Rows belong together if any of the groupings links them."""
    if not groupings:
        return np.empty(0, int)
    n_rows = len(groupings[0])
    links = np.tile(np.arange(n_rows), len(groupings)), np.concatenate([*map(_firsts, groupings)])
    graph = coo_array((np.ones(len(links[0])), links), shape=(n_rows, n_rows))
    return np.asarray(connected_components(graph, directed=False)[1])


def contiguous_blocks(strata: np.ndarray, n_blocks: int, linked: np.ndarray) -> np.ndarray:
    """Cut the rows, in order, into runs of equal length. `linked` rows follow their first.

    A table that is laid out class by class has each class cut. Cutting interleaved classes apart
    would put the same stretch on both sides, once under each label, and score below chance.
    """
    stretches = 1 + np.count_nonzero(np.diff(strata))
    if stretches > len(np.unique(strata)) * max(2, min(n_blocks, len(strata) // 50)):
        strata = np.zeros(len(strata))
    by_stratum = pd.Series(strata).groupby(strata)
    place = by_stratum.cumcount() * n_blocks // by_stratum.transform("size")
    blocks = np.asarray(by_stratum.ngroup() * n_blocks + place)
    return blocks[_firsts(linked)] if len(linked) else blocks


def _firsts(codes: np.ndarray) -> np.ndarray:
    """For each row, the first row with its code."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.asarray(first[inverse])
