"""One epoch of Adam on a multi-layer perceptron, with scikit-learn's order of operations.

A network is one flat vector: each layer's weights, then its biases. Products go to BLAS or to
`sparse_product`, and the element-wise steps between them are fused. Nothing is reassociated:
training amplifies any change in rounding, so the weights must equal scikit-learn's bit for bit.
"""

from collections import namedtuple

import numpy as np
from numba import objmode

from bakeoff.accelerate.intrinsics import compiled, pointer
from bakeoff.accelerate.sparse_product import multiply

RELU, LOGISTIC, IDENTITY, SOFTMAX = range(4)
FORWARD, GRADIENT, BACKWARD, FLIPPED_GRADIENT = range(4)
_EPSILON = np.finfo(np.float64).eps

# `sparse[layer, product]` says whether batches of one size take the product that skips zeros.
# A flipped gradient is computed as its transpose, to skip the deltas' zeros and not the inputs'.
Layout = namedtuple("Layout", "units starts hidden output sparse")
Scratch = namedtuple("Scratch", "activations deltas gradient flipped")
Adam = namedtuple("Adam", "rate beta_1 beta_2 epsilon alpha")
Array = np.ndarray

_jit = compiled(error_model="numpy")


@_jit
def _pairwise_sum(values: Array, start: int, n: int) -> float:
    """NumPy's sum of `n` contiguous values. `values` is a pointer: a slice would cost a lock."""
    if n > 128:
        half = n // 2 - n // 2 % 8
        return _pairwise_sum(values, start, half) + _pairwise_sum(values, start + half, n - half)
    total, whole = 0.0, start + n - n % 8
    if n >= 8:
        a = b = c = d = e = f = g = h = 0.0
        for i in range(start, whole, 8):
            a, b, c, d = a + values[i], b + values[i + 1], c + values[i + 2], d + values[i + 3]
            e, f, g, h = e + values[i + 4], f + values[i + 5], g + values[i + 6], h + values[i + 7]
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for i in range(whole, start + n):
        total += values[i]
    return total


@_jit
def _weights(layout: Layout, vector: Array, layer: int) -> tuple[Array, Array]:
    fan_in, fan_out, start = layout.units[layer], layout.units[layer + 1], layout.starts[layer]
    end = start + fan_in * fan_out
    return vector[start:end].reshape(fan_in, fan_out), vector[end : end + fan_out]


@_jit
def _rows(buffers: Array, layout: Layout, layer: int, n_rows: int) -> Array:
    width = layout.units[layer + 1]
    return buffers[layer, : n_rows * width].reshape(n_rows, width)


@compiled()
def _exponentiate(values: Array) -> None:
    """On some processors NumPy has an exponential of its own, which rounds differently."""
    with objmode():
        np.exp(values, out=values)


@_jit
def _activate(out: Array, bias: Array, kind: int) -> None:
    n_rows, width = out.shape
    cells, shift = pointer(out), pointer(bias)
    if kind == RELU:
        for i in range(n_rows):
            for j in range(width):
                value = cells[i * width + j] + shift[j]
                cells[i * width + j] = 0.0 if value < 0.0 else value
        return
    for i in range(n_rows):
        for j in range(width):
            value = cells[i * width + j] + shift[j]
            cells[i * width + j] = 1.0 / (1.0 + np.exp(-value)) if kind == LOGISTIC else value
        if kind == SOFTMAX:
            largest = -np.inf
            for j in range(width):
                largest = max(largest, cells[i * width + j])
            for j in range(width):
                cells[i * width + j] -= largest
    if kind == SOFTMAX:
        _exponentiate(out)
        for i in range(n_rows):
            total = _pairwise_sum(cells, i * width, width)
            for j in range(width):
                cells[i * width + j] /= total


@_jit
def forward(layout: Layout, network: Array, X: Array, activations: Array) -> Array:
    """The output layer, as a view of `activations`."""
    n_layers = len(layout.units) - 1
    below = X
    for layer in range(n_layers):
        weights, bias = _weights(layout, network, layer)
        out = _rows(activations, layout, layer, len(X))
        # For a single row or column NumPy takes other BLAS routines, which round differently.
        if out.size == 1:
            out[0, 0] = np.dot(below.reshape(-1), weights.reshape(-1))
        elif len(bias) == 1:
            np.dot(below, weights.reshape(-1), out.reshape(-1))
        elif layout.sparse[layer, FORWARD]:
            multiply(below, np.bool_(False), weights, np.bool_(False), out)
        elif len(X) == 1:
            np.dot(below.reshape(-1), weights, out.reshape(-1))
        else:
            np.dot(below, weights, out)
        _activate(out, bias, layout.output if layer == n_layers - 1 else layout.hidden)
        below = out
    return below


@_jit
def _loss(layout: Layout, network: Array, out: Array, targets: Array, alpha: float) -> float:
    """The batch's loss times its size. It only decides when to stop, so rounding is harmless."""
    total = 0.0
    guesses, truths = pointer(out), pointer(targets)
    for i in range(out.size):
        if layout.output == IDENTITY:
            total += 0.5 * (guesses[i] - truths[i]) ** 2
        elif truths[i] or layout.output == LOGISTIC:
            chance = min(max(guesses[i], _EPSILON), 1 - _EPSILON)
            total -= np.log(chance if truths[i] else 1 - chance)
    for layer in range(len(layout.units) - 1):
        weights = _weights(layout, network, layer)[0].reshape(-1)
        total += 0.5 * alpha * np.dot(weights, weights)
    return total


