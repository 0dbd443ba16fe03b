"""Grows the Gini tree that scikit-learn would grow, for several stopping rules at once.

Columns arrive coded by rank, so a node fills a histogram and sorts nothing. Query rows are routed
while the tree grows, so no tree is stored. Variants (depth and split limits) share one tree up to
the first node where they disagree; from there each needs its own, because the random stream is
consumed depth first.
"""

from collections import namedtuple
from typing import Any

import numpy as np
from numba import njit

from bakeoff.search.intrinsics import lowest_bit, pointer

MAX_VARIANTS = 62
# A sample is one word: row, bootstrap weight and class.
FIELD_BITS = 26
MAX_ROWS = 1 << FIELD_BITS
MAX_CLASSES = 1 << 11
_FIELD = MAX_ROWS - 1
# A histogram cell holds the weight in its low half and the number of distinct rows above it.
_ONE_ROW = 1 << 32
_WEIGHT = _ONE_ROW - 1
_TIE = np.float32(1e-7)
_EPSILON = np.finfo(np.float64).eps
# A node on the stack: these fields, then one histogram cell per class.
_START, _END, _QUERY_START, _QUERY_END, _DEPTH, _CONSTANTS, _CELLS = range(7)

Columns = namedtuple("Columns", "ranks values offsets queries")
Scratch = namedtuple(
    "Scratch", "samples query_rows spare histogram words summary occupied left best stacks orders"
)
Array = np.ndarray

_inline = njit(forceinline=True, no_cpython_wrapper=True, error_model="numpy", _nrt=False)


def allocate(columns: Columns, n_classes: int, n_variants: int) -> Scratch:
    n_features, n_rows = columns.ranks.shape
    n_queries = columns.queries.shape[1]
    n_ranks = int(np.diff(columns.offsets).max())
    sizes = {
        "samples": n_rows,
        "query_rows": n_queries,
        "spare": max(n_rows, n_queries) + 1,
        "histogram": n_ranks * n_classes,
        "words": n_ranks // 64 + 1,
        "summary": n_ranks // 4096 + 1,
        "occupied": n_ranks + 1,
        "left": n_classes,
        "best": n_classes,
    }
    return Scratch(
        stacks=np.empty((n_variants, (n_rows + 2) * (_CELLS + n_classes)), np.int64),
        orders=np.empty((n_variants, 2 * n_features + 3), np.int64),
        **{name: np.zeros(size, np.int64) for name, size in sizes.items()},
    )


@_inline
def _next_random(state: int) -> int:
    state = state if state else 1
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ ((state << 5) & 0xFFFFFFFF)


@_inline
def _count(histogram: Array, rank: int, sample: int, n_classes: int) -> None:
    cell = rank * n_classes + (sample >> (2 * FIELD_BITS))
    histogram[cell] += _ONE_ROW | ((sample >> FIELD_BITS) & _FIELD)


@_inline
def _fill_histogram(
    scratch: Scratch, ranks: Array, base: int, n_ranks: int, start: int, end: int, n_classes: int
) -> int:
    """Count a node's samples by rank and class, and list the occupied ranks in order."""
    samples, histogram = pointer(scratch.samples), pointer(scratch.histogram)
    occupied, words = pointer(scratch.occupied), pointer(scratch.words)
    summary = pointer(scratch.summary)
    found = 0
    if n_ranks <= 64:
        word = 0
        for i in range(start, end):
            rank: Any = np.int64(ranks[base + (samples[i] & _FIELD)])
            word |= 1 << rank
            _count(histogram, rank, samples[i], n_classes)
        while word:
            occupied[found] = lowest_bit(word)
            found += 1
            word &= word - 1
    elif n_ranks * n_classes <= 4 * (end - start):
        for i in range(start, end):
            _count(histogram, ranks[base + (samples[i] & _FIELD)], samples[i], n_classes)
        for rank in range(n_ranks):
            cells = 0
            for c in range(n_classes):
                cells |= histogram[rank * n_classes + c]
            occupied[found] = rank
            found += cells != 0
    else:
        for i in range(start, end):
            rank = np.int64(ranks[base + (samples[i] & _FIELD)])
            words[rank >> 6] |= 1 << (rank & 63)
            summary[rank >> 12] |= 1 << ((rank >> 6) & 63)
            _count(histogram, rank, samples[i], n_classes)
        for block in range(((n_ranks - 1) >> 12) + 1):
            used = summary[block]
            summary[block] = 0
            while used:
                index = (block << 6) + lowest_bit(used)
                used &= used - 1
                word = words[index]
                words[index] = 0
                while word:
                    occupied[found] = (index << 6) + lowest_bit(word)
                    found += 1
                    word &= word - 1
    return found


