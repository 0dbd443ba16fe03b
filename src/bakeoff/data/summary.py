"""What was found in a data set's file and done with it, for the user to read."""

from bakeoff.data.feature import Kind
from bakeoff.locations import is_remote
from bakeoff.records import Record


class Origin(Record):
    """Where a raw file came from."""

    location: str
    # Its ending gives the format.
    file_name: str
    sha256: str
    # The columns that its repository declares to be a "target" or an "identifier".
    roles: dict[str, str] = {}

    @property
    def shown(self) -> str:
        """An id such as uci:697, or else the file's name."""
        return (
            self.location
            if is_remote(self.location) and "/" not in self.location
            else self.file_name
        )


class Summary(Record):
    origin: Origin
    file_shape: tuple[int, int]
    file_columns: list[str]
    # The variable labels of a statistics package.
    descriptions: dict[str, str] = {}
    target: str
    classes: list[str]
    counts: list[int]
    rows: int
    labelled: int
    unlabelled: int
    columns: int
    kinds: dict[str, Kind]
    missing_cells: int
    # Every feature is a number with more than ten values.
    continuous: bool
    group: str | None
    n_groups: int
    time: str | None
    # Of "group", "repeats" and "blocks", those that keep some rows together.
    kept_together: list[str]
    # Why a column that the study does not drop is no feature.
    left_out: dict[str, str]
    notes: list[str]
    # The first rows as they were read, under a header.
    preview: list[list[str]]
