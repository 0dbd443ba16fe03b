"""The typed study model. Its docstrings are the reference in the docs."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    model_validator,
)

from bakeoff.errors import nearest
from bakeoff.study.partition import Partition, PartitionField

MAX_TUPLES = 100_000
# The variant that uses a table as it is, beside the cautious answer under the data set's own name.
AS_IS = "as-is"
Task = Literal["classification", "regression"]
Calibration = Literal["none", "platt", "isotonic"]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _text_keys(value: Any) -> Any:
    """As JSON has them, for a value such as `class_weight: {0: 1, 1: 5}`."""
    if isinstance(value, dict):
        return {str(key): _text_keys(item) for key, item in value.items()}
    return [_text_keys(item) for item in value] if isinstance(value, list) else value


def _threshold(value: Any) -> Any:
    if value != "median":
        try:
            return float(value)
        except TypeError, ValueError:
            raise ValueError(f"write a number or median, not {value!r}") from None
    return value


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is no encoding. Write one such as utf-8 or cp1251") from None
    return name


def _usable_resources(resources: dict[str, int | str]) -> dict[str, int | str]:
    for name, value in resources.items():
        if not name.isidentifier() or name in ("threads", "try_number", "retries_left"):
            raise ValueError(f"{name!r} cannot name a resource. Write one such as gpu or mem_mb")
        if name in ("mem", "mem_mib"):
            raise ValueError("write the memory in megabytes, as mem_mb")
        if name in ("mem_mb", "runtime") and (isinstance(value, str) or value < 1):
            raise ValueError(f"write {name} as a whole number from 1, not {value!r}")
    return resources


def _in_order(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice; remove the repeat")
    return sorted(values)


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(_as_list)]
Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]
Share = Annotated[float, Field(gt=0, lt=1)]
Value = Annotated[JsonValue, BeforeValidator(_text_keys)]
Importable = Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]
Values = Annotated[list[Value], Field(min_length=1), BeforeValidator(_as_list)]
Calibrations = Annotated[list[Calibration], Field(min_length=1), BeforeValidator(_as_list)]


def unknown_key(key: str, valid: Iterable[str]) -> str:
    homes = {
        "a data set": Dataset.model_fields,
        "a model": Model.model_fields,
        "the study's top level": Study.model_fields,
    }
    home = next((name for name, keys in homes.items() if key in keys), None)
    return f"unknown key {key!r}. " + (f"It belongs under {home}." if home else nearest(key, valid))


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        for key in data:
            if key not in cls.model_fields:
                raise ValueError(unknown_key(str(key), cls.model_fields))
        return data

    def part[S: Section](self, kind: type[S]) -> S:
        """These settings cut down to those of a narrower section."""
        return kind.model_construct(**{name: getattr(self, name) for name in kind.model_fields})


class Source(Section):
    location: str
    """A path from the study file, a URL, or an id after `uci:`, `pmlb:`, `openml:`, `sklearn:`."""
    member: Texts = []
    """Files inside a zip, matched by base name and joined in this order."""
    columns: Texts = []
    """Column names for a comma-separated file that has no header."""
    sha256: Texts = []
    """The file must have one of these hashes."""
    shape: tuple[int, int] | None = None
    """The table must have this many rows and columns."""


def _as_sources(value: Any) -> Any:
    return [{"location": item} if isinstance(item, str) else item for item in _as_list(value)]


def _as_named(value: Any) -> Any:
    return value if isinstance(value, dict) and "location" not in value else {"external": value}


Sources = Annotated[list[Source], Field(min_length=1), BeforeValidator(_as_sources)]


class Reading(Section):
    """How a file's cells are read."""

    missing: Texts = []
    """Further spellings of an empty cell."""
    merge_spellings: bool | None = None
    """Whether `Male` and `male` are one value. By default they are if one of them is rare."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the file leaves it ambiguous."""
    dayfirst: bool | None = None
    """Whether 01/02/2024 is 1 February, where the file leaves it ambiguous."""
    first_year: Annotated[int, Field(ge=1000, le=9000)] | None = None
    """The earliest year that two digits can mean, where the file leaves it ambiguous."""
    header: bool | None = None
    """Whether the file has a row of names. If not, they are `column 1`, `column 2` and so on."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """Such as cp1251. Unicode, Windows-1252 and the East Asian code pages are detected."""
    sheet: Text | None = None
    """The sheet of a workbook, where several have the target."""


class Preparation(Reading):
    """All that decides a data set's prepared table."""

    target: Text
    """The column to predict."""
    positive: Texts = []
    """These labels are class 1, against the rest."""
    above: Annotated[float | Literal["median"], BeforeValidator(_threshold)] | None = None
    """Turns a numeric target into two classes: above this value or its `median`, or not."""
    class_names: Annotated[list[Text], Field(min_length=2, max_length=2)] | None = None
    """Names for the two classes that `positive` or `above` makes, the positive one second."""
    unlabelled: Texts = []
    """Labels that mean "not known". Like blank targets, they never train and are scored."""
    columns: Texts = []
    """Use only these columns as features."""
    drop: Texts = []
    """Columns to leave out."""
    keep: Texts = []
    """Columns to use as they are, although they may name subjects or give the target away."""
    categorical: Texts = []
    """Columns whose values are codes, not quantities."""
    group: Text | None = None
    """Rows with the same value in this column never span a split or a fold."""
    time: Text | None = None
    """Test and validate only on rows that are later in this column."""
    blocks: Annotated[int, Field(ge=2)] | None = None
    """Keep this many runs of neighbouring rows together; per class, if rows are sorted by class."""
    repeats: Literal["together", "near", "split"] = "together"
    """Keep copies and a named subject's rows `together`; `near` copies too; or `split` any rows."""
    sample: Annotated[int, Field(ge=10)] | None = None
    """Use a stratified sample of this many rows."""
    sample_seed: Seed = 42
    """The seed of that sample."""

    @model_validator(mode="after")
    def _one_way_each(self) -> Self:
        if self.positive and self.above is not None:
            raise ValueError("give either positive or above, not both")
        if self.class_names and not self.positive and self.above is None:
            raise ValueError("class_names needs positive or above, which says which is which")
        if self.class_names and len(set(self.class_names)) < 2:
            raise ValueError("the two class_names must differ")
        if self.blocks and self.time:
            raise ValueError("give either blocks or time, not both")
        return self


