"""bakeoff.load_model"""

import pickle
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bakeoff import __version__
from bakeoff.errors import BakeoffError
from bakeoff.files import read_json, sha256
from bakeoff.models.final import FinalModel
from bakeoff.study.schema import Reading

MODEL, MANIFEST = "model.pkl", "manifest.json"


def load_model(folder: str | Path, **reading: Any) -> FinalModel:
    """Load what `bakeoff export` wrote. **This runs code from the folder**, as any pickle does.

    A warning names each library whose version differs from the export's.

    Parameters
    ----------
    folder : str or Path
        A folder from someone you trust.
    **reading
        How the new rows are written, where they leave it open: `dayfirst`, `decimal`,
        `first_year`, or `missing` for further spellings of an empty cell.

    Returns
    -------
    FinalModel
        A scikit-learn estimator that takes a raw DataFrame, with its columns in any order.

    Example
    -------
    >>> import bakeoff
    >>> from sklearn.datasets import load_wine
    >>> wine = load_wine(as_frame=True).frame
    >>> bakeoff.compare(wine, "target", models=["lr"], progress=False).export("wine-model")
    >>> bakeoff.load_model("wine-model").predict_proba(wine).shape
    (178, 3)
    """
    model, manifest = Path(folder, MODEL), Path(folder, MANIFEST)
    if not (model.is_file() and manifest.is_file()):
        raise BakeoffError(
            f"{folder} holds no exported model. Write one with: bakeoff export STUDY -o FOLDER"
        )
    exported = read_json(manifest)
    if sha256(model) != exported["sha256"]:
        raise BakeoffError(f"{model} is not the file that was exported. Copy it again.")
    differences = [
        f"{name} is {_installed(name)}, not {version}"
        for name, version in exported["versions"].items()
        if _installed(name) != version
    ]
    advice = (
        f"To match the export, install {Path(folder, 'requirements.txt')} in a new environment."
    )
    if differences:
        warnings.warn(f"{'; '.join(differences)}. {advice}", stacklevel=2)
    try:
        loaded: FinalModel = pickle.loads(model.read_bytes())
    except Exception as error:  # another version of a library can fail in any way
        raise BakeoffError(
            f"The model does not load here ({type(error).__name__}: {error}). {advice}"
        ) from error
    trained = loaded.schema.reading
    try:
        chosen = Reading.model_validate(trained.model_dump() | reading)
    except ValidationError as error:
        first = error.errors()[0]
        where = first["loc"][0] if first["loc"] else "load_model"
        raise BakeoffError(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None
    chosen.missing = list(dict.fromkeys(trained.missing + chosen.missing))
    loaded.schema = loaded.schema.model_copy(update={"reading": chosen})
    return loaded


def _installed(name: str) -> str:
    try:
        return __version__ if name == "bakeoff" else metadata.version(name)
    except metadata.PackageNotFoundError:
        return "missing"
