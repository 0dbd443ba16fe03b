"""Scores Adam-trained multi-layer perceptrons with the Numba kernel.

Candidates of one architecture make the same random draws (initial weights, the early-stopping
split, one shuffle per epoch), so they train side by side on batches that are gathered once.
"""

from collections.abc import Collection, Hashable, Sequence
from itertools import count, pairwise
from math import ceil
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets

from bakeoff.accelerate import mlp_kernel as kernel
from bakeoff.accelerate.eligibility import (
    ANY,
    Allowed,
    NotCoveredError,
    covers,
    declining_bad_input,
    seed_of,
)
from bakeoff.accelerate.sparse_product import IS_WIDE, NARROWEST, aligned, is_exact
from bakeoff.scoring.predictions import Outcome, Predictions, from_probabilities

_SPARSE_BATCHES = range(16, 1025)  # fewer rows do not repay the packing, nor more the check
_DENSE = 0.8  # the share of non-zero inputs from which skipping the rest does not pay
_ACTIVATIONS = {"relu": kernel.RELU, "logistic": kernel.LOGISTIC}
_SHARED = ("batch_size", "early_stopping", "random_state", "shuffle", "validation_fraction")
_OWN = ("alpha", "beta_1", "beta_2", "epsilon", "learning_rate_init")
_STOPPING = ("max_iter", "n_iter_no_change", "tol")
_UNUSED_BY_ADAM = ("learning_rate", "max_fun", "momentum", "nesterovs_momentum", "power_t")
_ALLOWED: Allowed = {
    **dict.fromkeys((*_SHARED, *_OWN, *_STOPPING, *_UNUSED_BY_ADAM), ANY),
    "activation": _ACTIVATIONS,
    "hidden_layer_sizes": ANY,
    "loss": ["squared_error"],
    "solver": ["adam"],
    "verbose": ANY,
    "warm_start": [False],
}


def share_key(model: Any) -> Hashable | None:
    if not covers(model, _ALLOWED):
        return None
    sizes = np.atleast_1d(model.hidden_layer_sizes)
    if sizes.dtype.kind != "i" or sizes.ndim != 1 or (sizes <= 1).any():
        return None
    return tuple(sizes), model.activation, *(getattr(model, name) for name in _SHARED)


def miniatures(model: Any) -> list[Any]:
    return [clone(model).set_params(max_iter=2, random_state=seed_of(model), verbose=False)]


class _Training:
    """One candidate's weights, and scikit-learn's rule for when it stops."""

    def __init__(self, model: Any, initial: np.ndarray) -> None:
        self.model = model
        rates = (model.learning_rate_init, model.beta_1, model.beta_2, model.epsilon, model.alpha)
        self.adam = kernel.Adam(*map(float, rates))
        self.state = np.stack([initial, np.zeros_like(initial), np.zeros_like(initial)])
        self.network = initial if model.early_stopping else self.state[0]
        self.best = -np.inf
        self.stalled = 0

    @property
    def converged(self) -> bool:
        return bool(self.stalled > self.model.n_iter_no_change)

    def record(self, score: float) -> None:
        self.stalled = self.stalled + 1 if score < self.best + self.model.tol else 0
        if score > self.best:
            self.best = score
            if self.model.early_stopping:
                self.network = self.state[0].copy()


def warm_up() -> None:
    """Load the compiled kernel, compiling it first if this installation never has."""
    run([MLPClassifier(2, max_iter=1, random_state=0)], np.eye(4), [0, 1, 0, 1], [np.eye(4)], ())


def run(
    models: Sequence[Any], X: Any, y: Any, queries: Sequence[Any], methods: Collection[str]
) -> list[Outcome]:
    first = models[0]
    X, *tables = (_as_doubles(table) for table in (X, *queries))
    if X.shape[1] == 1:
        raise NotCoveredError("NumPy multiplies a single column its own way")
    targets, classes, output = _targets(first, y)
    units = np.array([X.shape[1], *np.atleast_1d(first.hidden_layer_sizes), targets.shape[1]])
    starts = np.cumsum([0, *((units[:-1] + 1) * units[1:])])
    by_blas = np.zeros((len(units) - 1, 4), bool)
    layout = kernel.Layout(units, starts, _ACTIVATIONS[first.activation], output, by_blas)
    random = np.random.RandomState(seed_of(first))
    initial = _initial_weights(layout, random)
    trainings = [_Training(model, initial) for model in models]
    _train(trainings, layout, X, targets, random)
    if not all(np.isfinite(training.network).all() for training in trainings):
        raise NotCoveredError("the weights diverged")
    return [
        Outcome(
            [_predict(layout, training.network, table, classes) for table in tables],
            converged=training.converged,
        )
        for training in trainings
    ]


def _as_doubles(table: Any) -> np.ndarray:
    with declining_bad_input():
        array = check_array(table, dtype=(np.float64, np.float32))
    if array.dtype != np.float64:
        raise NotCoveredError("scikit-learn trains in single precision on such data")
    return np.require(array, requirements=["C", "W"])


