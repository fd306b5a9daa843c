"""The videos that wait, and how they are handed out."""

from collections import Counter, deque
from collections.abc import Iterable

from vidsum_core.job import Job

# Handing out work costs Prefect as much as a short clip's analysis, so short clips go together.
_BATCH_BYTES = 64 << 20
_MOST_A_BATCH = 16
_BATCHES_A_WORKER = 2  # at least, so that the workers finish together
_MOST_LOSSES = 8


class Backlog:
    def __init__(self, jobs: Iterable[Job]) -> None:
        self._waiting = deque[Job]()
        self._losses = Counter[str]()
        self._is_open = True
        self.add(jobs)

    def add(self, jobs: Iterable[Job]) -> None:
        """Hashing goes first, since other work waits for it. Then long videos, so that none runs alone at the end."""
        if self._is_open:
            waiting = [*self._waiting, *jobs]
            self._waiting = deque(sorted(waiting, key=lambda job: (not job.is_unidentified, -weight(job))))

    def __len__(self) -> int:
        return len(self._waiting)

    def take(self, workers: int) -> list[Job]:
        """The next batch. A video whose worker has died once goes alone."""
        was_lost = self._waiting[0].video.source in self._losses
        most = 1 if was_lost else min(_MOST_A_BATCH, len(self) // (_BATCHES_A_WORKER * workers))
        batch = [self._waiting.popleft()]
        while len(batch) < most and sum(map(weight, batch)) < _BATCH_BYTES:
            batch.append(self._waiting.popleft())
        return batch

    def put_back(self, job: Job) -> bool:
        """After its worker died. False if that has happened too often to try again."""
        self._losses[job.video.source] += 1
        if again := self._losses[job.video.source] < _MOST_LOSSES:
            self._waiting.appendleft(job)
        return again

    def clear(self) -> None:
        self._waiting.clear()
        self._is_open = False


def weight(job: Job) -> int:
    return job.video.stamp.size_bytes + 1
