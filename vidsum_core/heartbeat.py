"""Signs of life from long work, for whoever watches this process. A worker takes one video at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

Listener = Callable[[float | None], None]
_listeners: list[Listener] = []


def beat(share_analysed: float | None = None) -> None:
    for listener in _listeners:
        listener(share_analysed)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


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