@_jit
def _sum_rows(rows: Array, out: Array) -> None:
    n_rows, width = rows.shape
    cells, sums = pointer(rows), pointer(out)
    out[:] = 0.0
    whole = n_rows - n_rows % 4
    for i in range(0, whole, 4):
        for j in range(width):
            at = i * width + j
            total = sums[j] + cells[at] + cells[at + width]
            sums[j] = total + cells[at + 2 * width] + cells[at + 3 * width]
    for i in range(whole, n_rows):
        for j in range(width):
            sums[j] += cells[i * width + j]


@_jit
def _backward(layout: Layout, network: Array, X: Array, scratch: Scratch) -> None:
    """Fill the summed gradient, given the output layer's delta."""
    n_rows = len(X)
    for layer in range(len(layout.units) - 2, -1, -1):
        delta = _rows(scratch.deltas, layout, layer, n_rows)
        below = _rows(scratch.activations, layout, layer - 1, n_rows) if layer else X
        weights = _weights(layout, network, layer)[0]
        gradient, bias_gradient = _weights(layout, scratch.gradient, layer)
        fan_in, width = weights.shape
        if width == 1:
            np.dot(below.T, delta.reshape(-1), gradient.reshape(-1))
            bias_gradient[0] = _pairwise_sum(pointer(delta), np.int64(0), n_rows)
        else:
            if layout.sparse[layer, FLIPPED_GRADIENT]:
                multiply(delta, np.bool_(True), below, np.bool_(False), scratch.flipped)
                cells, flipped = pointer(gradient), pointer(scratch.flipped)
                for i in range(fan_in):
                    for j in range(width):
                        cells[i * width + j] = flipped[j * fan_in + i]
            elif layout.sparse[layer, GRADIENT]:
                multiply(below, np.bool_(True), delta, np.bool_(False), gradient)
            else:
                np.dot(below.T, delta, gradient)
            _sum_rows(delta, bias_gradient)
        if not layer:
            return
        passed = _rows(scratch.deltas, layout, layer - 1, n_rows)
        cells, active, column = pointer(passed), pointer(below), pointer(weights)
        if width == 1:
            rectified = layout.hidden == RELU
            for i in range(n_rows):
                error = delta[i, 0]
                for j in range(fan_in):
                    slope, off = error * column[j], active[i * fan_in + j] == 0.0
                    cells[i * fan_in + j] = 0.0 if rectified & off else slope
            if rectified:
                continue
        elif layout.sparse[layer, BACKWARD]:
            multiply(delta, np.bool_(False), weights, np.bool_(True), passed)
        elif n_rows == 1:
            np.dot(delta.reshape(-1), weights.T, passed.reshape(-1))
        else:
            np.dot(delta, weights.T, passed)
        if layout.hidden == RELU:
            for i in range(passed.size):
                cells[i] = cells[i] if active[i] != 0.0 else 0.0
        else:
            for i in range(passed.size):
                cells[i] = cells[i] * active[i] * (1 - active[i])


@_jit
def _step(
    layout: Layout, state: Array, gradient: Array, adam: Adam, n_rows: int, steps: int
) -> None:
    rate = adam.rate * np.sqrt(1 - adam.beta_2 ** float(steps)) / (1 - adam.beta_1 ** float(steps))
    for layer in range(len(layout.units) - 1):
        start, end = layout.starts[layer], layout.starts[layer + 1]
        biases = end - layout.units[layer + 1]
        for first, last, alpha in ((start, biases, adam.alpha), (biases, end, 0.0)):
            network, mean = state[0, first:last], state[1, first:last]
            square, sums = state[2, first:last], gradient[first:last]
            for i in range(last - first):
                slope = (sums[i] + alpha * network[i]) / n_rows
                mean[i] = adam.beta_1 * mean[i] + (1 - adam.beta_1) * slope
                square[i] = adam.beta_2 * square[i] + (1 - adam.beta_2) * (slope * slope)
                network[i] += -rate * mean[i] / (np.sqrt(square[i]) + adam.epsilon)


@_jit
def train_epoch(
    layouts: tuple[Layout, Layout],
    state: Array,
    X: Array,
    targets: Array,
    batch_size: int,
    adam: Adam,
    steps: int,
    wants_loss: bool,
    scratch: Scratch,
) -> float:
    """Update `state` (the network and Adam's two moments), and return the mean loss if wanted.

    `layouts` are those of a full batch and of the shorter last one.
    """
    loss = 0.0
    for start in range(0, len(X), batch_size):
        batch, truth = X[start : start + batch_size], targets[start : start + batch_size]
        layout = layouts[0] if len(batch) == batch_size else layouts[1]
        out = forward(layout, state[0], batch, scratch.activations)
        if wants_loss:
            loss += _loss(layout, state[0], out, truth, adam.alpha)
        delta = pointer(_rows(scratch.deltas, layout, len(layout.units) - 2, len(batch)))
        guesses, truths = pointer(out), pointer(truth)
        for i in range(out.size):
            delta[i] = guesses[i] - truths[i]
        _backward(layout, state[0], batch, scratch)
        steps += 1
        _step(layout, state, scratch.gradient, adam, len(batch), steps)
    return loss / len(X)
