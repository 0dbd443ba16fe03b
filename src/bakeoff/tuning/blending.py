"""An ensemble's tuple, from its members' stored predictions. Nothing is fitted again."""

from dataclasses import dataclass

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
from bakeoff.tuning.search import Tuner
from bakeoff.tuning.trial import Trial


@dataclass
class Member:
    result: Result
    blocks: list[Block]
    # Its winner's adjusted validation predictions, for each split.
    validation: list[Predictions]
    # Its predictions for the rows that measure importance, by split.
    probes: dict[str, Predictions]

    def parts(self, split: int, n_splits: int) -> dict[str, list[Predictions]]:
        """What its winner on one split predicted."""
        own = [block for block in self.blocks if block.winner == 0 and block.part != "val"]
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
        if not trial.n_classes or "predict_proba" in member.validation[0].responses
    }
    if not members:
        raise ModelError("no other model finished with probabilities or quantities to blend")
    metrics, searches, held_out, refits = trial.settings.metrics, [], {}, []
    for at, split in enumerate(splits):
        truth = np.concatenate([trial.table.y[split.train[held]] for _, held in split.folds])
        shares = select_weights([m.validation[at] for m in members.values()], truth, metrics[0])
        weights = {name: float(w) for name, w in zip(members, shares, strict=True) if w}
        blended = average(
            [members[name].validation[at] for name in weights], list(weights.values())
        )
        tuned = Tuner(trial).choose(split, [({"weights": weights}, Outcome([blended]))])
        winner = tuned.winners[metrics[0]][0]
        searches.append((tuned.candidates, winner))
        held_out[f"{at}.0"] = blended
        adjustment = trial.adjustment(winner.calibration).fit(blended, truth)
        said = [members[name].parts(at, len(splits)) for name in weights]
        parts = {
            part: [
                adjustment.apply(average(each, list(weights.values())))
                for each in zip(*(own[part] for own in said), strict=True)
            ]
            for part in said[0]
        }
        refits.append([Refit(parts, adjustment.threshold)])
    search = Search(
        candidates=searches[0][0],
        choices=[
            [Choice(params=w.params, calibration=w.calibration)] * len(metrics) for _, w in searches
        ],
        validation_scores=[mean(winner.scores[metrics[0]]) for _, winner in searches],
        seconds=sum(m.result.search_seconds + m.result.refit_seconds for m in members.values()),
    )
    return search, held_out, refits
