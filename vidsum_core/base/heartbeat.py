"""Signs of life from long work, for whoever watches this process. A worker takes one video at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from filelock import FileLock, Timeout


class Watcher(Protocol):
    def beat(self, analysed: float | None, encoded: float | None) -> None: ...
    def pause(self) -> None: ...
    def close(self) -> None: ...


_watchers: list[Watcher] = []
_step = [0.0, 1.0]  # the shares of the analysis that are done before and after the present step


def beat(analysed: float | None = None, encoded: float | None = None) -> None:
    """Where it is known, with the share of the video that is analysed, or of the summary that is encoded."""
    for watcher in _watchers:
        watcher.beat(analysed and _step[0] + analysed * (_step[1] - _step[0]), encoded)


@contextmanager
def step_of_analysis(low: float, high: float) -> Iterator[None]:
    """The work within counts from 0 to 1, and is this stretch of the video's analysis."""
    _step[:] = low, high
    try:
        yield
    finally:
        _step[:] = 0.0, 1.0


def pause() -> None:
    """What follows, until the next beat, is long and silent but reads no video, so it cannot hang on one."""
    for watcher in _watchers:
        watcher.pause()


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)
        watcher.close()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock that the system frees if this process dies. Waiting for it is not a hang."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            beat()
    try:
        yield
    finally:
        lock.release()
