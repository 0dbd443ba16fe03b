"""A study's stored results, as data frames."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pandas as pd

from bakeoff.errors import BakeoffError
from bakeoff.files import Json, canonical, read_json
from bakeoff.spreadsheet import read_csv
from bakeoff.study.partition import Partition, headline

FORMAT = 1
KEYS = ("dataset", "partition", "seed", "model")


class Results:
    """`partition` is text in every frame, since it may be "0.8" or "cv5".

    `record` and `study` are plain data, so that the results of any earlier release open.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        if not (folder / "study.json").is_file():
            raise BakeoffError(f"{folder} holds no finished study. Run it with: bakeoff run STUDY")
        self.record: Json = read_json(folder / "study.json")
        if self.record["format"] > FORMAT:
            raise BakeoffError(f"{folder} was written by a later Bakeoff. Upgrade to read it.")
        self.study: Json = self.record["study"]

    def _table(self, name: str) -> pd.DataFrame:
        return read_csv(self.folder / f"{name}.csv", ["dataset", "partition", "model"])

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row per tuple."""
        return self._table("runs")

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per tuple, metric, part and fold."""
        return self._table("scores")

    @cached_property
    def baseline(self) -> pd.DataFrame:
        """The scores of predicting the training rows' class shares or mean."""
        return self._table("baseline")

    @cached_property
    def timings(self) -> pd.DataFrame:
        return self._table("timings")

    @cached_property
    def finished(self) -> list[Json]:
        """The tuples that did not fail, with the paths of their files."""
        failed = {tuple(failure[key] for key in KEYS) for failure in self.record["failures"]}
        return [t for t in self.record["tuples"] if tuple(t[key] for key in KEYS) not in failed]

    def details(self) -> Iterator[Json]:
        """Each finished tuple with its winners, candidates, importances and coefficients."""
        return (entry | read_json(self.path_of(entry, "result")) for entry in self.finished)

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """One row per tuple and candidate, with its validation scores."""
        rows = []
        for detail in self.details():
            for candidate in detail["candidates"]:
                row = {key: detail[key] for key in KEYS} | {
                    "params": canonical(candidate["params"])
                }
                row |= {
                    key: candidate[key] for key in ("calibration", "converged", "error", "engine")
                }
                row["dropped"] = candidate.get("dropped", False)
                for metric, scores in candidate["scores"].items():
                    row[f"val_{metric}"] = pd.Series(scores).mean()
                    row[f"folds_{metric}"] = scores
                rows.append(row)
        return pd.DataFrame(rows)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """One row per tuple, winner and predicted row. For a large study, see `predictions_of`."""
        return self.predictions_of()

    def predictions_of(self, **where: object) -> pd.DataFrame:
        """The predictions of the tuples that match, such as `dataset="beed", seed=42`."""
        frames = [
            pd.read_parquet(self.path_of(entry, "predictions")).assign(
                **{k: entry[k] for k in KEYS}
            )
            for entry in self.finished
            if all(str(entry[key]) == str(value) for key, value in where.items())
        ]
        if not frames:
            return pd.DataFrame(columns=KEYS)
        joined = pd.concat(frames, ignore_index=True)
        return joined[[*KEYS, *joined.columns.drop(list(KEYS))]]

    @cached_property
    def headline(self) -> str:
        """The partition that the report leads with: the one that is honest and trains on most."""
        rows = min(data["rows"] for data in self.record["data"].values())
        return str(headline([Partition.parse(each) for each in self.study["partitions"]], rows))

    def path_of(self, entry: Json, kind: str) -> Path:
        """A tuple's "predictions" or "result" file, unless an unfinished run has replaced it."""
        path = self.folder / entry[kind]
        receipt = path.with_name("evaluate.done")
        is_replaced = (
            "fingerprint" in entry
            and receipt.is_file()
            and (read_json(receipt)["fingerprint"] != entry["fingerprint"])
        )
        if is_replaced or not path.is_file():
            raise BakeoffError(
                f"{path} is missing, or belongs to a later run that has not finished. Finish it "
                "with: bakeoff run STUDY"
            )
        return path
