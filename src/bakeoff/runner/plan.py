"""Every job of a study: its typed settings, and a fingerprint of all that decides its outputs."""

import os
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from bakeoff.accelerate.families import FOREST, families_of
from bakeoff.files import Json, digest, folder_names, sha256
from bakeoff.locations import PACKAGE, is_remote
from bakeoff.records import Record
from bakeoff.runner import fingerprints
from bakeoff.runner.job import Job
from bakeoff.runner.step import Place, Step
from bakeoff.scoring.catalogue import describe
from bakeoff.study import slices
from bakeoff.study.partition import Partition, headline
from bakeoff.study.resolved import Estimator, ResolvedStudy
from bakeoff.study.schema import Preparation, Source
from bakeoff.study.sharing import shareable

_NOT_TUNED = {"title", "time_limit", "effort", "inputs"}
_SAFE_TO_FORK = ("sklearn", "lightgbm", "xgboost")


@dataclass
class _Fitting:
    """What all of a model's jobs share."""

    settings: slices.FitSettings
    fingerprint: str
    envelope: Json


@dataclass
class Plan:
    study: ResolvedStudy
    # The study's own folders, searched for the user's estimators.
    import_paths: list[str]
    # Anything else that decides results, such as the environment that jobs run in.
    environment: str = ""
    steps: dict[tuple[str, ...], Step] = field(default_factory=dict)

    def __post_init__(self) -> None:
        study = self.study
        self.folder = f"results/{study.name}"
        self.causes = slices.Causes(datasets={}, models={})
        self._bases = folder_names({dataset.base for dataset in study.datasets.values()})
        self._folders = {"dataset": self._dataset_folders(), "model": folder_names(study.models)}
        downloads = {base: self._add_download(base) for base in self._bases}
        fittings = {name: self._fitting(name) for name in study.models}
        for name, dataset in study.datasets.items():
            table = self._add_table(name, downloads[dataset.base])
            for partition, seed in product(study.partitions, study.seeds):
                split = self._add_split(table, partition, seed)
                for model, fitting in fittings.items():
                    self._add_tuple(table, split, model, fitting)
            for model, fitting in fittings.items():
                self._add_final_fit(table, model, fitting)
        self.aggregate = self._add_aggregate()
        self.report = self._add_report()

    def of(self, rule: str) -> list[Step]:
        return [step for step in self.steps.values() if step.rule == rule]

    def step(self, rule: str, place: Place) -> Step:
        return self.steps[rule, *self._wildcards(place).values()]

    def waiting(self) -> list[Step]:
        """What a run would execute. A final model is fitted only when it is asked for."""
        return [s for s in self.steps.values() if s.rule != "finalize" and s.is_waiting]

    def look_again(self) -> None:
        for step in self.steps.values():
            step.forget()

    def _dataset_folders(self) -> dict[str, str]:
        folders = dict(self._bases)
        for base, folder in self._bases.items():
            variants = [self.study.datasets[name].variant for name in self.study.variants_of(base)]
            for variant, own in folder_names(filter(None, variants)).items():
                folders[f"{base}/{variant}"] = f"{folder}/{own}"
        return folders

    def _wildcards(self, place: Place) -> dict[str, str]:
        return {
            role: self._folders[role][value] if role in self._folders else str(value)
            for role, value in vars(place).items()
            if value is not None
        }

    def _add(
        self, rule: str, place: Place, upstream: list[Step], key: Any, settings: Record, **more: Any
    ) -> Step:
        job = Job[Any](
            fingerprint=digest(key, [step.job.fingerprint for step in upstream]),
            dataset=None if place.model else place.dataset,
            upstream=[step.receipt_path for step in upstream],
            settings=settings,
            **more,
        )
        step = Step(rule, place, self._wildcards(place), self.folder, job, upstream)
        self.steps[rule, *step.wildcards.values()] = step
        return step

    def _add_download(self, base: str) -> Step:
        sources = self.study.datasets[self.study.variants_of(base)[0]].source
        stated = [source.model_dump(mode="json") for source in sources]
        by_hand = f"downloads/{self._bases[base]}-{digest(stated)[:6]}.csv"
        if os.path.isfile(by_hand):
            shape = next((source.shape for source in sources if source.shape), None)
            sources = [Source(location=os.path.abspath(by_hand), shape=shape), *sources]
        places = [source.location for source in sources]
        hashes = {
            place: sha256(Path(place))
            for place in places
            if not is_remote(place) and os.access(place, os.R_OK) and os.path.isfile(place)
        }
        # A local file counts by content and format, so moving the study's folder reruns nothing.
        identity = [
            [
                source.model_dump(exclude={"location"}),
                hashes.get(place, place),
                Path(place).suffixes,
            ]
            for place, source in zip(places, sources, strict=True)
        ]
        settings = slices.DownloadSettings(
            sources=sources,
            patience=self.study.download,
            by_hand=by_hand,
            home=self.import_paths[-1],
        )
        key = [identity, fingerprints.DOWNLOAD_LAYOUT]
        return self._add("download", Place(base), [], key, settings, guarded=hashes)

    def _add_table(self, name: str, download: Step) -> Step:
        study, place = self.study, Place(name)
        preparation = study.datasets[name].part(Preparation)
        causes = _digests(
            preparation.model_dump()
            | {
                "source or its content": download.job.fingerprint,
                "task": study.task,
                "reading code": fingerprints.script("prepare"),
                "environment": [self.environment, fingerprints.reading_versions()],
            }
        )
        self.causes.datasets[name] = causes
        settings = slices.PrepareSettings(dataset=preparation, task=study.task)
        table = self._add("prepare", place, [download], causes, settings)
        audit = slices.AuditSettings(
            dataset=preparation,
            metrics=[m for m in study.metrics if m == study.metric or describe(m).two_classes_only],
            has_cutoff=any(model.cutoff for model in study.models.values()),
            examines=not study.datasets[name].is_as_is,
        )
        key = [audit.model_dump(), fingerprints.script("audit")]
        preload = [FOREST] if study.task == "classification" else []
        self._add("audit", place, [table], key, audit, preload=preload)
        return table

    def _splitting(self) -> Json:
        study, code = self.study, fingerprints.script("split")
        return {"folds": study.folds, "validation": study.validation, "splitting code": code}

    def _add_split(self, table: Step, partition: Partition, seed: int) -> Step:
        settings = slices.SplitSettings(
            partition=partition, seed=seed, folds=self.study.folds, validation=self.study.validation
        )
        place = Place(table.place.dataset, partition, seed)
        return self._add(
            "split", place, [table], [str(partition), seed, self._splitting()], settings
        )

    def _fitting(self, name: str) -> _Fitting:
        study, model = self.study, self.study.models[name]
        modules, families = fingerprints.estimator_modules(model), families_of(model.estimator)
        inputs = {path: sha256(Path(path)) for path in model.inputs}
        of_a_fit = model.model_dump(include=set(Estimator.model_fields)) | {
            "scaling": study.scaling,
            "search": study.search,
            "inputs": list(inputs.values()),
            "estimator's code": fingerprints.code(*modules),
            "fitting code": fingerprints.script("tune", *families),
            "library version": [self.environment, fingerprints.model_versions(model)],
        }
        metrics = [fingerprints.metric(metric) for metric in study.selecting_metrics]
        causes = model.model_dump(exclude=_NOT_TUNED) | of_a_fit | {"metric": metrics}
        later = self._splitting() | {"evaluating code": fingerprints.script("evaluate")}
        self.causes.models[name] = _digests(causes | later)
        settings = slices.FitSettings(
            model=model,
            seed=study.seeds[0],
            metrics=study.selecting_metrics,
            scaling=study.scaling,
            search=study.search,
            fit_fingerprint=digest(of_a_fit),
        )
        own_files = {str(path): sha256(path) for path in fingerprints.users_files(*modules)}
        envelope = {
            "import_paths": self.import_paths,
            "guarded": inputs | own_files,
            "preload": [*(m for m in modules if m.partition(".")[0] in _SAFE_TO_FORK), *families],
        }
        return _Fitting(settings, digest(causes), envelope)

    def _add_tuple(self, table: Step, split: Step, model: str, fitting: _Fitting) -> None:
        place = Place(split.place.dataset, split.place.partition, split.place.seed, model)
        settings = fitting.settings.model_copy(update={"seed": place.seed})
        more = fitting.envelope | {"time_limit": settings.model.time_limit}
        tune = self._add("tune", place, [table, split], fitting.fingerprint, settings, **more)
        code = fingerprints.script("evaluate")
        self._add("evaluate", place, [table, split, tune], code, settings, **more)

    def _add_final_fit(self, table: Step, model: str, fitting: _Fitting) -> None:
        study, name = self.study, table.place.dataset
        # Whether a share or a number of rows trains on more is not known before the table is.
        partitions = sorted({headline(study.partitions, n_rows) for n_rows in (1, 10**12)})
        results = [
            self.step("evaluate", Place(name, partition, seed, model))
            for partition, seed in product(partitions, study.seeds)
        ]
        settings = slices.FinalizeSettings(
            **dict(fitting.settings),
            folds=study.folds,
            partitions=[step.place.partition for step in results if step.place.partition],
        )
        place, code = Place(name, model=model), fingerprints.script("finalize")
        self._add("finalize", place, [table, *results], code, settings, **fitting.envelope)

    def _add_aggregate(self) -> Step:
        def inside(step: Step, name: str) -> str:
            return step.outputs[name].removeprefix(f"{self.folder}/")

        results, audits = self.of("evaluate"), self.of("audit")
        models = self.study.models.values()
        settings = slices.AggregateSettings(
            study=shareable(self.study, self.import_paths[-1]),
            tuples=[
                slices.TupleFiles(
                    dataset=str(step.place.dataset),
                    partition=str(step.place.partition),
                    seed=step.job.settings.seed,
                    model=str(step.place.model),
                    predictions=inside(step, "predictions"),
                    result=inside(step, "result"),
                    fingerprint=step.job.fingerprint,
                )
                for step in results
            ],
            audits={str(step.place.dataset): inside(step, "audit") for step in audits},
            versions={k: v for m in models for k, v in fingerprints.model_versions(m).items()},
            causes=self.causes,
            environment=self.environment,
        )
        metrics = [fingerprints.metric(name) for name in self.study.metrics]
        key = [settings.study.model_dump(mode="json"), metrics, fingerprints.script("aggregate")]
        return self._add("aggregate", Place(), audits + results, key, settings)

    def _add_report(self) -> Step:
        folders = filter(None, (self.study.templates, str(PACKAGE / "report" / "templates")))
        templates = [
            sha256(p) for folder in folders for p in sorted(Path(folder).iterdir()) if p.is_file()
        ]
        titles = [describe(name).title for name in self.study.metrics]
        key = [templates, titles, fingerprints.script("report")]
        settings = slices.ReportSettings(templates=self.study.templates)
        return self._add("report", Place(), [self.aggregate], key, settings)


def _digests(causes: Json) -> dict[str, str]:
    return {name: digest(value)[:12] for name, value in causes.items()}
