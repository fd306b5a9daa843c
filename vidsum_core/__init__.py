"""Video summarization as plain functions. Names load on first use, so importing this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vidsum_core.analysis.kts import kts
    from vidsum_core.base.errors import VidsumError
    from vidsum_core.editing.film import Reel
    from vidsum_core.editing.summary import Span, Summary
    from vidsum_core.finding.moment import Moment
    from vidsum_core.finding.query import search
    from vidsum_core.runner.one_video import summarize
    from vidsum_core.runner.reel import reel

__all__ = ["Moment", "Reel", "Span", "Summary", "VidsumError", "kts", "reel", "search", "summarize"]

_MODULES = {
    "Reel": "editing.film",
    "Moment": "finding.moment",
    "Span": "editing.summary",
    "Summary": "editing.summary",
    "VidsumError": "base.errors",
    "kts": "analysis.kts",
    "reel": "runner.reel",
    "search": "finding.query",
    "summarize": "runner.one_video",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
