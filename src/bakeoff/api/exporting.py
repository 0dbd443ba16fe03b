"""Writes a model to a folder, with its card and what it needs to load."""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path

import cloudpickle

from bakeoff import __version__
from bakeoff.api.exported import MANIFEST, MODEL
from bakeoff.errors import BakeoffError
from bakeoff.files import atomic, digest, sha256, write_json, write_text
from bakeoff.locations import PACKAGE
from bakeoff.report.model_card import model_card
from bakeoff.report.report_data import ReportData
from bakeoff.runner import fingerprints
from bakeoff.runner.final_model import Chosen, choose, current_scores, final_model
from bakeoff.runner.plan import Plan

_LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "sklearn", "pydantic", "cloudpickle")


def export(plan: Plan, study: str, folder: Path, dataset: str | None, name: str | None) -> Chosen:
    if (
        folder.exists()
        and not (folder / MANIFEST).is_file()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise BakeoffError(f"{folder} holds other files. Name a new or empty folder.")
    scores = current_scores(plan, study)
    chosen = choose(scores, dataset, name)
    model, _ = final_model(plan, study, chosen)
    names = model.params["weights"] if plan.study.models[chosen.name].members else [chosen.name]
    used = [plan.study.models[name] for name in names]
    for each in used:  # the user's own classes travel inside the pickle
        for module in fingerprints.users_modules(*fingerprints.estimator_modules(each)):
            if module in sys.modules:
                cloudpickle.register_pickle_by_value(sys.modules[module])
    with atomic(folder / MODEL) as partial:
        partial.write_bytes(cloudpickle.dumps(model))
    versions = fingerprints.all_versions({*_LIBRARIES, *model.libraries()})
    for each in used:
        versions |= fingerprints.model_versions(each)
    pins = [f"{name}=={version}" for name, version in sorted(versions.items())]
    lines = ["--find-links .", f"bakeoff=={_write_wheel(folder)}", *pins]
    write_text(folder / "requirements.txt", "\n".join(lines) + "\n")
    write_text(
        folder / "README.md",
        model_card(ReportData(scores.results), chosen.dataset, chosen.name, model),
    )
    manifest = {"sha256": sha256(folder / MODEL), "versions": versions | {"bakeoff": __version__}}
    write_json(folder / MANIFEST, manifest)
    return chosen


def _write_wheel(folder: Path) -> str:
    """This release's code without its dependencies, under a version that no index has."""
    files = {
        f"bakeoff/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes()
        for path in sorted(PACKAGE.rglob("*.py"))
        if "bundle" not in path.relative_to(PACKAGE).parts
    }
    version = f"{__version__}+model.x{digest([content.hex() for content in files.values()])[:8]}"
    info = f"bakeoff-{version}.dist-info"
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: bakeoff\nVersion: {version}\n".encode()
    )
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: bakeoff\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}"
        for name, content in files.items()
    ]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    for earlier in folder.glob("bakeoff-*+model.*.whl"):
        earlier.unlink()
    with zipfile.ZipFile(
        folder / f"bakeoff-{version}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED
    ) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return version
