"""Signs that a search was too narrow or a fit too short."""

from collections import Counter, defaultdict
from typing import Any

from bakeoff.analysis.tuples import Run
from bakeoff.files import canonical
from bakeoff.study.resolved import ResolvedModel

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


def grid_edges(run: Run, model: ResolvedModel) -> list[tuple[str, Any]]:
    """The hyperparameters for which a run's winner is the smallest or largest of three or more."""
    edges = []
    for name, value in run.result.winners[0].params.items():
        tried = [c.params[name] for c in run.result.candidates if name in c.params]
        numbers = {each for each in tried if type(each) in (int, float)}
        fewest = _FEWEST_DRAWS if name in model.random else 3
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


def frequent_edges(
    runs: list[Run], models: dict[str, ResolvedModel]
) -> dict[tuple[str, str, str], list[str]]:
    """By (model, hyperparameter, side), the data sets where most runs end at that edge."""
    totals = Counter((run.dataset, run.model) for run in runs)
    hits = Counter(
        (run.dataset, run.model, *edge)
        for run in runs
        for edge in grid_edges(run, models[run.model])
    )
    found = defaultdict(list)
    for (dataset, model, name, side), count in hits.items():
        if count > totals[dataset, model] / 2:
            found[model, name, side].append(dataset)
    return dict(found)


def commonest_values(runs: list[Run]) -> dict[str, tuple[list[Any], int]]:
    """Each hyperparameter's most frequent winning values, and how often each of them won."""
    winners = [run.result.winners[0].params for run in runs]
    commonest = {}
    for name in sorted({name for winner in winners for name in winner}):
        values = [winner[name] for winner in winners if name in winner]
        counts = Counter(map(canonical, values))
        most = max(counts.values())
        tied = {canonical(value): value for value in values if counts[canonical(value)] == most}
        commonest[name] = list(tied.values()), most
    return commonest
