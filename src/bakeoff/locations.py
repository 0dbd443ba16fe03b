"""Where the workflow's own files are: inside the installed package, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
WORKFLOW = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]


def built_in_studies() -> dict[str, Path]:
    others = {path.stem: path for path in sorted((WORKFLOW / "studies").glob("*.yaml"))}
    return {"paper": WORKFLOW / "config.yaml", **others}
