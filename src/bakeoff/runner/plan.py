"""Every job of a study: its typed settings, and a fingerprint of all that decides its outputs."""

import os
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from bakeoff.accelerate.families import FOREST, families_of
from bakeoff.files import Json, digest, folder_names, sha256, write_json
from bakeoff.locations import PACKAGE, is_remote
from bakeoff.records import Record
from bakeoff.runner import fingerprints
from bakeoff.runner.job import Job
from bakeoff.runner.step import Place, Step
from bakeoff.scoring.catalogue import describe
from bakeoff.study import slices
from bakeoff.study.partition import EXTERNAL, Partition, headline
from bakeoff.study.resolved import Estimator, ResolvedStudy
from bakeoff.study.schema import Preparation, Source
from bakeoff.study.sharing import shareable

_NOT_TUNED = {"title", "time_limit", "resources", "effort", "inputs"}
_SAFE_TO_FORK = ("sklearn", "lightgbm", "xgboost", "catboost")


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
    # The study's files, and what was laid over them.
    origin: Json = field(default_factory=dict)
    steps: dict[tuple[str, ...], Step] = field(default_factory=dict)

    def __post_init__(self) -> None:
        study = self.study
        self.folder = f"results/{study.name}"
        self.causes = slices.Causes(datasets={}, models={})
        self._bases = folder_names({dataset.base for dataset in study.datasets.values()})
        self._folders = {
            "dataset": self._dataset_folders(),
            "model": folder_names(study.models),
            "test": folder_names({test for d in study.datasets.values() for test in d.test}),
        }
        self.tuples: list[Step] = []
        fittings = {name: self._fitting(name) for name in study.models}
        for name, dataset in study.datasets.items():
            download = self._add_download(dataset.base, self._bases[dataset.base], dataset.source)
            table = self._add_table(name, download)
            externals = [self._add_external(table, test) for test in dataset.test]
            for partition, seed in product(study.partitions, study.seeds):
                data = [table, self._add_split(table, partition, seed)]
                tested = externals if partition == EXTERNAL else []
                for model, fitting in fittings.items():
                    self.tuples.append(self._add_tuple(data, tested, model, fitting))
            for model in fittings:
                self._add_final_fit(table, model, fittings)
        self.aggregate = self._add_aggregate()
        self.report = self._add_report()

    def of(self, rule: str) -> list[Step]:
        return [step for step in self.steps.values() if step.rule == rule]

    def step(self, rule: str, place: Place) -> Step:
        return self.steps[rule, *self._wildcards(place).values()]

    def waiting(self) -> list[Step]:
        """What a run would execute. A final model is fitted only when it is asked for."""
        return [s for s in self.steps.values() if s.rule != "finalize" and s.is_waiting]

    def note_origin(self) -> None:
        """So that the results, opened from Python, can find their study."""
        write_json(Path(self.folder, "settings", "origin.json"), self.origin)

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
        job: Job[Any] = Job(
            fingerprint=digest(key, [step.job.fingerprint for step in upstream]),
            dataset=None
            if place.model
            else ", test table ".join(filter(None, [place.dataset, place.test])),
            upstream=[step.receipt_path for step in upstream],
            settings=settings,
            **more,
        )
        step = Step(rule, place, self._wildcards(place), self.folder, job, upstream)
        self.steps[rule, *step.wildcards.values()] = step
        return step

    def _add_download(self, name: str, folder: str, sources: list[Source]) -> Step:
        """Variants share their data set's."""
        self._folders["dataset"][name] = folder
        if known := self.steps.get(("download", folder)):
            return known
        stated = [source.model_dump(mode="json") for source in sources]
        by_hand = f"downloads/{folder.replace('/', '-')}-{digest(stated)[:6]}.csv"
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
        preload = ["sklearn.datasets"] if places[0].startswith("sklearn:") else []
        return self._add(
            "download", Place(name), [], key, settings, guarded=hashes, preload=preload
        )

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
            has_cutoff=any(m.cutoff not in (None, "balanced") for m in study.models.values()),
            subgroups=study.datasets[name].subgroups,
            examines=not study.datasets[name].is_as_is,
        )
        key = [audit.model_dump(), fingerprints.script("audit")]
        # Most audits never fit their forest, and a lone one has no job to share the kernel with.
        preload = [FOREST] if len(self._bases) > 1 else []
        self._add("audit", place, [table], key, audit, preload=preload)
        return table

    def _add_external(self, table: Step, test: str) -> Step:
        dataset = self.study.datasets[str(table.place.dataset)]
        folder = f"{self._bases[dataset.base]}/test={self._folders['test'][test]}"
        download = self._add_download(
            f"{dataset.base}, test table {test}", folder, dataset.test[test]
        )
        place, code = Place(table.place.dataset, test=test), fingerprints.script("prepare_external")
        upstream = [*table.upstream, download, table]
        return self._add("prepare_external", place, upstream, code, table.job.settings)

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
        if model.average_folds:
            families = ()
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

    def _add_tuple(
        self, data: list[Step], tested: list[Step], model: str, fitting: _Fitting
    ) -> Step:
        """`data` is the table and the split, and `tested` any external tables."""
        place = replace(data[1].place, model=model)
        settings = fitting.settings.model_copy(update={"seed": place.seed})
        more = fitting.envelope | {"time_limit": settings.model.time_limit}
        if members := [replace(place, model=name) for name in settings.model.members]:
            blended = [self.step(rule, each) for each in members for rule in ("tune", "evaluate")]
            key = [fitting.fingerprint, fingerprints.script("blend")]
            return self._add("blend", place, data + tested + blended, key, settings)
        tune = self._add("tune", place, data, fitting.fingerprint, settings, **more)
        code = fingerprints.script("evaluate")
        return self._add("evaluate", place, [*data, *tested, tune], code, settings, **more)

    def _add_final_fit(self, table: Step, model: str, fittings: dict[str, _Fitting]) -> None:
        study, name, fitting = self.study, table.place.dataset, fittings[model]
        # Whether a share or a number of rows trains on more is not known before the table is.
        partitions = sorted({headline(study.partitions, n_rows) for n_rows in (1, 10**12)})
        runs = list(product(partitions, study.seeds))
        if EXTERNAL in study.partitions:
            runs = [(EXTERNAL, study.seeds[0])]
        members = fitting.settings.model.members
        rule = "blend" if members else "evaluate"
        results = [self.step(rule, Place(name, *run, model)) for run in runs]
        settings = slices.FinalizeSettings(
            **dict(fitting.settings),
            folds=study.folds,
            validation=study.validation,
            members={member: fittings[member].settings for member in members},
            partitions=[partition for partition, _ in runs],
        )
        place, code = Place(name, model=model), fingerprints.script("finalize")
        self._add("finalize", place, [table, *results], code, settings, **fitting.envelope)

    def _add_aggregate(self) -> Step:
        def inside(step: Step, name: str) -> str:
            return step.outputs[name].removeprefix(f"{self.folder}/")

        def download_of(step: Step) -> slices.Downloaded:
            return slices.Downloaded(raw=inside(step, "raw"), origin=inside(step, "origin"))

        results, audits, externals = self.tuples, self.of("audit"), self.of("prepare_external")
        files = {}
        for audit in audits:
            name, (table,) = str(audit.place.dataset), audit.upstream
            tests = {
                t: self.step("prepare_external", Place(name, test=t))
                for t in self.study.datasets[name].test
            }
            files[name] = slices.DatasetFiles(
                source=download_of(table.upstream[0]),
                table=inside(table, "table"),
                audit=inside(audit, "audit"),
                externals={test: inside(step, "external") for test, step in tests.items()},
                shifts={test: inside(step, "shift") for test, step in tests.items()},
                downloads={test: download_of(step.upstream[1]) for test, step in tests.items()},
            )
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
            files=files,
            libraries=sorted({name for m in models for name in fingerprints.model_versions(m)}),
            causes=self.causes,
            environment=self.environment,
        )
        metrics = [fingerprints.metric(name) for name in self.study.metrics]
        key = [settings.study.model_dump(mode="json"), metrics, fingerprints.script("aggregate")]
        return self._add("aggregate", Place(), audits + externals + results, key, settings)

    def _add_report(self) -> Step:
        folders = filter(None, (self.study.templates, str(PACKAGE / "report" / "templates")))
        templates = [
            sha256(p) for folder in folders for p in sorted(Path(folder).iterdir()) if p.is_file()
        ]
        titles = [describe(name).title for name in self.study.metrics]
        key = [templates, titles, fingerprints.script("report")]
        settings = slices.ReportSettings(templates=self.study.templates)
        return self._add(
            "report",
            Place(),
            [self.aggregate, *self.of("download"), *self.of("prepare")],
            key,
            settings,
        )


def _digests(causes: Json) -> dict[str, str]:
    return {name: digest(value)[:12] for name, value in causes.items()}