class Dataset(Preparation):
    source: Sources
    """Where the table is, or a list of places tried in order."""
    test: Annotated[dict[Text, Sources], BeforeValidator(_as_named)] = {}
    """A table to validate on under partition `external`, or a mapping that names several."""
    subgroups: Texts = []
    """Also report scores within each value of these columns."""
    variants: dict[Text, dict[str, JsonValue] | None] = {}
    """Named overlays of these settings, compared side by side. `null` restores a default."""
    title: Text | None = None
    """The name shown in the report."""
    citation: Text | None = None
    """Listed in the report's references."""


def _distribution(value: Any) -> Any:
    if isinstance(value, dict):
        kind, bounds = next(iter(value.items()), (None, []))
        numbers = isinstance(bounds, list) and all(type(b) in (int, float) for b in bounds)
        known = len(value) == 1 and kind in ("uniform", "loguniform", "integer")
        if not (known and numbers and len(bounds) == 2 and bounds[0] < bounds[1]):
            raise ValueError(
                "write {uniform: [low, high]}, loguniform or integer likewise, or a list"
            )
        if kind == "loguniform" and bounds[0] <= 0:
            raise ValueError("loguniform needs bounds above 0")
        return value
    return _as_list(value)


class Reaching(Section):
    sensitivity: Share
    """The cut-off is the highest that finds this share of the positive validation rows."""


