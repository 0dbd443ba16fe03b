"""Keeps each candidate's validation predictions, so that an edited grid fits only what is new."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from bakeoff.files import Json, atomic, canonical, digest
from bakeoff.scoring.predictions import Outcome, Predictions


def save_predictions(path: Path, predictions: Mapping[str, Predictions], notes: Json) -> None:
    """Equal arrays are stored once: many candidates of a grid are the same model."""
    arrays: dict[str, np.ndarray] = {}
    index: dict[str, Json] = {}
    for name, each in predictions.items():
        index[name] = {}
        for method, values in each.responses.items():
            compact = values.astype(np.int16) if values.dtype.kind == "i" else values
            content = hashlib.sha1(compact.tobytes() + str(compact.shape).encode()).hexdigest()
            arrays[content], index[name][method] = compact, content
    text = json.dumps({"index": index, "notes": notes}).encode()
    with atomic(path) as partial:
        np.savez(partial, allow_pickle=False, contents=np.frombuffer(text, np.uint8), **arrays)


def load_predictions(
    path: Path, n_classes: int, wanted: set[str] | None = None
) -> tuple[dict[str, Predictions], Json]:
    classes = np.arange(n_classes) if n_classes else None
    with np.load(path) as stored:
        contents = json.loads(stored["contents"].tobytes())
        predictions = {
            name: Predictions({method: stored[key] for method, key in responses.items()}, classes)
            for name, responses in contents["index"].items()
            if wanted is None or name in wanted
        }
    return predictions, contents["notes"]


class Store:
    """The stored candidates of one split. Failures are never stored, so they are tried again."""

    def __init__(self, folder: Path, n_classes: int) -> None:
        self.folder, self.n_classes = folder, n_classes
        self.fitted = 0

    def get(self, points: list[Json]) -> dict[str, Outcome]:
        found: dict[str, Outcome] = {}
        for path in sorted(self.folder.glob("[!.]*.npz")):
            wanted = set(map(canonical, points)) - found.keys()
            predictions, notes = load_predictions(path, self.n_classes, wanted)
            found |= {name: Outcome([each], **notes[name]) for name, each in predictions.items()}
        return found

    def add(self, outcomes: Mapping[str, Outcome]) -> None:
        good = {name: outcome for name, outcome in outcomes.items() if not outcome.error}
        notes = {
            n: {"converged": o.converged, "seconds": o.seconds, "engine": o.engine}
            for n, o in good.items()
        }
        if good:
            predictions = {name: outcome.predictions[0] for name, outcome in good.items()}
            save_predictions(self.folder / f"{digest(list(good))}.npz", predictions, notes)
