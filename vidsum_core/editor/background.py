"""Long work that a page starts and then asks about."""

import logging
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from vidsum_core.base.errors import VidsumError

OnProgress = Callable[[float], None]
_STOP_SECONDS = 5


class _Stopped(BaseException):
    """Raised where work tells its progress. No handler of a video's faults may take it for one."""


@dataclass
class Task:
    share: float | None = None  # None until the work has told any
    result: object = None
    error: str | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class Background:
    """One task at a time, since each uses every core."""

    def __init__(self) -> None:
        self.tasks: dict[Hashable, Task] = {}
        self._turn, self._starting, self._is_stopping = threading.Lock(), threading.Lock(), False

    def start(self, key: Hashable, work: Callable[[OnProgress], object]) -> Task:
        """Unless it is under way."""
        with self._starting:
            if key not in self.tasks or self.tasks[key].ended.is_set():
                self.tasks[key] = Task()
                threading.Thread(target=self._run, args=(self.tasks[key], work), daemon=True).start()
            return self.tasks[key]

    def follow(self, key: Hashable, work: Callable[[OnProgress], object], wait_seconds: float) -> Task:
        """Start it or look at it. Once it has been seen to end, the next call starts it anew."""
        task = self.tasks.get(key) or self.start(key, work)
        if task.ended.wait(wait_seconds):
            self.tasks.pop(key, None)
            return task
        return Task(task.share)

    def stop(self) -> None:
        self._is_stopping = True
        self._turn.acquire(timeout=_STOP_SECONDS)

    def _run(self, task: Task, work: Callable[[OnProgress], object]) -> None:
        def on_progress(share: float) -> None:
            if self._is_stopping:
                raise _Stopped
            task.share = share

        with self._turn:
            try:
                task.result = None if self._is_stopping else work(on_progress)
            except (VidsumError, OSError, _Stopped) as error:
                task.error = str(error)
            except Exception as error:
                logging.getLogger(__name__).exception("unexpected error")
                task.error = f"unexpected {error!r}"
            finally:
                task.ended.set()