class PipelineStep(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*$")]
    """Its hyperparameters are tuned as `name__parameter`."""
    estimator: Importable
    """A transformer, or a sampler that has `fit_resample`, as module.Class."""
    params: dict[str, Value] = {}
    """Fixed hyperparameters."""


class Model(Section):
    learner: str | None = None
    """The catalogue entry, if it is not the model's own name."""
    estimator: Importable | None = None
    """Any importable estimator, as module.Class. The study's folder is searched too."""
    params: dict[str, Value] = {}
    """Fixed hyperparameters."""
    grid: Annotated[list[dict[str, Values]], BeforeValidator(_as_list)] | None = None
    """Values to try, or a list of such grids. It replaces the default grid."""
    random: dict[str, Annotated[JsonValue, BeforeValidator(_distribution)]] = {}
    """Distributions to draw from. Each draw is tried with every point of `grid`."""
    budget: Annotated[int, Field(ge=1)] = 20
    """The number of random draws."""
    adaptive: bool = False
    """Let earlier draws guide later ones, and drop a hopeless one after its first fold."""
    steps: list[PipelineStep] = []
    """Steps between the encoding and the estimator, fitted inside each fold."""
    features: Literal["matrix", "native", "frame"] | None = None
    """A `matrix` of numbers; `native` categories and gaps, for boosters; or the typed `frame`."""
    stop_early: Annotated[int, Field(ge=0)] | None = None
    """A booster stops after this many rounds with no gain on the validation fold. 0 is never."""
    average_folds: bool | None = None
    """Report the mean of the winner's fold fits, not a refit. `stop_early` implies it."""
    members: Texts = []
    """For `ensemble`, the models to blend. By default, all the others."""
    scale: bool | None = None
    """Standardise numeric columns. By default, for every model but trees."""
    calibration: Calibrations | None = None
    """Overrides the study's `calibration`."""
    cutoff: Share | Literal["tuned", "balanced", "none"] | Reaching | None = None
    """From which probability class 1 is predicted; or `tuned`, `balanced`, `{sensitivity: S}`."""
    time_limit: Annotated[float, Field(gt=0)] | None = None
    """Seconds that each of this model's jobs may take before it counts as failed."""
    resources: Annotated[dict[str, int | str], AfterValidator(_usable_resources)] = {}
    """Snakemake resources for this model's jobs, such as `gpu`, `mem_mb` or `runtime` (minutes)."""
    inputs: Texts = []
    """Data files that the estimator reads. A change in one refits the model."""
    optional: bool = False
    """Leave the model out, and say so, if its package is not installed."""
    title: Text | None = None
    """The name shown in the report."""


class Download(Section):
    timeout: Annotated[float, Field(gt=0)] = 60
    """Seconds of silence after which a request is given up."""
    tries: Annotated[int, Field(ge=1, le=10)] = 3
    """Attempts per source."""


class Study(Section):
    name: Annotated[str, Field(pattern=r"^\w[\w.-]{0,99}$"), BeforeValidator(_as_text)]
    """Results go to `results/NAME/` under the current folder."""
    extends: str | None = None
    """A built-in study or a file that this one is laid over."""
    format: Literal[1] = 1
    """The version of the study file's format."""
    datasets: Annotated[dict[Text, Dataset], Field(min_length=1)]
    """The tables, by name."""
    models: Annotated[dict[Text, Model], Field(min_length=1)]
    """The models, by name."""
    partitions: Annotated[
        list[PartitionField],
        Field(min_length=1),
        BeforeValidator(_as_list),
        AfterValidator(_in_order),
    ] = [Partition.parse(0.8)]
    """Training shares, numbers of training rows, `cv5` (or another number), `loo`, `all` or
    `external`.
    """
    seeds: Annotated[
        list[Seed], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_in_order)
    ] = [42, 123, 456]
    """Each seeds one split, its folds and every estimator."""
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    """Folds for tuning."""
    validation: Share | None = None
    """Tune on this share of the training rows instead of on folds, and do not refit on it."""
    task: Task | None = None
    """By default it follows from the metric, or from the models."""
    metric: str | None = None
    """Tuned on. By default `accuracy` for classes and `r2` for quantities."""
    metrics: Texts = []
    """Also reported."""
    select: Literal["metric", "each_metric"] = "metric"
    """Whether one winner is reported under all metrics, or each metric picks its own."""
    calibration: Calibrations = ["none"]
    """Ways to calibrate probabilities; the best on validation rows is kept."""
    scaling: Literal["fold", "split"] = "fold"
    """Fit preprocessing inside each fold, or once on the training split as some papers do."""
    search: Literal["fast", "plain"] = "fast"
    """`plain` has the estimator itself fit every candidate."""
    negligible: Annotated[float, Field(ge=0)] | None = None
    """A difference in the metric too small to matter. By default 0.01, or 1% of an error."""
    focus: Text | None = None
    """A model to set against each other one, across the data sets."""
    download: Download = Download()
    """Patience with remote sources."""
    title: Text | None = None
    """The report's title."""
    subtitle: Text | None = None
    """A line under the authors, such as an institution, a course or a date."""
    authors: Texts = []
    """The report's authors."""
    abstract: Text | None = None
    """Your own opening of the abstract. The findings follow it."""
    introduction: Text | None = None
    """A section of your own, before the data. Plain text; a blank line starts a paragraph."""
    discussion: Text | None = None
    """The same, after the results."""
    conclusion: Text | None = None
    """The same, before the references."""
    references: Texts = []
    """Further entries for the list of references."""
    description: Text | None = None
    """A paragraph of your own, at the start of the report."""
    templates: str | None = None
    """A folder whose `report.html.j2`, `report.css` or `paper.typ` replace the built-in ones."""
    published: str | None = None
    """A file of published figures to set beside the results."""

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        tables = sum(len(dataset.variants) or 1 for dataset in self.datasets.values())
        tuples = tables * len(self.partitions) * len(self.seeds) * len(self.models)
        if tuples > MAX_TUPLES:
            raise ValueError(
                f"{tuples:,} tuples is past the limit of {MAX_TUPLES:,}; split the study"
            )
        return self


class Published(Section):
    """Figures to compare with. Nothing that produces a result reads them."""

    citation: str
    study: str | None = None
    digits: int = 4
    shapes: dict[Text, tuple[int, int]] = {}
    columns: list[str] = []
    rows: list[list[JsonValue]] = []
    mean_normalised: dict[Text, float] = {}
    most_common: dict[Text, str] = {}
