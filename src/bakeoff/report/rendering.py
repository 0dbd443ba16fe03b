"""Renders a study's results as tables, figures, HTML, PDF and Word."""

import base64
import json
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl
import typst
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from bakeoff.analysis.results import Results
from bakeoff.errors import BakeoffError
from bakeoff.files import Json, atomic, write_text
from bakeoff.report.composing import compose
from bakeoff.report.document import Destinations
from bakeoff.report.exporting import export
from bakeoff.report.figures.canvas import style
from bakeoff.report.plain import summary
from bakeoff.report.report_data import ReportData
from bakeoff.report.word import write_word


def render(results: Results, templates: str | None, to: Destinations) -> None:
    data = ReportData(results)
    for folder in (to.tables, to.figures):
        folder.mkdir(parents=True, exist_ok=True)
    with mpl.rc_context(style()):  # type: ignore[arg-type]
        document = compose(data, to)
        for name, figure in document.drawn.items():
            _save(figure, to.figures, name)
    content = document.content()
    write_word(content, to.figures, to.word)
    write_text(to.summary, summary(data))
    for block in content["blocks"]:
        if block["kind"] == "table":
            export(block, to.tables)
    places = [Path(place) for place in (templates, Path(__file__).parent / "templates") if place]
    try:
        _html(content, to, places)
        _pdf(content, to, places)
    except (jinja2.TemplateError, typst.TypstError) as error:
        if len(places) == 1:
            raise
        raise BakeoffError(f"A template in {places[0]} does not render: {error}") from error


def draw_figures(data: ReportData, scratch: Path) -> dict[str, Figure]:
    with mpl.rc_context(style()):  # type: ignore[arg-type]
        return compose(data, Destinations(*[scratch] * 6)).drawn


def _save(figure: Figure, folder: Path, name: str) -> None:
    # Left to `savefig`, laying it out would draw it once more for each format.
    if engine := figure.get_layout_engine():
        FigureCanvasAgg(figure)
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(folder / f"{name}.png", dpi=150, pil_kwargs={"compress_level": 3})
    figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})


def _html(content: Json, to: Destinations, places: list[Path]) -> None:
    def image(name: str) -> str:
        return base64.b64encode((to.figures / f"{name}.png").read_bytes()).decode()

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(places),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html.j2").render(**content, image=image)
    write_text(to.html, page)


def _pdf(content: Json, to: Destinations, places: list[Path]) -> None:
    """The content goes in as JSON, so Typst never reads a user's text as markup."""
    template = next(place / "paper.typ" for place in places if (place / "paper.typ").is_file())
    inputs = {"content": json.dumps(content)}
    source: Any = template.read_bytes()  # the package's annotations tie its type to the root's
    pdf = typst.compile(source, root=to.figures.parent, sys_inputs=inputs)
    with atomic(to.pdf) as partial:
        partial.write_bytes(pdf)
