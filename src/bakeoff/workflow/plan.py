"""Every job of a study, with files named after a fingerprint of all that decides their content.

An edit changes the names of exactly the files that it affects, so Snakemake finds those missing
and the rest in place. No file date or hidden metadata decides whether a number is current.
"""

import os
from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from bakeoff.files import Json, digest, sha256, slug
from bakeoff.locations import PACKAGE, is_remote
from bakeoff.scoring.catalogue import describe
from bakeoff.workflow import fingerprints

_DATASET = "{dataset}"
_SPLIT = _DATASET + "/{partition}/{seed}"
_TUPLE = _SPLIT + "/{model}"
# For each rule, the folder of its files under jobs/, logs/ and benchmarks/, and their endings.
RULES: dict[str, tuple[str, dict[str, str]]] = {
    "download": (_DATASET, {"raw": "raw", "origin": "json"}),
    "prepare": (_DATASET, {"table": "npz"}),
    "audit": (_DATASET, {"audit": "json"}),
    "split": (_SPLIT, {"split": "npz"}),
    "tune": (_TUPLE, {"validation": "npz", "search": "json"}),
    "evaluate": (_TUPLE, {"predictions": "parquet", "result": "json"}),
    "aggregate": ("", {"stamp": "json"}),
    "report": ("", {"stamp": "json"}),
}
_NOT_PREPARED = ("source", "title", "citation")
_NOT_TUNED = ("title", "time_limit", "effort")
_NOT_FITTED = (*_NOT_TUNED, "grid", "random", "budget", "calibration", "cutoff")


@dataclass
class Step:
    rule: str
    names: Json  # the data set, partition, seed and model, as the user wrote them
    wildcards: dict[str, str]
    inputs: dict[str, Any]
    outputs: dict[str, str]
    spec: Json

    @property
    def done(self) -> bool:
        return all(map(os.path.exists, self.outputs.values()))


