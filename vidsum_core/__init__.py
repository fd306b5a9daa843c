"""Video summarization as plain functions. Names load on first use, so importing this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vidsum_core.errors import VidsumError
    from vidsum_core.pipeline import summarize
    from vidsum_core.shots.kts import kts
    from vidsum_core.summary import Span, Summary

__all__ = ["Span", "Summary", "VidsumError", "kts", "summarize"]

_MODULES = {
    "Span": "summary",
    "Summary": "summary",
    "VidsumError": "errors",
    "kts": "shots.kts",
    "summarize": "pipeline",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