def _targets(model: Any, y: Any) -> tuple[np.ndarray, np.ndarray | None, int]:
    if not is_classifier(model):
        return _as_doubles(np.reshape(y, (-1, 1))), None, kernel.IDENTITY
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise NotCoveredError("one class")
    if len(classes) == 2:
        return codes.reshape(-1, 1).astype(np.float64), classes, kernel.LOGISTIC
    return np.eye(len(classes))[codes], classes, kernel.SOFTMAX


def _initial_weights(layout: kernel.Layout, random: np.random.RandomState) -> np.ndarray:
    factor = 2.0 if layout.hidden == kernel.LOGISTIC else 6.0
    layers = []
    for fan_in, fan_out in pairwise(layout.units):
        bound = np.sqrt(factor / (fan_in + fan_out))
        layers.append(random.uniform(-bound, bound, (fan_in + 1) * fan_out))
    return np.concatenate(layers)


def _for_batch(layout: kernel.Layout, batch: int, is_dense: bool) -> kernel.Layout:
    """Choose, for each layer and product, whether to skip zeros."""
    chosen = np.zeros_like(layout.sparse)
    if batch not in _SPARSE_BATCHES:
        return layout._replace(sparse=chosen)
    for layer, (fan_in, fan_out) in enumerate(pairwise(layout.units.tolist())):
        chosen[layer, kernel.FORWARD] = is_exact(batch, fan_in, fan_out, False, False)
        chosen[layer, kernel.GRADIENT] = is_exact(fan_in, batch, fan_out, True, False)
        chosen[layer, kernel.BACKWARD] = layer and is_exact(batch, fan_out, fan_in, False, True)
    if is_dense and layout.units[0] >= NARROWEST:
        # With no zeros to skip, BLAS is quicker on long rows, unless ours are the wider vectors.
        chosen[0, kernel.FORWARD] &= IS_WIDE or layout.units[0] < 2 * NARROWEST
        chosen[0, kernel.FLIPPED_GRADIENT] = (
            chosen[0, kernel.GRADIENT] and layout.hidden == kernel.RELU
        )
    return layout._replace(sparse=chosen)


def _buffers(layout: kernel.Layout, n_rows: int) -> np.ndarray:
    n_layers, lines = len(layout.units) - 1, ceil(n_rows * layout.units[1:].max() / 8)
    return aligned(n_layers * lines * 8).reshape(n_layers, -1)


def _train(
    trainings: list[_Training],
    layout: kernel.Layout,
    X: np.ndarray,
    targets: np.ndarray,
    random: np.random.RandomState,
) -> None:
    first = trainings[0].model
    early, is_dense = bool(first.early_stopping), bool(np.count_nonzero(X) > _DENSE * X.size)
    if early:
        X, held_X, targets, held_targets = train_test_split(
            X,
            targets,
            random_state=random,
            test_size=first.validation_fraction,
            stratify=targets[:, 0] if layout.output == kernel.LOGISTIC else None,
        )
        if len(held_X) < 2:
            raise NotCoveredError("too few rows to stop early")
        held_layout, held_buffers = (
            _for_batch(layout, len(held_X), is_dense),
            _buffers(layout, len(held_X)),
        )
    batch = min(200 if first.batch_size == "auto" else int(first.batch_size), len(X))
    layouts = _for_batch(layout, batch, is_dense), _for_batch(layout, len(X) % batch, is_dense)
    gradient = aligned(int(layout.starts[-1]))
    flipped = aligned(int(layout.units[:2].prod())).reshape(layout.units[1::-1])
    scratch = kernel.Scratch(_buffers(layout, batch), _buffers(layout, batch), gradient, flipped)
    for epoch in count():
        trainings = [t for t in trainings if not t.converged and epoch < t.model.max_iter]
        if not trainings:
            return
        if first.shuffle:  # each epoch shuffles the order of the one before
            order = random.permutation(len(X))
            X, targets = X.take(order, axis=0), targets.take(order, axis=0)
        steps = epoch * ceil(len(X) / batch)
        for training in trainings:
            loss = kernel.train_epoch(
                layouts, training.state, X, targets, batch, training.adam, steps, not early, scratch
            )
            if early:
                out = kernel.forward(held_layout, training.state[0], held_X, held_buffers)
                training.record(_held_out_score(layout, out, held_targets))
            else:
                training.record(-loss)


def _held_out_score(layout: kernel.Layout, out: np.ndarray, targets: np.ndarray) -> float:
    if layout.output == kernel.LOGISTIC:
        return float(np.count_nonzero((out > 0.5) == targets) / len(out))
    if layout.output == kernel.SOFTMAX:
        return float(np.count_nonzero(out.argmax(axis=1) == targets.argmax(axis=1)) / len(out))
    spread = ((targets - targets.mean()) ** 2).sum()
    if not spread:
        return float(r2_score(targets, out))
    return float(1 - ((targets - out) ** 2).sum() / spread)


def _predict(
    layout: kernel.Layout, network: np.ndarray, X: np.ndarray, classes: np.ndarray | None
) -> Predictions:
    out = kernel.forward(layout, network, X, _buffers(layout, len(X))).copy()
    if classes is None:
        return Predictions({"predict": out[:, 0]})
    return from_probabilities(np.hstack([1 - out, out]) if out.shape[1] == 1 else out, classes)
