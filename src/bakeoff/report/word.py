"""The write-up as a Word document. Text goes in as text, never as markup or a field."""

import re
from pathlib import Path
from typing import Any

import docx
import numpy as np
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from bakeoff.files import Json, atomic

# In inches.
_WIDTH, _CELL_MARGINS, _LETTER = 6.5, 0.17, 0.064
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def write_word(content: Json, figures: Path, path: Path) -> None:
    document = _blank_document()
    document.core_properties.title = _text(content["title"])[:255]
    document.core_properties.author = _text(", ".join(content["authors"]))[:255]
    document.add_heading(_text(content["title"]), 0)
    for line in filter(None, (", ".join(content["authors"]), content["subtitle"])):
        document.add_paragraph(_text(line))
    document.add_heading("Abstract", 1)
    document.add_paragraph(_text(content["overview"]))
    for finding in content["abstract"]:
        if not (finding["in_overview"] or finding["for_author"]):
            _led_paragraph(document, finding["lead"], finding["text"])
    for block in content["blocks"]:
        if block["kind"] == "heading":
            heading = document.add_heading(_text(block["text"]), block["level"])
            heading.paragraph_format.page_break_before = block["starts_appendix"]
        elif block["kind"] == "paragraph":
            paragraph = document.add_paragraph(_text(block["text"]))
            paragraph.paragraph_format.keep_with_next = block["leads_in"]
        elif block["kind"] == "list":
            for entry in block["entries"]:
                document.add_paragraph(_text(entry), "List Bullet")
        elif block["kind"] == "table":
            _table(document, block)
        else:
            _figure(document, block, figures)
    with atomic(path) as partial:
        document.save(str(partial))


def _blank_document() -> Any:
    document = docx.Document()
    document.core_properties.comments = ""
    section, styles = document.sections[0], document.styles
    section.left_margin = section.right_margin = Inches(1)
    styles["Normal"].font.size, styles["Title"].font.size = Pt(11), Pt(20)
    styles["Normal"].font.name, styles["Caption"].font.bold = "Times New Roman", False
    for name in ("Title", "Heading 1", "Heading 2", "Caption"):
        styles[name].font.color.rgb = RGBColor(0, 0, 0)
    cell = styles.add_style("Table Text", styles["Normal"].type)
    cell.font.size = Pt(8.5)
    cell.paragraph_format.space_after = cell.paragraph_format.space_before = Pt(1)
    cell.paragraph_format.line_spacing = 1
    return document


def _led_paragraph(document: Any, lead: str, text: str, style: str | None = None) -> Any:
    paragraph = document.add_paragraph(style=style)
    paragraph.add_run(f"{lead}. ").bold = True
    paragraph.add_run(_text(text))
    return paragraph


def _table(document: Any, block: Json) -> None:
    caption = _led_paragraph(document, block["label"], block["caption"], "Caption")
    caption.paragraph_format.keep_with_next = True
    rows = [[{"text": name, "bold": True} for name in block["header"]], *block["rows"]]
    table = document.add_table(0, len(block["header"]), "Table Grid")
    table.autofit = False
    for column, inches in zip(table.columns, _column_widths(rows), strict=True):
        column.width = Inches(inches)
    style_id = document.styles["Table Text"].style_id
    for row in rows:
        for cell, entry, is_text in zip(table.add_row().cells, row, block["left"], strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style_id  # by name, each cell would search every style
            paragraph.add_run(_text(entry["text"])).bold = entry["bold"] or None
            paragraph.alignment = None if is_text else WD_ALIGN_PARAGRAPH.RIGHT
    for row in table.rows:
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
    repeats = OxmlElement("w:tblHeader", {qn("w:val"): "true"})
    table.rows[0]._tr.get_or_add_trPr().append(repeats)
    document.add_paragraph()


def _column_widths(rows: list[list[Json]]) -> list[float]:
    """Each column has room for its longest word, and what is left goes where lines would wrap."""
    least, wanted = [], []
    for column in zip(*rows, strict=True):
        header, *cells = (cell["text"] for cell in column)
        word = min(20, max(len(each) for text in (header, *cells) for each in [*text.split(), ""]))
        least.append(_CELL_MARGINS + _LETTER * word)
        wanted.append(_CELL_MARGINS + _LETTER * max(word, min(30, max(map(len, cells)))))
    share = np.clip((_WIDTH - sum(least)) / (sum(wanted) - sum(least) + 1e-9), 0, 1)
    widths = np.array(least) + share * (np.array(wanted) - least)
    return list(widths * _WIDTH / widths.sum())


def _figure(document: Any, block: Json, figures: Path) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    file = str(figures / f"{block['name']}.png")
    paragraph.add_run().add_picture(file, Inches(min(_WIDTH, block["inches"])))
    _led_paragraph(document, block["label"], block["caption"], "Caption")
