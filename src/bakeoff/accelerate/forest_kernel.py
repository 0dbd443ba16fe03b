"""Grows the Gini tree that scikit-learn would grow, for several stopping rules at once.

Columns arrive coded by rank, so a node fills a histogram and sorts nothing. Query rows are routed
while the tree grows, so no tree is stored. Variants (depth and split limits) share one tree up to
the first node where they disagree; from there each needs its own, because the random stream is
consumed depth first.
"""

from collections import namedtuple

import numpy as np
from numba import njit

from bakeoff.accelerate.intrinsics import compiled, lowest_bit, multiply_add, pointer

MAX_VARIANTS = 62
MAX_CELLS = 1 << 31
# A histogram cell holds the weight in its low half and the number of distinct rows above it. A
# sample holds its bootstrap weight in its low half and its row above it.
_ONE_ROW = 1 << 32
_WEIGHT = _ONE_ROW - 1
_COPIES = 4
_TIE = np.float32(1e-7)
_EPSILON = np.finfo(np.float64).eps
# A node on the stack: these fields, then one histogram cell per class.
_START, _END, _QUERY_START, _QUERY_END, _DEPTH, _CONSTANTS, _CELLS = range(7)

# `cells[feature, row]` is the row's place in a histogram: its rank, shifted left by enough bits to
# hold its class, and its class.
Columns = namedtuple("Columns", "cells values offsets queries")
Scratch = namedtuple(
    "Scratch", "samples query_rows histogram words summary occupied left best stacks orders fused"
)
Array = np.ndarray

_inline = njit(forceinline=True, no_cpython_wrapper=True, error_model="numpy", _nrt=False)


@compiled(
    forceinline=True,
)
def class_bits(n_classes: int) -> int:
    bits = 1
    while 1 << bits < n_classes:
        bits += 1
    return bits