@_inline
def _gini(squares: float, weight: float) -> float:
    return 1.0 - squares / (weight * weight)


@_inline
def _moments(cells: Array, at: int, n_classes: int) -> tuple[int, int]:
    total = squares = 0
    for c in range(n_classes):
        total += cells[at + c]
        squares += (cells[at + c] & _WEIGHT) ** 2
    return total, squares


@_inline
def _scan(
    scratch: Scratch,
    values: Array,
    base: int,
    n_cuts: int,
    missing_left: int,
    stack: Array,
    at: int,
    total: int,
    min_leaf: int,
    to_beat: float,
    n_classes: int,
) -> tuple[float, int]:
    """The best cut by Gini's proxy, and its place among the occupied ranks (-1 if none is better).

    `missing_left` is the rank of the missing values if they start on the left, otherwise -1.
    """
    histogram, occupied = pointer(scratch.histogram), pointer(scratch.occupied)
    left, best = pointer(scratch.left), pointer(scratch.best)
    weight = total & _WEIGHT
    for c in range(n_classes):
        left[c] = histogram[missing_left * n_classes + c] if missing_left >= 0 else 0
    # Two classes stay in registers; the compiler drops the branch that does not apply.
    first, second = left[0], left[n_classes - 1]
    all_first, all_second = stack[at] & _WEIGHT, stack[at + n_classes - 1] & _WEIGHT
    bar = to_beat + weight * (1 - 1e-12)
    place = -1
    for i in range(n_cuts):
        cell = occupied[i] * n_classes
        if n_classes == 2:
            first += histogram[cell]
            second += histogram[cell + 1]
            a, b = first & _WEIGHT, second & _WEIGHT
            on_left, squares_left = first + second, a * a + b * b
            squares_right = (all_first - a) ** 2 + (all_second - b) ** 2
        else:
            on_left = squares_left = squares_right = 0
            for c in range(n_classes):
                left[c] += histogram[cell + c]
                on_left += left[c]
                squares_left += (left[c] & _WEIGHT) ** 2
                squares_right += ((stack[at + c] - left[c]) & _WEIGHT) ** 2
        w_left = float(on_left & _WEIGHT)
        w_right = weight - w_left
        # A bound with no division rejects most cuts; the rest get scikit-learn's exact expression.
        if squares_left * w_right + squares_right * w_left < bar * w_left * w_right:
            continue
        if min(on_left >> 32, (total - on_left) >> 32) < min_leaf:
            continue
        if values[base + occupied[i + 1]] <= values[base + occupied[i]] + _TIE:
            continue
        proxy = -w_right * _gini(squares_right, w_right) - w_left * _gini(squares_left, w_left)
        if proxy > to_beat:
            to_beat, place = proxy, i
            bar = to_beat + weight * (1 - 1e-12)
            if n_classes == 2:
                best[0], best[1] = first, second
            else:
                for c in range(n_classes):
                    best[c] = left[c]
    return to_beat, place


@_inline
def _find_split(
    columns: Columns,
    scratch: Scratch,
    stack: Array,
    node: int,
    order: Array,
    state: int,
    total: int,
    max_features: int,
    min_leaf: int,
    n_classes: int,
) -> tuple[int, int, int, float, int, int]:
    """Draw features in scikit-learn's order, known constants included, and keep the best cut."""
    n_features, n_rows = columns.ranks.shape
    ranks, values = pointer(columns.ranks), pointer(columns.values)
    offsets = pointer(columns.offsets)
    histogram, occupied = pointer(scratch.histogram), pointer(scratch.occupied)
    start, end, known = stack[node + _START], stack[node + _END], stack[node + _CONSTANTS]
    undrawn, visited, drawn, constants = n_features, 0, 0, known
    best_feature, best_rank, best_side, threshold, best_proxy = -1, 0, -1, 0.0, -np.inf
    while undrawn > constants and (visited < max_features or visited <= constants - known + drawn):
        visited += 1
        state = _next_random(state)
        span = np.uint32(undrawn - (constants - known) - drawn)
        j = drawn + np.int64(np.uint32(state & 0x7FFFFFFF) % span)
        if j < known:
            order[drawn], order[j] = order[j], order[drawn]
            drawn += 1
            continue
        j += constants - known
        feature = order[j]
        base = offsets[feature]
        n_ranks = offsets[feature + 1] - base
        found = _fill_histogram(scratch, ranks, feature * n_rows, n_ranks, start, end, n_classes)
        last = occupied[found - 1]
        if found == 1 or values[base + last] <= values[base + occupied[0]] + _TIE:
            order[j], order[constants] = order[constants], feature
            constants += 1
        else:
            undrawn -= 1
            order[j], order[undrawn] = order[undrawn], feature
            has_missing = np.isnan(values[base + last])
            for side in range(1 + has_missing):
                best_proxy, place = _scan(
                    scratch, values, base, found - 1 - side, last if side else -1,
                    stack, node + _CELLS, total, min_leaf, best_proxy, n_classes,
                )  # fmt: skip
                if place >= 0:
                    best_feature, best_rank = feature, occupied[place]
                    best_side = side if has_missing else -1
                    above = values[base + occupied[place + 1]]
                    middle = values[base + best_rank] / 2.0 + above / 2.0
                    threshold = np.inf if np.isnan(above) else middle
        for i in range(found):
            for c in range(n_classes):
                histogram[occupied[i] * n_classes + c] = 0
    for i in range(known):
        order[i] = order[n_features + i]
    for i in range(known, constants):
        order[n_features + i] = order[i]
    return best_feature, best_rank, best_side, threshold, constants, state


