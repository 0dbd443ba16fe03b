"""Where things are. The workflow is inside the installed package, or at the top of a checkout."""

import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
WORKFLOW = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]


def built_in_studies() -> dict[str, Path]:
    others = {path.stem: path for path in sorted((WORKFLOW / "studies").glob("*.yaml"))}
    return {"paper": WORKFLOW / "config.yaml", **others}


def is_remote(location: str) -> bool:
    """A URL, or an id such as uci:697."""
    return bool(re.match(r"[a-zA-Z][a-zA-Z0-9]+:", location))


def portable(location: str, home: Path) -> str:
    """A path from `home`, or only its name if it lies elsewhere. An address loses its secrets."""
    if is_remote(location):
        return re.sub(r"(?<=//)[^/]*@|\?.*", "", location)
    path = Path(location)
    return path.relative_to(home).as_posix() if path.is_relative_to(home) else path.name
