"""The command plans a run first, so as to start no server for nothing, and hands it to the flow here."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from vidsum_core.archive.run import Run

# Apart from the flow's module, since Dask pickles a flow with its globals.
_planned: ContextVar[Run | None] = ContextVar("planned_run", default=None)


@contextmanager
def handing_over(run: Run) -> Iterator[None]:
    token = _planned.set(run)
    try:
        yield
    finally:
        _planned.reset(token)


def handed_run() -> Run | None:
    return _planned.get()
