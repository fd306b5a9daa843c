"""Working through a plan on some workers, with the manifest kept true."""

import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from vidsum_core.archive.folders import claim_folder, match_folders
from vidsum_core.archive.manifest import update_manifest
from vidsum_core.archive.plan import Plan
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.base.text import counted, some_of
from vidsum_core.job import Job, Outcome
from vidsum_core.outputs.record import Row, note_new_times
from vidsum_core.outputs.stored_marks import add_marks
from vidsum_core.runner.backlog import Backlog, weight
from vidsum_core.runner.faults import explain, failure
from vidsum_core.runner.guard import Guard
from vidsum_core.scoring.choice import nowhere_note
from vidsum_core.settings import STALL_SECONDS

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
class Tally:
    done: int = 0
    from_store: int = 0  # of those done, how many needed no new analysis
    reused: int = 0
    outdated: int = 0  # summaries that an earlier method made, and that were kept
    failed: list[Row] = field(default_factory=list)
    partial: list[Row] = field(default_factory=list)
    lost_sound: list[str] = field(default_factory=list)  # by folder
    own_budget: list[str] = field(default_factory=list)  # by folder
    over_budget: list[str] = field(default_factory=list)  # by folder
    not_tried: int = 0
    without_subject: list[str] = field(default_factory=list)  # by folder
    video_seconds: float = 0
    summary_seconds: float = 0

    def __str__(self) -> str:
        counts = [
            f"{self.done:,} done" + f" ({self.from_store:,} from stored analysis)" * (self.from_store > 0)
        ]
        counts += [f"{self.reused:,} reused"] * (self.reused > 0 or not self.from_store)
        counts += [f"{len(self.failed):,} failed", *[f"{self.not_tried:,} not tried"] * (self.not_tried > 0)]
        return ", ".join(counts)


