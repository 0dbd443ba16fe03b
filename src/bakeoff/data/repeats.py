"""Finds rows that are copies of one another."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

# Fewer copies than this cannot move a score by a point.
_WORTH_NOTICE = 0.01
# Rows are near copies if they are this many times closer than either is to its other neighbours.
_CLOSER, _NEIGHBOURS, _FEWEST_COLUMNS = 10, 12, 3


# The search for near neighbours is quadratic. This many terms take some seconds.
_MOST_DISTANCE_TERMS = 2e10


def _hashed(X: np.ndarray, at: int) -> np.ndarray:
    return np.asarray(pd.util.hash_array(pd.util.hash_array(X[:, at] + 0.0) + np.uint64(at)))


def row_hashes(X: np.ndarray) -> np.ndarray:
    """A sum over the columns, so that one can be taken out again."""
    totals = np.zeros(len(X), np.uint64)
    for at in range(X.shape[1]):
        totals += _hashed(X, at)
    return totals


def _are_enough(n_copies: int, n_rows: int) -> bool:
    return n_copies >= max(3, _WORTH_NOTICE * n_rows)


def copied_rows(X: np.ndarray) -> np.ndarray | None:
    """A code per row that copies share, or None if repeats are rare or arise naturally.

    Where rows coincide by chance, as in a table of few discrete columns, rows that differ in just
    one column are at least as common. Copies stand alone.
    """
    totals = row_hashes(X)
    _, first, codes, counts = np.unique(
        totals, return_index=True, return_inverse=True, return_counts=True
    )
    if not _are_enough(len(X) - len(first), len(X)):
        return None
    near = np.zeros(len(first), bool)
    for at in range(X.shape[1]):
        near |= pd.Series((totals - _hashed(X, at))[first]).duplicated(keep=False).to_numpy()
    return None if near[counts > 1].mean() >= 0.5 else np.asarray(codes)


def near_copies(X: np.ndarray) -> list[np.ndarray]:
    """Codes for rows that differ in one column alone, and for those that differ by a trifle."""
    if X.shape[1] < _FEWEST_COLUMNS:
        return []
    totals = row_hashes(X)
    _, first, inverse = np.unique(totals, return_index=True, return_inverse=True)
    X, totals = X[first], totals[first]
    left = [len(pd.unique(totals - _hashed(X, at))) for at in range(X.shape[1])]
    found = [copied_rows(np.delete(X, np.argmin(left), axis=1)), _jittered(X)]
    return [codes[inverse] for codes in found if codes is not None]


def _jittered(X: np.ndarray) -> np.ndarray | None:
    if len(X) <= 2 * _NEIGHBOURS or len(X) ** 2 * X.shape[1] > _MOST_DISTANCE_TERMS:
        return None
    frame = pd.DataFrame(X)
    scaled = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()
    distances, others = NearestNeighbors(n_neighbors=_NEIGHBOURS).fit(scaled).kneighbors()
    # A copy lies before a jump in distance. Chance neighbours get further away bit by bit.
    jumps = distances[:, 1:] > _CLOSER * distances[:, :-1]
    is_copy = np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1]
    if not _are_enough(int(is_copy.any(axis=1).sum()) // 10, len(X)):
        return None
    links = np.nonzero(is_copy)[0], others[:, :-1][is_copy]
    graph = coo_array((np.ones(len(links[0])), links), shape=(len(X), len(X)))
    return np.asarray(connected_components(graph, directed=False)[1])