@dataclass
class Plan:
    study: Json
    # The study's own folders, searched for the user's estimators.
    import_paths: list[str]
    # Anything else that decides results, such as the environment that jobs run in.
    environment: str = ""
    steps: dict[tuple[str, ...], Step] = field(default_factory=dict)
    # By data set and model, the parts of its fingerprint: these explain why something reruns.
    causes: Json = field(default_factory=lambda: {"datasets": {}, "models": {}})

    def __post_init__(self) -> None:
        self.folder = f"results/{self.study['name']}"
        failures = Path(self.folder, "jobs", "failures")
        self._failures = Counter(path.stem for path in failures.glob("[!.]*"))
        models = {name: self._model(name) for name in self.study["models"]}
        for name in self.study["datasets"]:
            table = self._add_dataset(name)
            for partition, seed in product(self.study["partitions"], self.study["seeds"]):
                split = self._add_split(table, partition, seed)
                for model, shared in models.items():
                    self._add_tuple(split, model, shared)
        self._add_summaries()

    def pattern(self, rule: str, area: str, ending: str) -> str:
        parts = (self.folder, area, RULES[rule][0], f"{rule}-{{key}}.{ending}")
        return "/".join(filter(None, parts))

    def outputs(self, rule: str) -> dict[str, str]:
        return {name: self.pattern(rule, "jobs", end) for name, end in RULES[rule][1].items()}

    def of(self, rule: str) -> list[Step]:
        return [step for step in self.steps.values() if step.rule == rule]

    def step(self, rule: str, wildcards: Any) -> Step:
        return self.steps[_identity(rule, dict(wildcards.items()))]

    def _add(self, rule: str, names: Json, key: str, inputs: Json, spec: Json) -> Step:
        wildcards = {role: slug(str(name)) for role, name in names.items()} | {"key": key}
        outputs = {name: path.format(**wildcards) for name, path in self.outputs(rule).items()}
        step = Step(rule, names, wildcards, inputs, outputs, names | spec)
        self.steps[_identity(rule, wildcards)] = step
        return step

    def _add_dataset(self, name: str) -> Step:
        study, names = self.study, {"dataset": name}
        sources = study["datasets"][name]["source"]
        by_hand = f"downloads/{slug(name)}-{digest(sources)[:6]}.csv"
        if os.path.isfile(by_hand):
            shape = next((source["shape"] for source in sources if source["shape"]), None)
            sources = [
                {"location": by_hand, "member": [], "columns": [], "sha256": [], "shape": shape},
                *sources,
            ]
        places = [source["location"] for source in sources]
        hashes = {
            p: sha256(Path(p))
            for p in places
            if not is_remote(p) and os.access(p, os.R_OK) and os.path.isfile(p)
        }
        # A local file counts by content and format, so moving the study's folder reruns nothing.
        identity = [
            s | {"location": [hashes[p], Path(p).suffixes]} if p in hashes else s
            for p, s in zip(places, sources, strict=True)
        ]
        spec = {
            "sources": sources,
            "patience": study["download"],
            "by_hand": by_hand,
            "local_hashes": hashes,
        }
        download = self._add("download", names, digest(identity), {}, spec)

        settings = {k: v for k, v in study["datasets"][name].items() if k not in _NOT_PREPARED}
        causes = settings | {
            "source or its content": download.wildcards["key"],
            "task": study["task"],
            "reading code": fingerprints.code("bakeoff.stages.prepare"),
            "environment": [self.environment, fingerprints.reading_versions()],
        }
        self.causes["datasets"][name] = causes
        spec = {"settings": settings, "task": study["task"]}
        table = self._add("prepare", names, digest(causes), download.outputs, spec)

        cutoff = any(model["cutoff"] for model in study["models"].values())
        spec = {"settings": settings, "metrics": study["metrics"], "cutoff": cutoff}
        key = digest(
            table.wildcards["key"],
            study["metric"],
            [name for name in study["metrics"] if describe(name).two_classes_only],
            cutoff,
            fingerprints.code("bakeoff.stages.audit"),
        )
        self._add("audit", names, key, table.outputs, spec)
        return table

    def _add_split(self, table: Step, partition: float | str, seed: int) -> Step:
        spec = {"partition": partition, "seed": seed, **self._splitting()}
        names = table.names | {"partition": str(partition), "seed": seed}
        return self._add("split", names, digest(table.wildcards["key"], spec), table.outputs, spec)

    def _splitting(self) -> Json:
        settings = {key: self.study[key] for key in ("folds", "validation")}
        return settings | {"splitting code": fingerprints.code("bakeoff.stages.split")}

    def _model(self, name: str) -> Json:
        """What all of a model's tuples are given."""
        study, model = self.study, self.study["models"][name]
        protocol = {"scaling": study["scaling"], "search": study["search"]}
        software = {
            "estimator's code": fingerprints.code(*fingerprints.estimator_modules(model)),
            "fitting code": fingerprints.fitting_code(model),
            "library version": [self.environment, fingerprints.model_versions(model)],
        }
        selected = study["metrics"] if study["select"] == "each_metric" else [study["metric"]]
        causes = _without(model, _NOT_TUNED) | protocol | software | {"metric": selected}
        self.causes["models"][name] = (
            causes
            | self._splitting()
            | {"evaluating code": fingerprints.code("bakeoff.stages.evaluate")}
        )
        return protocol | {
            "model": model,
            "metrics": selected,
            "tuning": digest(causes),
            "fit": digest(_without(model, _NOT_FITTED), protocol, software),
            "estimator_code": software["estimator's code"],
            "import_paths": self.import_paths,
        }

    def _add_tuple(self, split: Step, model: str, shared: Json) -> None:
        names, seed = split.names | {"model": model}, split.names["seed"]
        tuning = digest(split.wildcards["key"], shared["tuning"], model, split.names)
        # A failure leaves a marker, which gives the next run new file names to fill.
        attempt = self._failures[tuning]
        spec = shared | {
            "seed": seed,
            "fit": [shared["fit"], seed],
            "store": f"{self.folder}/candidates",
            "failure_marker": f"{self.folder}/jobs/failures/{tuning}.{attempt}",
            "attempt": attempt,
            "tuning": tuning,
        }
        inputs = split.inputs | split.outputs
        tune = self._add("tune", names, digest(tuning, attempt), inputs, spec)
        key = digest(tune.wildcards["key"], fingerprints.code("bakeoff.stages.evaluate"))
        self._add("evaluate", names, key, inputs | tune.outputs, spec)

    def _add_summaries(self) -> None:
        def inside(path: str) -> str:
            return path.removeprefix(f"{self.folder}/")

        results, audits = self.of("evaluate"), self.of("audit")
        models = self.study["models"].values()
        spec = {
            "study": self.study,
            "tuples": [
                step.names
                | {"tuning": step.spec["tuning"]}
                | {k: inside(v) for k, v in step.outputs.items()}
                for step in results
            ],
            "audits": {step.names["dataset"]: inside(step.outputs["audit"]) for step in audits},
            "versions": {
                k: v for model in models for k, v in fingerprints.model_versions(model).items()
            },
            "causes": self.causes,
        }
        inputs = {"results": [path for step in audits + results for path in step.outputs.values()]}
        key = digest(spec, fingerprints.code("bakeoff.stages.aggregate"))
        self.aggregate = self._add("aggregate", {}, key, inputs, spec)
        folders = filter(None, (self.study["templates"], PACKAGE / "report" / "templates"))
        templates = [
            sha256(p) for folder in folders for p in sorted(Path(folder).iterdir()) if p.is_file()
        ]
        key = digest(key, templates, fingerprints.code("bakeoff.stages.report"))
        self.report = self._add("report", {}, key, inputs | self.aggregate.outputs, {})


def _identity(rule: str, wildcards: dict[str, str]) -> tuple[str, ...]:
    return rule, *(wildcards.get(role, "") for role in ("dataset", "partition", "seed", "model"))


def _without(settings: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in settings.items() if key not in keys}
