"""Signs that a search was too narrow or a fit too short."""

from collections import Counter, defaultdict
from typing import Any

from bakeoff.files import Json, canonical

# Among fewer random draws, the winner is often the most extreme by chance.
_FEWEST_DRAWS = 10
# Values past which there is nothing to try.
_FLOORS = {
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "n_neighbors": 1,
    "max_depth": 1,
    "max_features": 1,
}


def grid_edges(detail: Json, model: Json) -> list[tuple[str, Any]]:
    """The hyperparameters for which a run's winner is the smallest or largest of three or more."""
    edges = []
    for name, value in detail["winners"][0]["params"].items():
        tried = [c["params"][name] for c in detail["candidates"] if name in c["params"]]
        numbers = {each for each in tried if type(each) in (int, float)}
        fewest = _FEWEST_DRAWS if name in model["random"] else 3
        if (
            len(numbers) < fewest
            or type(value) not in (int, float)
            or value in (0, _FLOORS.get(name))
        ):
            continue
        if value == min(numbers):
            edges.append((name, "smallest"))
        elif value == max(numbers) and None not in tried:
            edges.append((name, "largest"))
    return edges


def frequent_edges(details: list[Json], models: Json) -> dict[tuple[str, str, str], list[str]]:
    """By (model, hyperparameter, side), the data sets where most runs end at that edge."""
    runs = Counter((detail["dataset"], detail["model"]) for detail in details)
    hits = Counter(
        (d["dataset"], d["model"], *edge)
        for d in details
        for edge in grid_edges(d, models[d["model"]])
    )
    found = defaultdict(list)
    for (dataset, model, name, side), count in hits.items():
        if count > runs[dataset, model] / 2:
            found[model, name, side].append(dataset)
    return dict(found)


def commonest_values(details: list[Json]) -> dict[str, tuple[Any, int]]:
    """Each hyperparameter's most frequent winning value, and how often it won."""
    winners = [detail["winners"][0]["params"] for detail in details]
    commonest = {}
    for name in sorted({name for winner in winners for name in winner}):
        values = [winner[name] for winner in winners if name in winner]
        text, count = Counter(map(canonical, values)).most_common(1)[0]
        commonest[name] = next(value for value in values if canonical(value) == text), count
    return commonest
