"""The kernels against scikit-learn, bit for bit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor

from bakeoff.accelerate import forest, mlp, sparse_product

pytestmark = pytest.mark.filterwarnings("ignore")

COLUMNS = {
    "continuous": lambda r, n: r.normal(size=n),
    "ties": lambda r, n: r.integers(0, 4, n),
    "many ties": lambda r, n: r.integers(0, 90, n),
    "constant": lambda r, n: np.full(n, 3.0),
    "near-equal": lambda r, n: r.integers(0, 9, n) * 6e-8,
    "one float32 step apart": lambda r, n: 1 + r.integers(0, 4, n) * 2.0**-23,
    "equal in float32": lambda r, n: 1000 + r.random(n) * 1e-4,
    "rare value": lambda r, n: r.random(n) < 0.05,
}
GAPS = {
    "gaps": lambda r, n: np.where(r.random(n) < 0.3, np.nan, r.integers(0, 5, n)),
    "continuous gaps": lambda r, n: np.where(r.random(n) < 0.1, np.nan, r.normal(size=n)),
    "constant or gap": lambda r, n: np.where(r.random(n) < 0.5, np.nan, 1.0),
    "empty": lambda r, n: np.full(n, np.nan),
}


@st.composite
def tables(draw, kinds, sizes, narrowest=1):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, n_classes = draw(st.sampled_from(sizes)), draw(st.sampled_from([2, 2, 3, 10]))
    names = draw(st.lists(st.sampled_from(sorted(kinds)), min_size=narrowest, max_size=9))
    X = np.column_stack([kinds[name](random, n + 25) for name in names]).astype(float)
    shares = draw(st.sampled_from([1.0, 0.25])) ** np.arange(n_classes)
    y = random.choice(n_classes, n, p=shares / shares.sum())
    y[:4] = [0, 1, 0, 1]
    return X[:n], y, X[n:]


@given(
    tables(COLUMNS | GAPS, [4, 9, 60, 400]),
    st.fixed_dictionaries(
        {
            "random_state": st.integers(0, 2**32 - 1),
            "max_features": st.sampled_from(["sqrt", "log2", None, 1, 0.6, 50]),
            "min_samples_leaf": st.sampled_from([1, 1, 3, 0.1]),
        }
    ),
    st.sampled_from([{}, {}, {"bootstrap": False}, {"class_weight": "balanced"}]),
)
def test_forests_equal_scikit_learn(table, params, sampling):
    X, y, new = table
    models = [
        RandomForestClassifier(n, max_depth=depth, min_samples_split=split, **params, **sampling)
        for n, depth, split in [
            (4, None, 2),
            (2, None, 2),
            (4, 2, 2),
            (4, 5, 2),
            (3, 5, 6),
            (4, None, 0.2),
        ]
    ]
    for model, outcome in zip(models, forest.run(models, X, y, [new, X], ()), strict=True):
        fitted = clone(model).fit(X, y)
        for ours, query in zip(outcome.predictions, (new, X), strict=True):
            np.testing.assert_array_equal(ours.predict_proba(None), fitted.predict_proba(query))
            np.testing.assert_array_equal(ours.predict(None), fitted.predict(query))


def test_a_forest_with_more_variants_and_ranks_than_one_word_holds():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(5000, 3)), random.integers(0, 2, 5000)
    models = [RandomForestClassifier(1, min_samples_split=s, random_state=0) for s in range(2, 70)]
    outcomes = forest.run(models, X, y, [X[:500]], ())
    for at in (0, 61, 62, 67):
        expected = models[at].fit(X, y).predict_proba(X[:500])
        np.testing.assert_array_equal(outcomes[at].predictions[0].predict_proba(None), expected)


@given(
    tables(COLUMNS, [21, 90, 201, 450], narrowest=2),
    st.fixed_dictionaries(
        {
            "random_state": st.integers(0, 1000),
            "hidden_layer_sizes": st.sampled_from(
                [(2,), 7, (50,), (100, 50), (30, 3, 4), (53, 105)]
            ),
            "activation": st.sampled_from(["relu", "relu", "logistic"]),
            "early_stopping": st.booleans(),
            "batch_size": st.sampled_from(["auto", "auto", 20, 33]),
            "shuffle": st.booleans(),
        }
    ),
    st.sampled_from([MLPClassifier, MLPClassifier, MLPRegressor]),
)
def test_networks_equal_scikit_learn(table, params, kind):
    X, y, new = table
    models = [
        kind(learning_rate_init=rate, alpha=alpha, max_iter=epochs, n_iter_no_change=2, **params)
        for rate, alpha, epochs in [(0.001, 0.0001, 4), (0.03, 0.1, 12)]
    ]
    method = "predict" if kind is MLPRegressor else "predict_proba"
    for model, outcome in zip(models, mlp.run(models, X, y, [new], ()), strict=True):
        expected = getattr(clone(model).fit(X, y), method)(new)
        np.testing.assert_array_equal(outcome.predictions[0].responses[method], expected)


@pytest.mark.parametrize("width", [28, 37, 130])
@pytest.mark.parametrize("zeros", [0, 0.9])
def test_networks_on_wide_tables_equal_scikit_learn(width, zeros):
    random = np.random.default_rng(0)
    X = random.normal(size=(450, width)) * (random.random((450, width)) > zeros)
    model, y = MLPClassifier((50, 30), max_iter=3, random_state=0), X.sum(axis=1) > 0
    (outcome,) = mlp.run([model], X, y, [X], ())
    expected = model.fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(outcome.predictions[0].predict_proba(None), expected)


@given(st.integers(1, 70), st.integers(1, 120), st.integers(28, 170), st.booleans(), st.booleans())
def test_the_sparse_product_is_a_matrix_product(rows, depth, width, flip_a, flip_b):
    random = np.random.default_rng(0)
    A, B = random.normal(size=(rows, depth)).clip(0), random.normal(size=(depth, width))
    out = np.full((rows, width), np.nan)
    sparse_product.multiply(
        A.T.copy() if flip_a else A, flip_a, B.T.copy() if flip_b else B, flip_b, out
    )
    np.testing.assert_allclose(out, A @ B, atol=1e-12)
