"""Compare models on tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.accelerate.grid_search import FastGridSearchCV
    from bakeoff.api.compare import compare
    from bakeoff.api.comparison import load
    from bakeoff.api.exported import load_model

__version__ = "0.3.0"
__all__ = ["FastGridSearchCV", "compare", "load", "load_model"]

# Imported on first use, so that the command line and job launchers start quickly.
_EXPORTS = {
    "FastGridSearchCV": "bakeoff.accelerate.grid_search",
    "compare": "bakeoff.api.compare",
    "load": "bakeoff.api.comparison",
    "load_model": "bakeoff.api.exported",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