class Run:
    def __init__(self, plan: Plan, stall_seconds: float = STALL_SECONDS) -> None:
        self.plan, self.out = plan, plan.setup.out
        self.tally = Tally(
            reused=plan.reused,
            outdated=plan.outdated,
            failed=list(plan.known_failures),
            partial=list(plan.reused_partial),
            not_tried=len(plan.jobs),
            without_subject=list(plan.without_subject),
        )
        self.on_progress: list[Callable[[float], None]] = []  # told the share of the work that is done
        self.on_outcome: list[Callable[[Outcome], None]] = []
        self._stall_seconds, self._backlog = stall_seconds, Backlog(plan.jobs)
        self._flush_at = time.monotonic() + _MANIFEST_SECONDS
        self._touched: dict[str, Row | None] = dict(plan.unlisted)
        self._total_bytes = self._left_bytes = sum(map(weight, plan.jobs))
        self._share = 0.0
        self._unidentified = sum(job.is_unidentified for job in plan.jobs)
        self._identified: list[tuple[Job, str]] = []  # with their contents
        self._set_aside: list[str] = []  # files
        self._replaced: list[str] = []  # folders

    def notes(self) -> list[str]:
        """What the user should know, besides the tally."""
        count = self.tally.outdated
        kept = f"{count:,} {'summary is' if count == 1 else 'summaries are'} by an earlier method of vidsum"
        lists = {
            "other footage has taken the name of {}, so the earlier results are now in": (
                "video",
                self._replaced,
            ),
            "the kept ranges exceed the budget in {}, where only they are shown": (
                "video",
                self.tally.over_budget,
            ),
            "{} kept a budget of its own, which `vidsum open` can reset": ("video", self.tally.own_budget),
            "you have changed {}, which vidsum leaves alone": ("file", self.plan.edited),
            "{} edited by you, or not made again by this run, had to make way": ("file", self._set_aside),
            "{} came out silent though the source has sound, which may be in other parts, in another track "
            "(--sound-tracks) or in an unknown codec": ("summary video", self.tally.lost_sound),
        }
        return [
            *[
                f"{text.format(counted(len(names), noun))}: {some_of(names)}"
                for text, (noun, names) in lists.items()
                if names
            ],
            *[f"{kept}: --redo chooses again"] * (count > 0),
            *self._subject_notes(),
            *dict.fromkeys(self.plan.notices),
        ]

    def ending(self) -> tuple[str, str]:
        """The name of its state in Prefect, and a message."""
        tally, setup = self.tally, self.plan.setup
        message = f"{tally}, with {setup.model.label if setup.out else setup.model.space}"
        if tally.not_tried or not tally.done + tally.reused:
            return "Failed", f"{message}: {tally.failed[-1].error}" if tally.failed else message
        return "SomeFailed" if len(tally.failed) > len(self.plan.known_failures) else "Completed", message

    def _subject_notes(self) -> list[str]:
        lacking, options = self.tally.without_subject, self.plan.setup.options
        if len(lacking) == self.tally.done + self.tally.reused > 0:
            return [nowhere_note(options)]
        videos = counted(len(lacking), "video")
        note = f"{options.about!r} was not found in {videos}, summarized as usual: {some_of(lacking)}"
        return [note] * bool(lacking)

    def work(self, start_workers: Callable[[Plan], AbstractContextManager[Workers]]) -> Tally:
        """Workers are started only if there is work. The manifest is written however the run ends."""
        self.check_writable()
        if self.out:
            add_marks(self.out, self.plan.setup.new_marks)
        try:
            for folder in self.plan.copied:
                note_new_times(folder)
            if self.plan.jobs:
                with start_workers(self.plan) as workers:
                    self._hand_out(workers)
        finally:
            with _deaf_to_interrupts():
                self._write_manifest()
        return self.tally

    def check_writable(self) -> None:
        for folder, option in ((self.out, "--out"), (self.plan.setup.options.store_folder, "--store")):
            try:
                if folder is not None:
                    folder.mkdir(parents=True, exist_ok=True)
                    with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
                        probe.write(b"vidsum")
            except OSError as error:
                raise VidsumError(
                    f"cannot write to {folder} ({error.strerror}): choose another {option}"
                ) from None

    def _hand_out(self, workers: Workers) -> None:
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

    def _write_manifest(self) -> None:
        if self._touched and self.plan.setup.out is not None:
            try:
                self._set_aside += update_manifest(self.plan.setup.out, self._touched)
            except OSError as error:
                raise explain(error) from None
            self._touched.clear()

    def _flush_now_and_then(self, under_way: list[Job]) -> None:
        """Seldom enough that a large manifest takes no more than 2% of the time."""
        if (started := time.monotonic()) > self._flush_at:
            with suppress(VidsumError):  # the last write will say so, if the fault lasts
                self._write_manifest()
                self._touched = dict.fromkeys(job.folder for job in under_way)
            self._flush_at = time.monotonic() + max(_MANIFEST_SECONDS, 50 * (time.monotonic() - started))

    def _next_batch(self, workers: Workers) -> list[Job]:
        batch = []
        for job in self._backlog.take(workers.count):
            try:
                batch.append(job if job.is_unidentified else self._ready(job, workers))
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
        """Long videos get more cores. One that is half of the remaining work gets half of them."""
        fair = round(workers.cores_each * workers.count * weight(job) / self._left_bytes)
        threads = min(max(fair, workers.cores_each), workers.cores_a_machine, _MOST_THREADS)
        folder = job.folder if job.setup.out is None else claim_folder(job.setup.out, job.video, job.folder)
        self._touched[folder] = None
        if job.was_analysed is None:
            job = replace(job, was_analysed=not self.plan.needs_analysis(job.video))
        return replace(job, folder=folder, thread_budget=ThreadBudget(threads))

    def _identify(self, job: Job, row: Row) -> None:
        """Folders are matched once every hash is known, since two videos may have swapped names."""
        job, out = replace(job, is_unidentified=False), job.setup.out
        assert out is not None
        if row.content:
            self._identified.append((job, row.content))
        else:
            with suppress(OSError):
                job = replace(job, folder=claim_folder(out, job.video, job.folder))
            self._settle(job, failure(job, VidsumError(row.error)))
        self._unidentified -= 1
        if not self._unidentified:
            matched = match_folders(out, self._identified, self.plan.orphans)
            self._touched |= dict.fromkeys(matched.touched)
            self._replaced += matched.replaced
            self._backlog.add(matched.jobs)
            for unplaced, error in matched.errors:
                self._settle(unplaced, failure(unplaced, explain(error)))

    def _settle(self, job: Job, outcome: Outcome) -> None:
        if job.is_unidentified:
            self._identify(job, outcome.row)
            return
        tally, row = self.tally, outcome.row
        self._left_bytes -= weight(job)
        self._touched[job.folder] = row if row.status == "failed" else None
        self._set_aside += [f"{job.folder}/{name}" for name in outcome.set_aside]
        tally.not_tried -= 1
        tally.outdated += outcome.is_outdated
        tally.own_budget += [row.folder] * outcome.has_own_budget
        tally.over_budget += [row.folder] * outcome.is_over_budget
        tally.lost_sound += [row.folder] * outcome.lost_sound
        if row.status == "failed":
            tally.failed.append(row)
        elif outcome.reused:
            tally.reused += 1
        else:
            tally.done += 1
            tally.from_store += bool(job.was_analysed)
            tally.video_seconds += row.duration_seconds or 0
            tally.summary_seconds += row.summary_seconds or 0
        tally.without_subject += [row.folder] * (row.subject_seconds == 0)
        tally.partial += [row] * (row.status == "partial")
        if outcome.stops_run:
            self._backlog.clear()
        for listener in self.on_outcome:
            listener(outcome)

    def _report_progress(self, guard: Guard, running: list[Job]) -> None:
        under_way = sum(
            guard.progress(job).share() * weight(job) for job in running if not job.is_unidentified
        )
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


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A second Ctrl-C must not spoil the manifest."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield
