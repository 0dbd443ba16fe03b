"""Tunes one model on one split: every candidate's fold scores, and a winner for each metric."""

import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from bakeoff.data.splitting import Split
from bakeoff.errors import ModelError, describe_error
from bakeoff.files import canonical
from bakeoff.models.fitted import Fitted
from bakeoff.scoring import metrics
from bakeoff.scoring.catalogue import describe
from bakeoff.scoring.predictions import Outcome, concatenate
from bakeoff.study.resolved import Params
from bakeoff.study.schema import Calibration
from bakeoff.tuning.adaptive import Scorer, adaptive_outcomes
from bakeoff.tuning.cache import CandidateCache
from bakeoff.tuning.candidates import list_candidates
from bakeoff.tuning.records import ScoredCandidate
from bakeoff.tuning.trial import Trial, join_folds

_BATCH_BYTES = 200_000_000


@dataclass
class Tuned:
    candidates: list[ScoredCandidate]
    # By metric, the best candidate with its unadjusted validation predictions.
    winners: dict[str, tuple[ScoredCandidate, Outcome]]


@dataclass
class Tuner:
    trial: Trial
    # The folder of the candidate cache, if one is kept.
    cache: Path | None = None
    n_fitted: int = 0
    cached_in: list[str] = field(default_factory=list)
    _has_failed: bool = False

    def tune(self, split: Split) -> Tuned:
        model, seed = self.trial.settings.model, self.trial.settings.seed
        cache = self._cache_for(split)
        if cache and self.trial.settings.refit:
            cache.clear()
        if model.adaptive:
            tuned = self.choose(split, adaptive_outcomes(model, seed, self._in_stages(split)))
        else:
            tuned = self.choose(split, self.outcomes(split, list_candidates(model, seed)))
        for winner, outcome in tuned.winners.values():
            if cache and len(outcome.fits) == len(split.folds):
                cache.add_fits(canonical(winner.params), outcome.fits)
        return tuned

    def adjusted(self, split: Split, winner: ScoredCandidate, outcome: Outcome) -> Outcome:
        """Its validation predictions as they are reported, and as an ensemble blends them."""
        truths = [self.trial.table.y[split.train[held]] for _, held in split.folds]
        sizes, raw = [len(truth) for truth in truths], outcome.predictions[0]
        folds = self.trial.adjusted_folds(raw, np.concatenate(truths), sizes, winner.calibration)
        return Outcome([concatenate(folds)])

    def fold_fits(self, split: Split, point: Params) -> list[Fitted]:
        """Those that tuning made, or else the same again."""
        cache, trial = self._cache_for(split), self.trial
        if cache and not trial.settings.refit and (fits := cache.get_fits(canonical(point))):
            return fits
        (outcome,) = trial.cross_fit(
            [point], trial.inputs(split)[0], trial.table.y[split.train], split.folds
        )
        if outcome.error:
            raise ModelError(f"the winner failed: {describe_error(outcome.error)}")
        if cache:
            cache.add_fits(canonical(point), outcome.fits)
        return outcome.fits

    def choose(self, split: Split, outcomes: Iterable[tuple[Params, Outcome | None]]) -> Tuned:
        settings = self.trial.settings
        truths = [self.trial.table.y[split.train[held]] for _, held in split.folds]
        tuned, best = Tuned([], {}), dict.fromkeys(settings.metrics, -np.inf)
        for point, outcome in outcomes:
            if outcome is None:
                tuned.candidates.append(
                    ScoredCandidate(params=point, calibration="none", dropped=True)
                )
                continue
            for calibration in settings.model.calibration:
                candidate = self._scored(point, calibration, outcome, truths)
                tuned.candidates.append(candidate)
                for metric, scores in candidate.scores.items():
                    merit = describe(metric).direction * metrics.mean(scores)
                    if merit > best[metric]:  # a tie goes to the earlier candidate
                        best[metric], tuned.winners[metric] = merit, (candidate, outcome)
        if missing := [metric for metric in settings.metrics if metric not in tuned.winners]:
            errors = (candidate.error for candidate in tuned.candidates if candidate.error)
            cause = next(errors, f"{missing[0]} is undefined")
            raise ModelError(f"every candidate failed. The first: {cause}")
        return tuned

    def _scored(
        self, point: Params, calibration: Calibration, outcome: Outcome, truths: list[np.ndarray]
    ) -> ScoredCandidate:
        scores, cause = {}, None
        try:
            scores = self._fold_scores(outcome, truths, calibration)
        except Exception as error:
            if not self._has_failed:  # one traceback is enough for the log
                traceback.print_exception(error)
            self._has_failed, cause = True, describe_error(error)
        return ScoredCandidate(
            params=point,
            calibration=calibration,
            converged=outcome.converged,
            seconds=outcome.seconds,
            engine=outcome.engine,
            scores=scores,
            error=cause,
        )

    def _fold_scores(
        self, outcome: Outcome, truths: list[np.ndarray], calibration: Calibration
    ) -> dict[str, list[float]]:
        if outcome.error:
            raise outcome.error
        trial, settings = self.trial, self.trial.settings
        raw, sizes = outcome.predictions[0], [len(truth) for truth in truths]
        needs = {metrics.needs(metric, trial.n_classes) for metric in settings.metrics}
        if needs != {"labels"} and raw.responses.keys() == {"predict"}:
            raise ValueError("the metric needs predict_proba or decision_function")
        is_cut = settings.model.cutoff and "labels" in needs
        if calibration != "none" or is_cut or "probabilities" in needs:
            folds = trial.adjusted_folds(raw, np.concatenate(truths), sizes, calibration)
        else:
            ends = np.cumsum(sizes)
            folds = [raw.take(slice(end - n, end)) for n, end in zip(sizes, ends, strict=True)]
        return {
            metric: [metrics.score(metric, *pair) for pair in zip(folds, truths, strict=True)]
            for metric in settings.metrics
        }

    def _in_stages(self, split: Split) -> Scorer:
        """Scores points on the first fold, or on all of them without fitting the first again."""
        trial, cache, metric = self.trial, self._cache_for(split), self.trial.settings.metrics[0]
        X, y = trial.inputs(split)[0], trial.table.y[split.train]
        known = cache.get(None) if cache else {}

        def score(points: list[Params], first_only: bool) -> list[tuple[Outcome, float]]:
            folds = split.folds[:1] if first_only else split.folds
            names = [canonical([point, "first fold"] if first_only else point) for point in points]
            if not known.keys() >= set(names):
                rest = folds if first_only else folds[1:]
                outcomes = trial.cross_fit(points, X, y, rest) if rest else []
                if not first_only:
                    firsts = [known[canonical([point, "first fold"])] for point in points]
                    outcomes = [
                        join_folds([first, *outcomes[at : at + 1]])
                        for at, first in enumerate(firsts)
                    ]
                known.update(fitted := dict(zip(names, outcomes, strict=True)))
                self.n_fitted += len(points) if first_only else 0
                if cache:
                    cache.add(fitted)
            truths = [y[held] for _, held in folds]
            scored = [
                self._scored(p, "none", known[n], truths)
                for p, n in zip(points, names, strict=True)
            ]
            merits = [
                describe(metric).direction * metrics.mean(c.scores.get(metric, [])) for c in scored
            ]
            return [(known[name], merit) for name, merit in zip(names, merits, strict=True)]

        return score

    def outcomes(self, split: Split, points: list[Params]) -> Iterator[tuple[Params, Outcome]]:
        """Every candidate's validation predictions, fitting only those that are not cached."""
        trial, cache = self.trial, self._cache_for(split)
        X, y = trial.inputs(split)[0], trial.table.y[split.train]
        size = max(1, _BATCH_BYTES // (8 * len(y) * (1 + 2 * trial.n_classes)))
        for at in range(0, len(points), size):
            batch = {canonical(point): point for point in points[at : at + size]}
            found = cache.get(batch) if cache else {}
            if new := {name: point for name, point in batch.items() if name not in found}:
                outcomes = trial.cross_fit(list(new.values()), X, y, split.folds)
                fitted = dict(zip(new, outcomes, strict=True))
                if cache:
                    cache.add(fitted)
                found |= fitted
                self.n_fitted += len(new)
            yield from ((point, found[name]) for name, point in batch.items())

    @cached_property
    def _content(self) -> str:
        table, settings = self.trial.table, self.trial.settings
        cells = pd.util.hash_pandas_object(table.X, index=False).to_numpy()
        features = [feature.model_dump_json() for feature in table.features]
        return str(joblib.hash((cells, table.y, features, settings.fit_fingerprint, settings.seed)))

    def _cache_for(self, split: Split) -> CandidateCache | None:
        """Named by content, so that an edit which leaves these rows as they were refits nothing."""
        if self.cache is None:
            return None
        folds = [np.asarray(rows) for fold in split.folds for rows in fold]
        self.cached_in.append(joblib.hash((self._content, split.train, folds))[:16])
        return CandidateCache(self.cache / self.cached_in[-1], self.trial.n_classes)
