"""bakeoff.compare"""

import hashlib
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.api.comparison import Comparison
from bakeoff.api.estimators import model_entry, plain
from bakeoff.data.preparing import read_download
from bakeoff.data.raw import distinct_names
from bakeoff.data.summary import Origin
from bakeoff.drafting.dataset import DatasetDraft
from bakeoff.drafting.writing import Wishes, write_study
from bakeoff.errors import BakeoffError
from bakeoff.files import Json, atomic, slug, write_text
from bakeoff.runner.launch import PROGRESS, PROGRESS_PREFIX
from bakeoff.runner.locking import lock_results
from bakeoff.study.loading import validate
from bakeoff.study.schema import Dataset, Study, unknown_key


def compare(
    frame: pd.DataFrame,
    target: str,
    *,
    effort: str = "standard",
    cores: int | None = None,
    progress: bool = True,
    **keys: Any,
) -> Comparison:
    """Compare models on a table, as `bakeoff init` and `bakeoff run` would.

    The table, the study file and the results go to `results/NAME/` under the current folder.
    Calling it again reruns only what changed.

    Parameters
    ----------
    frame : DataFrame
        The table, with the target as one of its columns.
    target : str
        The column to predict.
    effort : {"quick", "standard", "thorough"}
        How hard to search, if `models` is not given.
    cores : int, optional
        By default, all of them.
    progress : bool
        Whether to show how far the run is.
    **keys
        Any key of a study or of a data set, such as `metric`, `seeds`, `group` or `name`. `test`
        may be a DataFrame or a dict of them. A value of `models` may be an estimator object, or a
        dict whose `estimator` is one.

    Returns
    -------
    Comparison
        What `bakeoff.load` gives for the results.

    Example
    -------
    >>> import bakeoff
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.naive_bayes import GaussianNB
    >>> wine = load_wine(as_frame=True).frame
    >>> models = {"lr": {}, "nb": GaussianNB()}
    >>> results = bakeoff.compare(wine, "target", models=models, progress=False)
    >>> sorted(results.runs.model)
    ['lr', 'nb']
    """
    if not isinstance(frame, pd.DataFrame):
        raise BakeoffError("compare takes a pandas DataFrame that has the target as a column.")
    known = (Study.model_fields.keys() | Dataset.model_fields.keys()) - {
        "datasets",
        "source",
        "target",
        "extends",
    }
    if unknown := keys.keys() - known:
        raise BakeoffError(f"compare: {unknown_key(min(unknown), known)}")
    content = _as_parquet(frame)
    default = f"{slug(str(target))}-{hashlib.sha256(content).hexdigest()[:6]}"
    name = slug(str(keys.pop("name", default)))
    folder = Path("results", name)
    with lock_results(str(folder)):
        stated = {"source": _save(content, folder / "input" / "table.parquet"), "target": target}
        stated |= _dataset_keys(keys, folder)
        models = keys.pop("models", None)
        if models is not None:
            named = models if isinstance(models, dict) else _named(models)
            keys["models"] = {
                k: model_entry({} if v is None else v, folder) for k, v in named.items()
            }
        origin = Origin(location="", file_name="table.parquet", sha256="")
        raw = read_download(folder / stated["source"], origin, validate(Dataset, stated, "compare"))
        wishes = Wishes(effort, plain(keys))
        text, said = write_study(name, DatasetDraft(raw, origin, stated, wishes.task), wishes)
        write_text(folder / "study.yaml", text)
    if progress:
        print(*said, sep="\n")
    _run(folder / "study.yaml", cores, progress)
    return Comparison(folder)


def _named(models: Any) -> Json:
    """A list of catalogue names and estimators. A second of one class is `SVC.1`."""
    names = distinct_names([m if isinstance(m, str) else type(m).__name__ for m in models])
    return {n: {} if isinstance(m, str) else m for n, m in zip(names, models, strict=True)}


def _dataset_keys(keys: Json, folder: Path) -> Json:
    own = {k: keys.pop(k) for k in list(keys) if k in Dataset.model_fields and k != "title"}
    if (test := own.get("test")) is not None:
        own["test"] = {
            name: _save(_as_parquet(table), folder / "input" / f"test-{slug(name)}.parquet")
            if isinstance(table, pd.DataFrame)
            else Path(table)
            for name, table in (test if isinstance(test, dict) else {"external": test}).items()
        }
    return dict(plain(own))


def _as_parquet(frame: pd.DataFrame) -> bytes:
    """A named index is a column. Mixed objects become text, which is then read like any file's."""
    table = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise BakeoffError(f"The frame has two columns named {twice!r}. Rename one.")
    for name, column in table.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            table[name] = column.cat.rename_categories(str)
        elif pd.api.types.infer_dtype(column).startswith("mixed"):
            table[name] = column.astype("str")
    table.to_parquet(content := io.BytesIO(), index=False)
    return content.getvalue()


def _save(content: bytes, path: Path) -> str:
    with atomic(path) as partial:
        partial.write_bytes(content)
    return f"input/{path.name}"


def _run(study: Path, cores: int | None, progress: bool) -> None:
    """In a process of its own, since Snakemake runs only once in each."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "bakeoff",
        "run",
        str(study),
        "--cores",
        str(cores or "all"),
    ]
    paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)  # for the user's estimators
    problem = []
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {PROGRESS: "lines", "PYTHONPATH": paths},
    ) as process:
        try:
            for line in process.stderr or []:
                if not line.startswith(PROGRESS_PREFIX):
                    problem.append(line)
                elif progress:
                    print(f"\r{line.removeprefix(PROGRESS_PREFIX).strip():60}", end="", flush=True)
        except KeyboardInterrupt:
            process.kill()
            raise
    message = "".join(problem).strip()
    if process.returncode and "runs failed" not in message:
        raise BakeoffError(message)
    if progress or message:
        print(f"\r{message or f'Report: {study.parent}/report.html':60}")
