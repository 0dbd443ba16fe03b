"""What the docs show works, and what they list is what the code has."""

import ast
import re
import shlex
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from snakemake.cli import parse_args

from bakeoff.cli.main import parser
from bakeoff.cli.snakemake_run import arguments_for
from bakeoff.runner.opening import make_plan
from bakeoff.study.reference import generated
from tests.helpers import (
    ROOT,
    cli,
    patients,
    run,
    run_stages,
    small_study,
    write_study,
)

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def shown(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text())]


def test_generated_docs_are_current():
    for path, content in generated(ROOT / "docs").items():
        assert path.read_text() == content, "run `make docs`"


def test_the_conda_environment_has_the_same_pins():
    pins = YAML(typ="safe").load(ROOT / "envs/bakeoff.yaml")["dependencies"][-1]["pip"]
    assert pins == (ROOT / "envs/requirements.txt").read_text().splitlines()


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
            headings = re.sub(r"[`/]", "", (page.parent / target).read_text()) if anchor else ""
            assert not anchor or f"#-{anchor}" in headings.lower().replace(" ", "-"), anchor


@pytest.mark.parametrize("block", shown("yaml"), ids=lambda block: block.split()[1])
def test_study_files_are_valid(here, block):
    Path("study.yaml").write_text(block)
    assert make_plan([here / "study.yaml"]).tuples


def test_commands_are_valid(here, monkeypatch):
    monkeypatch.setenv("BAKEOFF_STUDY", "")  # so that what the commands set is undone
    write_study(small_study())
    lines = [
        shlex.split(line, comments=True) for block in shown("sh") for line in block.splitlines()
    ]
    for program, *words in filter(None, lines):
        assert program in ("bakeoff", "make", "source", "pip", "snakemake", "python")
        if program == "python":
            run([sys.executable, ROOT / words[0], *words[1:], "--help"])
        elif program == "make":
            run(["make", "--dry-run", *words], cwd=ROOT)
        elif program == "snakemake":
            assert parse_args(words)[1].cores
        elif program == "bakeoff":
            arguments, options = parser().parse_known_args(words)
            assert not options or arguments.command == "run"
            if arguments.command == "run":
                assert parse_args(arguments_for(arguments.study, options))[1].snakefile


def test_the_tutorial(here):
    page = (ROOT / "docs/tutorial.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    said = "".join(cli(*shlex.split(command)[1:]) for command in commands)
    assert "positive: [malignant]" in said and "Shallow LightGBM" in said
    assert Path("predictions.csv").is_file() and Path("model/README.md").is_file()


def test_python_examples_run(here, capsys):
    run_stages(small_study(patients(), name="patients", seeds=[42]))
    for block in shown("python"):
        exec(block, {})
    assert "bakeoff.accelerate.forest" in capsys.readouterr().out


def test_imports_form_no_cycle_and_only_the_command_line_imports_snakemake():
    graph = {}
    for path in (ROOT / "src").rglob("*.py"):
        name = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
        imports = [
            n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)
        ]
        graph[name] = {
            m for n in imports for m in (n.module, *(f"{n.module}.{a.name}" for a in n.names))
        }
        assert name.startswith("bakeoff.cli") or not any(
            m.startswith("snakemake") for m in graph[name]
        )
    folders = defaultdict(set)
    for name, imported in graph.items():
        folders[name.split(".")[1]] |= {
            m.split(".")[1] for m in imported if m in graph and not m.endswith(".catalogue")
        }
    del folders["__init__"], folders["__main__"]
    TopologicalSorter(graph).prepare()  # raises CycleError
    TopologicalSorter({name: others - {name} for name, others in folders.items()}).prepare()
