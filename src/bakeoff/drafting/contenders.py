"""Chooses the models for a table."""

from bakeoff.data.table import Table
from bakeoff.drafting.protocol import has_rare_outcome
from bakeoff.files import Json

_LARGE = 10_000


def choose_models(table: Table) -> dict[str, tuple[Json, str]]:
    """Each model's settings, and a few words on it."""
    shared: Json = {"cutoff": "tuned"} if has_rare_outcome(table) else {}
    lighter = {"grid": {"n_estimators": [100, 200], "min_samples_leaf": [2, 8]}}
    models = {
        "lr" if table.classes else "ridge": (shared, "linear, and easy to explain"),
        "rf": (shared | (lighter if len(table.y) > _LARGE else {}), "random forest"),
        "lgbm": (shared, "gradient-boosted trees"),
    }
    return models | ({"nn": (shared, "neural network")} if len(table.y) >= 1000 else {})
