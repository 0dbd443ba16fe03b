"""Each table as CSV, Markdown and booktabs LaTeX."""

import re
from pathlib import Path
from unicodedata import lookup

import pandas as pd

from bakeoff.files import Json, write_text
from bakeoff.spreadsheet import write_csv

_GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "pi",
    "rho",
    "sigma",
    "tau",
    "upsilon",
    "phi",
    "chi",
    "psi",
    "omega",
]
_CAPITALS = ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"]
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # they would be options of \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "→": r"$\rightarrow$",
        "²": r"$^2$",
        "³": r"$^3$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "≠": r"$\neq$",
        "≈": r"$\approx$",
        "∞": r"$\infty$",
        "\N{MICRO SIGN}": r"$\mu$",
        "\N{MINUS SIGN}": "$-$",
        "\N{EN DASH}": "--",
        "\n": " ",
    }
    | {
        lookup(f"GREEK SMALL LETTER {name.upper().replace('MBD', 'MD')}"): f"$\\{name}$"
        for name in _GREEK
    }
    | {
        lookup(f"GREEK CAPITAL LETTER {name.upper().replace('MBD', 'MD')}"): f"$\\{name}$"
        for name in _CAPITALS
    }
)
_LONG_CELL, _COLUMN_CHARACTERS = 40, 65


def latex(table: Json) -> str:
    def cell(entry: Json) -> str:
        text = entry["text"].translate(_LATEX)
        return rf"\textbf{{{text}}}" if entry["bold"] else str(text)

    long = [
        any(len(entry["text"]) > _LONG_CELL for entry in column)
        for column in zip(*table["rows"], strict=True)
    ]
    paragraph = rf"p{{{0.55 / max(1, sum(long)):.2f}\linewidth}}"
    columns = "".join(
        paragraph if wraps else "l" if left else "r"
        for wraps, left in zip(long, table["left"], strict=True)
    )
    widths = (
        max(map(len, [name, *(c["text"] for c in cells)]))
        for name, *cells in zip(table["header"], *table["rows"], strict=True)
    )
    # The starred form spans both columns of a two-column page.
    kind = "table*" if sum(width + 2 for width in widths) > _COLUMN_CHARACTERS else "table"
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        rf"\begin{{{kind}}}[htbp]",
        r"\centering\small",
        rf"\caption{{{table['caption'].translate(_LATEX)}}}",
        rf"\label{{tab:{table['name']}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        " & ".join(name.translate(_LATEX) for name in table["header"]) + r" \\",
        r"\midrule",
        *(" & ".join(map(cell, row)) + r" \\" for row in table["rows"]),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def as_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&#~$!]", r"\\\g<0>", " ".join(text.split()))


def markdown(table: Json) -> str:
    rows = [
        list(map(as_markdown, table["header"])),
        [":--" if left else "--:" for left in table["left"]],
        *(
            [f"**{as_markdown(c['text'])}**" if c["bold"] else as_markdown(c["text"]) for c in row]
            for row in table["rows"]
        ),
    ]
    return f"{table['label']}. {as_markdown(table['caption'])}\n\n" + "".join(
        f"| {' | '.join(row)} |\n" for row in rows
    )


def export(table: Json, folder: Path) -> None:
    # A spreadsheet reads only the hyphen as a minus sign.
    cells = [[cell["text"].replace("\N{MINUS SIGN}", "-") for cell in row] for row in table["rows"]]
    write_csv(folder / f"{table['name']}.csv", pd.DataFrame(cells, columns=table["header"]))
    write_text(folder / f"{table['name']}.md", markdown(table))
    write_text(folder / f"{table['name']}.tex", latex(table))