def allocate(columns: Columns, n_classes: int, n_variants: int, fused: bool) -> Scratch:
    """`fused` is whether Gini's proxy is rounded as with a fused multiply-add."""
    n_features, n_rows = columns.cells.shape
    n_queries = columns.queries.shape[1]
    n_ranks = int(np.diff(columns.offsets).max())
    sizes = {
        "samples": n_rows,
        "query_rows": n_queries,
        "histogram": max(n_ranks, 64 * _COPIES) << class_bits(n_classes),
        "words": n_ranks // 64 + 1,
        "summary": n_ranks // 4096 + 1,
        "occupied": n_ranks + 1,
        "left": n_classes,
        "best": n_classes,
    }
    return Scratch(
        fused=fused,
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
def _count(histogram: Array, copy: int, cells: Array, base: int, sample: int) -> int:
    cell = int(cells[base + (sample >> 32)])
    histogram[copy + cell] += _ONE_ROW | (sample & _WEIGHT)
    return cell


@_inline
def _fill_histogram(
    scratch: Scratch, cells: Array, base: int, n_ranks: int, start: int, end: int, n_classes: int
) -> int:
    """Count a node's samples by rank and class, and list the occupied ranks in order."""
    samples, histogram = pointer(scratch.samples), pointer(scratch.histogram)
    occupied, words = pointer(scratch.occupied), pointer(scratch.words)
    summary, bits = pointer(scratch.summary), class_bits(n_classes)
    found, size = 0, n_ranks << bits
    if n_ranks <= 64 and end - start < 24 + 2 * size:
        word = 0
        for i in range(start, end):
            word |= 1 << (_count(histogram, 0, cells, base, samples[i]) >> bits)
        while word:
            occupied[found] = lowest_bit(word)
            found += 1
            word &= word - 1
    elif size <= 4 * (end - start):
        if n_ranks <= 64:  # neighbours often share a cell, and would wait for each other
            while start + _COPIES <= end:
                for copy in range(_COPIES):
                    _count(histogram, copy * size, cells, base, samples[start + copy])
                start += _COPIES
            for cell in range(size):
                for copy in range(1, _COPIES):
                    histogram[cell] += histogram[copy * size + cell]
                    histogram[copy * size + cell] = 0
        for i in range(start, end):
            _count(histogram, 0, cells, base, samples[i])
        for rank in range(n_ranks):
            filled = 0
            for c in range(n_classes):
                filled |= histogram[(rank << bits) + c]
            occupied[found] = rank
            found += filled != 0
    else:
        for i in range(start, end):
            rank = _count(histogram, 0, cells, base, samples[i]) >> bits
            words[rank >> 6] |= 1 << (rank & 63)
            summary[rank >> 12] |= 1 << ((rank >> 6) & 63)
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
    weight, bits = total & _WEIGHT, class_bits(n_classes)
    for c in range(n_classes):
        left[c] = histogram[(missing_left << bits) + c] if missing_left >= 0 else 0
    # Two classes stay in registers; the compiler drops the branch that does not apply.
    first, second = left[0], left[n_classes - 1]
    all_first, all_second = stack[at] & _WEIGHT, stack[at + n_classes - 1] & _WEIGHT
    bar = to_beat + weight * (1 - 1e-12)
    place = -1
    for i in range(n_cuts):
        cell = occupied[i] << bits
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
        right, of_left = _gini(squares_right, w_right), w_left * _gini(squares_left, w_left)
        proxy = (
            multiply_add(-w_right, right, -of_left) if scratch.fused else -w_right * right - of_left
        )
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
    n_features, n_rows = columns.cells.shape
    cells, values = pointer(columns.cells), pointer(columns.values)
    offsets, bits = pointer(columns.offsets), class_bits(n_classes)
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
        found = _fill_histogram(scratch, cells, feature * n_rows, n_ranks, start, end, n_classes)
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
                histogram[(occupied[i] << bits) + c] = 0
    for i in range(known):
        order[i] = order[n_features + i]
    for i in range(known, constants):
        order[n_features + i] = order[i]
    return best_feature, best_rank, best_side, threshold, constants, state


@_inline
def _place(items: Array, at: int, middle: int, to_left: bool) -> int:
    """One step of a partition with no branch: always swap, and move the middle only if need be."""
    items[at], items[middle] = items[middle], items[at]
    return middle + to_left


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
    bits: int,
) -> tuple[int, int]:
    samples, rows = pointer(scratch.samples), pointer(scratch.query_rows)
    cells, queries = pointer(columns.cells), pointer(columns.queries)
    offsets, values = pointer(columns.offsets), pointer(columns.values)
    # Cells go right from the cut up to the missing values, which have the top rank.
    top = offsets[feature + 1] - 1
    ends_early = missing_left and np.isnan(values[top])
    end_right = (top - offsets[feature]) << bits if ends_early else MAX_CELLS
    first_right = (rank + 1) << bits
    base, middle = feature * columns.cells.shape[1], stack[node + _START]
    for i in range(middle, stack[node + _END]):
        beyond = cells[base + (samples[i] >> 32)] - first_right
        middle = _place(samples, i, middle, np.uint64(beyond) >= np.uint64(end_right - first_right))
    base, query_middle = feature * columns.queries.shape[1], stack[node + _QUERY_START]
    if missing_left:
        for i in range(query_middle, stack[node + _QUERY_END]):
            query_middle = _place(rows, i, query_middle, not queries[base + rows[i]] > threshold)
    else:
        for i in range(query_middle, stack[node + _QUERY_END]):
            query_middle = _place(rows, i, query_middle, queries[base + rows[i]] <= threshold)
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
                            larger_left if side < 0 else side == 1, class_bits(n_classes),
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


@compiled(nogil=True, error_model="numpy", _nrt=False)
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
        scratch.samples[n_samples] = (row << 32) | weights[row]
        n_samples += weights[row] > 0
        stack[_CELLS + y[row]] += (weights[row] > 0) * _ONE_ROW + weights[row]
    for row in range(votes.shape[1]):
        scratch.query_rows[row] = row
    stack[_END], stack[_QUERY_END] = n_samples, votes.shape[1]
    n_features = columns.cells.shape[0]
    for feature in range(n_features):
        order[feature] = feature
    order[2 * n_features], order[2 * n_features + 1] = state, (1 << len(limits)) - 1
    order[2 * n_features + 2] = 0
    if n_classes == 2:  # a second copy, compiled with the loops over classes unrolled
        _grow(columns, scratch, limits, max_features, min_leaf, votes, 2)
    else:
        _grow(columns, scratch, limits, max_features, min_leaf, votes, n_classes)