@_inline
def _place(items: Array, spare: Array, item: int, to_left: bool, kept: int, moved: int) -> int:
    """One step of a partition with no branch: write to both sides and advance only one."""
    items[kept] = item
    spare[moved] = item
    return int(to_left)


@_inline
def _partition(
    columns: Columns,
    scratch: Scratch,
    stack: Array,
    node: int,
    feature: int,
    rank: int,
    threshold: float,
    missing_left: bool,
) -> tuple[int, int]:
    samples, rows = pointer(scratch.samples), pointer(scratch.query_rows)
    spare = pointer(scratch.spare)
    ranks, queries = pointer(columns.ranks), pointer(columns.queries)
    offsets, values = pointer(columns.offsets), pointer(columns.values)
    top = offsets[feature + 1] - 1
    also_left = top - offsets[feature] if missing_left and np.isnan(values[top]) else -1
    base = feature * columns.ranks.shape[1]
    middle, moved = stack[node + _START], 0
    for i in range(stack[node + _START], stack[node + _END]):
        own = ranks[base + (samples[i] & _FIELD)]
        step = _place(samples, spare, samples[i], (own <= rank) | (own == also_left), middle, moved)
        middle, moved = middle + step, moved + 1 - step
    for i in range(moved):
        samples[middle + i] = spare[i]
    base = feature * columns.queries.shape[1]
    query_middle, moved = stack[node + _QUERY_START], 0
    for i in range(stack[node + _QUERY_START], stack[node + _QUERY_END]):
        value = queries[base + rows[i]]
        to_left = (value <= threshold) | (missing_left & np.isnan(value))
        step = _place(rows, spare, rows[i], to_left, query_middle, moved)
        query_middle, moved = query_middle + step, moved + 1 - step
    for i in range(moved):
        rows[query_middle + i] = spare[i]
    return middle, query_middle


@_inline
def _vote(
    scratch: Scratch,
    stack: Array,
    node: int,
    total: int,
    variants: int,
    votes: Array,
    n_classes: int,
) -> None:
    rows, sums = pointer(scratch.query_rows), pointer(votes)
    start, end = stack[node + _QUERY_START], stack[node + _QUERY_END]
    for c in range(n_classes if end > start else 0):
        if stack[node + _CELLS + c]:
            share = (stack[node + _CELLS + c] & _WEIGHT) / (total & _WEIGHT)
            remaining = variants
            while remaining:
                base = lowest_bit(remaining) * votes.shape[1]
                remaining &= remaining - 1
                for i in range(start, end):
                    sums[(base + rows[i]) * n_classes + c] += share


