"""An ensemble's tuple, from its members' stored predictions. Nothing is fitted again."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from bakeoff.data.splitting import Split
from bakeoff.errors import ModelError
from bakeoff.models.ensemble import select_weights
from bakeoff.models.fitted import average
from bakeoff.scoring.metrics import mean
from bakeoff.scoring.predictions import Outcome, Predictions
from bakeoff.scoring.stored import Block
from bakeoff.tuning.records import Choice, Result, Search
from bakeoff.tuning.refit import Refit
from bakeoff.tuning.search import Tuned, Tuner
from bakeoff.tuning.trial import Trial


@dataclass
class Member:
    result: Result
    blocks: list[Block]
    # Its winners' adjusted validation predictions, by "split.metric.adjusted", both as places.
    validation: dict[str, Predictions]
    # Its predictions for the rows that measure importance, by split.
    probes: dict[str, Predictions]

    def parts(self, split: int, n_splits: int, metric: str) -> dict[str, list[Predictions]]:
        """What its winner under a metric predicted on one split."""
        winner = self.result.winner_of[metric]
        own = [block for block in self.blocks if block.winner == winner and block.part != "val"]
        if n_splits > 1:
            own = [b for b in own if split == (b.fold + 1 if b.part == "test" else 0)]
        parts = {b.part: [each.predictions for each in own if each.part == b.part] for b in own}
        return parts | ({"probe": [self.probes[str(split)]]} if str(split) in self.probes else {})


def blend(
    trial: Trial, splits: list[Split], members: dict[str, Member]
) -> tuple[Search, dict[str, Predictions], list[list[Refit]]]:
    """Each split's weights come from its own validation rows, so no test row has a say."""
    members = {
        name: member
        for name, member in members.items()
        if not trial.n_classes or "predict_proba" in member.validation["0.0.adjusted"].responses
    }
    if not members:
        raise ModelError("no other model finished with probabilities or quantities to blend")
    metrics, held_out = trial.settings.metrics, {}
    found: list[list[tuple[Tuned, Refit]]] = [[] for _ in splits]
    for (at, split), (place, metric) in product(enumerate(splits), enumerate(metrics)):
        truth = np.concatenate([trial.table.y[split.train[held]] for _, held in split.folds])
        said = {name: m.validation[f"{at}.{place}.adjusted"] for name, m in members.items()}
        shares = select_weights(list(said.values()), truth, metric)
        weights = {name: float(w) for name, w in zip(members, shares, strict=True) if w}
        blended = held_out[f"{at}.{place}"] = average(
            [said[n] for n in weights], list(weights.values())
        )
        # Under another metric, the same weights blend other winners.
        point = {"weights": weights} | ({"metric": metric} if place else {})
        tuned = Tuner(trial).choose(split, [(point, Outcome([blended]))])
        adjustment = trial.adjustment(tuned.winners[metric][0].calibration).fit(blended, truth)
        own = [members[name].parts(at, len(splits), metric) for name in weights]
        parts = {
            part: [
                adjustment.apply(average(each, list(weights.values())))
                for each in zip(*(member[part] for member in own), strict=True)
            ]
            for part in own[0]
        }
        found[at].append((tuned, Refit(parts, adjustment.threshold)))
    winners = [[t.winners[m][0] for m, (t, _) in zip(metrics, each, strict=True)] for each in found]
    search = Search(
        candidates=[candidate for tuned, _ in found[0] for candidate in tuned.candidates],
        choices=[
            [Choice(params=w.params, calibration=w.calibration) for w in each] for each in winners
        ],
        validation_scores=[mean(each[0].scores[metrics[0]]) for each in winners],
        seconds=sum(m.result.search_seconds + m.result.refit_seconds for m in members.values()),
    )
    return search, held_out, [[refit for _, refit in each] for each in found]
