"""Working through a plan on some workers, with the manifest kept true."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from vidsum_core.archive.backlog import Backlog, weight
from vidsum_core.archive.faults import explain
from vidsum_core.archive.folders import claim_folder
from vidsum_core.archive.guard import Guard
from vidsum_core.archive.job import Job, Outcome
from vidsum_core.archive.manifest import update_manifest
from vidsum_core.archive.plan import Plan
from vidsum_core.archive.row import Row
from vidsum_core.archive.video_work import failure
from vidsum_core.errors import VidsumError
from vidsum_core.machine import Share

_MOST_THREADS = 16
_TICK_SECONDS = 0.5
_MANIFEST_SECONDS = 15.0


class WorkerLostError(Exception):
    """The worker died. The guard knows whether this video was to blame."""


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many there are now. Raises a `VidsumError` if none is left, and none comes back."""
        ...

    cores_each: int
    cores_a_machine: int

    def submit(self, batch: list[Job], guard: Guard) -> Future[list[Outcome]]: ...


@dataclass
class Account:
    done: int = 0
    reused: int = 0
    failed: list[Row] = field(default_factory=list)
    partial: list[Row] = field(default_factory=list)
    not_tried: int = 0
    video_seconds: float = 0
    summary_seconds: float = 0

    def __str__(self) -> str:
        counts = {"done": self.done, "reused": self.reused, "failed": len(self.failed)}
        counts |= {"not tried": self.not_tried} if self.not_tried else {}
        return ", ".join(f"{count:,} {word}" for word, count in counts.items())


class Run:
    def __init__(self, plan: Plan, stall_seconds: float) -> None:
        self.plan = plan
        self.account = Account(
            reused=plan.reused,
            failed=list(plan.known_failures),
            partial=list(plan.reused_partial),
            not_tried=len(plan.jobs),
        )
        self.on_progress: list[Callable[[float], None]] = []  # told the share of the work that is done
        self.on_outcome: list[Callable[[Outcome], None]] = []
        self._stall_seconds, self._backlog = stall_seconds, Backlog(plan.jobs)
        self._flush_at = time.monotonic() + _MANIFEST_SECONDS
        self._touched: dict[str, Row | None] = dict.fromkeys(plan.unlisted)
        self._total_bytes = self._left_bytes = sum(map(weight, plan.jobs))
        self._share = 0.0

    def check_writable(self) -> None:
        """Before anything is started."""
        setup = self.plan.setup
        for folder, option in ((setup.out, "--out"), (setup.options.store_folder, "--store")):
            try:
                if folder is not None:
                    folder.mkdir(parents=True, exist_ok=True)
                    with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                        probe.write(b"vidsum")
            except OSError as error:
                raise VidsumError(
                    f"cannot write to {folder} ({error.strerror}): choose another {option}"
                ) from None

    def work(self, workers: Workers) -> None:
        """Only as many batches are handed out as there are workers, however many videos wait."""
        running: dict[Future[list[Outcome]], list[Job]] = {}
        with self._guard() as guard:
            try:
                while self._backlog or running:
                    while self._backlog and len(running) < workers.count:
                        if batch := self._next_batch(workers):
                            running[workers.submit(batch, guard)] = batch
                    for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                        for job in running[future]:
                            guard.progress(job).forget()
                        self._collect(future, running.pop(future))
                    under_way = [job for batch in running.values() for job in batch]
                    self._report_progress(guard, under_way)
                    self._flush_now_and_then(under_way)
            finally:
                for future in running:
                    future.cancel()

    def write_manifest(self) -> None:
        """Call it once the workers have stopped, however the run ended."""
        if self._touched and self.plan.setup.out is not None:
            try:
                update_manifest(self.plan.setup.out, self._touched)
            except OSError as error:
                raise explain(error) from None
            self._touched.clear()

    def _flush_now_and_then(self, under_way: list[Job]) -> None:
        """Seldom enough that a large manifest takes no more than 2% of the time."""
        if (started := time.monotonic()) > self._flush_at:
            with suppress(VidsumError):  # the last write will say so, if the fault lasts
                self.write_manifest()
                self._touched = dict.fromkeys(job.folder for job in under_way)
            self._flush_at = time.monotonic() + max(_MANIFEST_SECONDS, 50 * (time.monotonic() - started))

    def _next_batch(self, workers: Workers) -> list[Job]:
        batch = []
        for job in self._backlog.take(workers.count):
            try:
                batch.append(self._ready(job, workers))
            except OSError as error:
                self._settle(job, failure(job, explain(error)))
        return batch

    def _collect(self, future: Future[list[Outcome]], batch: list[Job]) -> None:
        try:
            for job, outcome in zip(batch, future.result(), strict=True):
                self._settle(job, outcome)
        except WorkerLostError:
            for job in batch:
                if not self._backlog.put_back(job):
                    self._settle(job, failure(job, VidsumError("its workers kept dying")))

    def _ready(self, job: Job, workers: Workers) -> Job:
        """A video gets the share of a machine's cores that it has of the work left, so a long one uses them all."""
        fair = round(workers.cores_each * workers.count * weight(job) / self._left_bytes)
        threads = min(max(fair, workers.cores_each), workers.cores_a_machine, _MOST_THREADS)
        folder = job.folder if job.setup.out is None else claim_folder(job.setup.out, job.video, job.folder)
        self._touched[folder] = None
        return replace(job, folder=folder, share=Share(threads))

    def _settle(self, job: Job, outcome: Outcome) -> None:
        account, row = self.account, outcome.row
        self._left_bytes -= weight(job)
        self._touched[job.folder] = row if row.status == "failed" else None
        account.not_tried -= 1
        if row.status == "failed":
            account.failed.append(row)
        elif outcome.reused:
            account.reused += 1
        else:
            account.done += 1
            account.video_seconds += row.duration_seconds or 0
            account.summary_seconds += row.summary_seconds or 0
        account.partial += [row] * (row.status == "partial")
        if outcome.stops_run:
            self._backlog.clear()
        for listener in self.on_outcome:
            listener(outcome)

    def _report_progress(self, guard: Guard, running: list[Job]) -> None:
        under_way = sum(guard.progress(job).share() * weight(job) for job in running)
        # A file that is being rewritten reads as no progress, and so does a video that starts again.
        self._share = max(self._share, 1 - (self._left_bytes - under_way) / self._total_bytes)
        for listener in self.on_progress:
            listener(self._share)

    @contextmanager
    def _guard(self) -> Iterator[Guard]:
        notes = self.plan.setup.options.store_folder / "running" / self.plan.setup.run_id
        notes.mkdir(parents=True)
        try:
            yield Guard(notes, self._stall_seconds)
        finally:
            shutil.rmtree(notes, ignore_errors=True)
