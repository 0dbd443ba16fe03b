"""Compare models on tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.accelerate.grid_search import FastGridSearchCV
    from bakeoff.analysis.results import load

__version__ = "0.3.0"
__all__ = ["FastGridSearchCV", "load"]

# Imported on first use, so that the command line and job launchers start quickly.
_EXPORTS = {
    "FastGridSearchCV": "bakeoff.accelerate.grid_search",
    "load": "bakeoff.analysis.results",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
