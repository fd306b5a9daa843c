"""Ctrl-C stops a run, wherever it lands."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vidsum_core.runner.run import Run


@contextmanager
def stopping_on_interrupt(run: "Run") -> Iterator[None]:
    """Pydantic turns an interrupt into an error of its own, which a caller may then swallow."""
    interrupted = threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    def stop_if_interrupted(*_: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt

    run.on_progress.append(stop_if_interrupted)
    earlier = signal.getsignal(signal.SIGINT)
    if earlier is not signal.SIG_IGN:  # a background job is meant to ignore it
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception:
        stop_if_interrupted()
        raise
    finally:
        signal.signal(signal.SIGINT, earlier)
