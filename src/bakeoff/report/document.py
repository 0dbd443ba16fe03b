"""The write-up as plain data. Every string in it is text; only the renderers know any markup."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from matplotlib.figure import Figure

from bakeoff.files import Json, slug
from bakeoff.wording import filled_columns

Row = Sequence[str]
# A paragraph of fewer characters only introduces what follows in its section, and stays with it.
_LEAD_IN = 200


@dataclass
class Destinations:
    html: Path
    pdf: Path
    word: Path
    summary: Path
    tables: Path
    figures: Path


@dataclass
class Document:
    folder: Destinations
    title: str
    authors: list[str]
    subtitle: str
    overview: str
    abstract: list[Json] = field(default_factory=list)
    blocks: list[Json] = field(default_factory=list)
    drawn: dict[str, Figure] = field(default_factory=dict)
    _series: str = ""
    _counts: Counter[str] = field(default_factory=Counter)

    def _next(self, series: str) -> int:
        self._counts[series] += 1
        return self._counts[series]

    def heading(self, text: str, level: int = 1) -> None:
        anchor = f"section-{self._next('heading')}"
        self.blocks.append(
            {
                "kind": "heading",
                "text": text,
                "level": level,
                "anchor": anchor,
                "starts_appendix": False,
            }
        )

    def start_appendix(self) -> None:
        """From here on, tables and figures count from S1."""
        self.heading("Appendix")
        self.blocks[-1]["starts_appendix"], self._series = True, "S"

    def _label(self, kind: str, says: str) -> str:
        """In the main text, each is introduced by a sentence that `says` what it shows."""
        label = f"{kind} {self._series}{self._next(kind + self._series)}"
        if not self._series and self.blocks[-1]["kind"] == "paragraph":
            self.blocks[-1]["text"] += f" {label} {says}."
        elif not self._series:
            self.paragraph(f"{label} {says}.")
        return label

    def paragraph(self, *sentences: str) -> None:
        if text := " ".join(filter(None, sentences)):
            self.blocks.append({"kind": "paragraph", "text": text})

    def prose(self, text: str | None, heading: str | None = None) -> None:
        """The user's own paragraphs."""
        if text and heading:
            self.heading(heading)
        for paragraph in re.split(r"\n\s*\n", text or ""):
            self.paragraph(*paragraph.split())

    def items(self, items: Iterable[str]) -> None:
        if listed := list(items):
            self.blocks.append({"kind": "list", "entries": listed})

    def table(
        self,
        name: str,
        caption: str,
        header: Row,
        rows: Sequence[Row],
        *,
        left: int | Collection[int] = 1,
        bold: Collection[tuple[int, int]] = (),
        says: str = "",
    ) -> None:
        """`left` is how many text columns lead, or which."""
        if not rows:
            return
        label = self._label("Table", says)
        text_columns = range(left) if isinstance(left, int) else left
        shown = filled_columns(rows)
        self.blocks.append(
            {
                "kind": "table",
                "name": slug(name),
                "label": label,
                "caption": caption,
                "header": [header[c] for c in shown],
                "left": [at in text_columns for at in shown],
                "rows": [
                    [{"text": row[c], "bold": (r, c) in bold} for c in shown]
                    for r, row in enumerate(rows)
                ],
            }
        )

    def figures(self, name: str, caption: str, figures: Iterable[Figure], says: str = "") -> None:
        """Any after the first continue it."""
        for at, figure in enumerate(figures):
            if not at:
                label = self._label("Figure", says)
            stem = f"{name}-{at + 1}" if at else name
            self.drawn[stem] = figure
            self.blocks.append(
                {
                    "kind": "figure",
                    "name": stem,
                    "label": label,
                    "caption": "Continued." if at else caption,
                    "inches": figure.get_figwidth(),
                }
            )

    def content(self) -> Json:
        for block, following in pairwise([*self.blocks, {"kind": "heading"}]):
            if block["kind"] == "paragraph":
                block["leads_in"] = len(block["text"]) < _LEAD_IN and following["kind"] != "heading"
        keys = ("title", "authors", "subtitle", "overview", "abstract", "blocks")
        return {key: getattr(self, key) for key in keys}