@_inline
def _grow(
    columns: Columns,
    scratch: Scratch,
    limits: Array,
    max_features: int,
    min_leaf: int,
    votes: Array,
    n_classes: int,
) -> None:
    """Work off the saved states: each is a stack of nodes, a feature order and a random state."""
    stack, order = pointer(scratch.stacks), pointer(scratch.orders)
    best, limit = pointer(scratch.best), pointer(limits)
    stack_size, order_size = scratch.stacks.shape[1], scratch.orders.shape[1]
    node_size = _CELLS + n_classes
    root_weight = _moments(stack, _CELLS, n_classes)[0] & _WEIGHT
    shallowest, widest = limit[0], limit[1]
    for v in range(len(limits)):
        shallowest, widest = min(shallowest, limit[2 * v]), max(widest, limit[2 * v + 1])
    saved = 0  # slot 0 is the state at work
    while True:
        state, variants, node = order[order_size - 3], order[order_size - 2], order[order_size - 1]
        while node >= 0:
            total, squares = _moments(stack, node + _CELLS, n_classes)
            weight, depth = float(total & _WEIGHT), stack[node + _DEPTH]
            impurity = _gini(squares, weight)
            stopping = 0
            if impurity <= _EPSILON:
                stopping = variants
            elif depth >= shallowest or (total >> 32) < widest:
                for v in range(len(limits)):
                    stopping |= ((depth >= limit[2 * v]) | ((total >> 32) < limit[2 * v + 1])) << v
                stopping &= variants
            if stopping != variants:
                if stopping:
                    saved += 1
                    order[order_size - 3], order[order_size - 2] = state, stopping
                    order[order_size - 1] = node
                    for i in range(order_size):
                        order[saved * order_size + i] = order[i]
                    for i in range(node + node_size):
                        stack[saved * stack_size + i] = stack[i]
                    variants &= ~stopping
                feature, rank, side, threshold, constants, state = _find_split(
                    columns, scratch, stack, node, order, state, total,
                    max_features, min_leaf, n_classes,
                )  # fmt: skip
                if feature >= 0:
                    on_left, squares_left = _moments(best, 0, n_classes)
                    squares_right = 0
                    for c in range(n_classes):
                        squares_right += ((stack[node + _CELLS + c] - best[c]) & _WEIGHT) ** 2
                    w_left = float(on_left & _WEIGHT)
                    w_right = weight - w_left
                    gain = impurity - w_right / weight * _gini(squares_right, w_right)
                    gain -= w_left / weight * _gini(squares_left, w_left)
                    if weight / root_weight * gain + _EPSILON >= 0:
                        larger_left = (on_left >> 32) > ((total - on_left) >> 32)
                        middle, query_middle = _partition(
                            columns, scratch, stack, node, feature, rank, threshold,
                            larger_left if side < 0 else side == 1,
                        )  # fmt: skip
                        # The right child takes the node's place, and the left one goes on top.
                        child = node + node_size
                        stack[child + _START], stack[child + _END] = stack[node + _START], middle
                        stack[child + _QUERY_START] = stack[node + _QUERY_START]
                        stack[child + _QUERY_END] = query_middle
                        stack[node + _START], stack[node + _QUERY_START] = middle, query_middle
                        stack[node + _DEPTH] = stack[child + _DEPTH] = depth + 1
                        stack[node + _CONSTANTS] = stack[child + _CONSTANTS] = constants
                        for c in range(n_classes):
                            stack[child + _CELLS + c] = best[c]
                            stack[node + _CELLS + c] -= best[c]
                        node = child
                        continue
            _vote(scratch, stack, node, total, variants, votes, n_classes)
            node -= node_size
        if not saved:
            return
        for i in range(order_size):
            order[i] = order[saved * order_size + i]
        for i in range(order[order_size - 1] + node_size):
            stack[i] = stack[saved * stack_size + i]
        saved -= 1


@njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
def add_tree(
    columns: Columns,
    scratch: Scratch,
    y: Array,
    weights: Array,
    state: int,
    limits: Array,
    max_features: int,
    min_leaf: int,
    votes: Array,
) -> None:
    """Add one tree's class shares to `votes[variant, query row, class]`.

    `limits[variant]` is (max_depth, min_samples_split).
    """
    n_classes = votes.shape[2]
    stack, order = pointer(scratch.stacks), pointer(scratch.orders)
    for i in range(_CELLS + n_classes):
        stack[i] = 0
    n_samples = 0
    for row in range(len(y)):
        sample = row | (weights[row] << FIELD_BITS) | (y[row] << (2 * FIELD_BITS))
        scratch.samples[n_samples] = sample
        n_samples += weights[row] > 0
        stack[_CELLS + y[row]] += (weights[row] > 0) * _ONE_ROW + weights[row]
    for row in range(votes.shape[1]):
        scratch.query_rows[row] = row
    stack[_END], stack[_QUERY_END] = n_samples, votes.shape[1]
    n_features = columns.ranks.shape[0]
    for feature in range(n_features):
        order[feature] = feature
    order[2 * n_features], order[2 * n_features + 1] = state, (1 << len(limits)) - 1
    order[2 * n_features + 2] = 0
    if n_classes == 2:  # a second copy, compiled with the loops over classes unrolled
        _grow(columns, scratch, limits, max_features, min_leaf, votes, 2)
    else:
        _grow(columns, scratch, limits, max_features, min_leaf, votes, n_classes)
