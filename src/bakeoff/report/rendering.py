"""Renders a study's results as tables, figures, HTML and PDF."""

import base64
import json
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl
import typst

from bakeoff.analysis.results import Results
from bakeoff.errors import BakeoffError
from bakeoff.files import Json, atomic, write_text
from bakeoff.report.composing import compose
from bakeoff.report.exporting import export
from bakeoff.report.figures.canvas import STYLE
from bakeoff.report.plain import summary
from bakeoff.report.subject import Subject


def render(results: Results) -> None:
    folder, subject = results.folder, Subject(results)
    for name in ("tables", "figures"):
        (folder / name).mkdir(exist_ok=True)
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        content = compose(subject, folder).content()
    write_text(folder / "summary.txt", summary(subject))
    for block in content["blocks"]:
        if block["kind"] == "table":
            export(block, folder / "tables")
    places = [
        Path(p) for p in (results.study["templates"], Path(__file__).parent / "templates") if p
    ]
    try:
        _html(content, folder, places)
        _pdf(content, folder, places)
    except (jinja2.TemplateError, typst.TypstError) as error:
        if len(places) == 1:
            raise
        raise BakeoffError(f"A template in {places[0]} does not render: {error}") from error


def _html(content: Json, folder: Path, places: list[Path]) -> None:
    def image(name: str) -> str:
        return base64.b64encode((folder / "figures" / f"{name}.png").read_bytes()).decode()

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(places),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html.j2").render(**content, image=image)
    write_text(folder / "report.html", page)


def _pdf(content: Json, folder: Path, places: list[Path]) -> None:
    """The content goes in as JSON, so Typst never reads a user's text as markup."""
    template = next(place / "paper.typ" for place in places if (place / "paper.typ").is_file())
    inputs = {"content": json.dumps(content)}
    source: Any = template.read_bytes()  # the package's annotations tie its type to the root's
    pdf = typst.compile(source, root=folder, sys_inputs=inputs)
    with atomic(folder / "paper.pdf") as partial:
        partial.write_bytes(pdf)
