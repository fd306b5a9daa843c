"""Taking one video through its stages. Whatever goes wrong is this video's outcome, and no other's."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from vidsum_core.archive.faults import DiskFullError, explain, explained, is_lasting, with_retries
from vidsum_core.archive.folders import LOCK_NAME
from vidsum_core.archive.job import Job, Outcome
from vidsum_core.archive.record import ERROR_NAME, Record, sweep
from vidsum_core.archive.row import Row
from vidsum_core.atomic import write_atomically
from vidsum_core.errors import VidsumError
from vidsum_core.features.store import known_content
from vidsum_core.heartbeat import locked
from vidsum_core.video.source import Stamp

if TYPE_CHECKING:
    from vidsum_core.archive.stages import Stages

ResultT = TypeVar("ResultT")


def work_on(job: Job, stages: "Stages | None" = None) -> Outcome:
    from vidsum_core.archive.stages import Stages  # planning a run needs none of what this imports

    chosen = stages or Stages()
    try:
        if job.setup.out is None:
            return with_retries(lambda: _extracted(job, chosen))
        with locked(job.path / LOCK_NAME):  # another run may be at this video
            sweep(job.path)
            return with_retries(lambda: _summarized(job, chosen))
    except Exception as error:
        return failure(job, explain(error))


def is_finished(job: Job, record: Record, stamp: Stamp) -> bool:
    return (
        record.settings_key == job.setup.settings_key
        and record.stamp == stamp
        and bool(stamp.version)
        and record.are_whole(job.path, list(record.files))
    )


def failure(job: Job, error: VidsumError) -> Outcome:
    row = Row(
        path=job.video.source,
        folder=job.folder,
        status="failed",
        error=str(error),
        model=job.setup.model.label,
    )
    if job.setup.out is not None:
        with suppress(OSError, VidsumError), locked(job.path / LOCK_NAME):
            _record_failure(job, row, is_lasting(error))
    return Outcome(row, stops_run=isinstance(error, DiskFullError))


def _extracted(job: Job, stages: "Stages") -> Outcome:
    started = time.perf_counter()
    stages.extract(job)
    return Outcome(
        Row(path=job.video.source, folder="", status="ok", analyse_seconds=time.perf_counter() - started)
    )


def _summarized(job: Job, stages: "Stages") -> Outcome:
    times: dict[str, float] = {}

    def timed(name: str, stage: Callable[[], ResultT]) -> ResultT:
        started = time.perf_counter()
        result = stage()
        times[f"{name}_seconds"] = round(time.perf_counter() - started, 3)
        return result

    record, stamp = job.record(), explained(job.video.file.stamp)()
    if record.row and is_finished(job, record, stamp):
        # A worker of this very run may have finished it, and died before it could say so.
        return Outcome(record.row, reused=record.run_id != job.setup.run_id)
    entry = timed("analyse", lambda: stages.extract(job))
    summary = timed("select", lambda: stages.select(job, entry))
    timed("render", lambda: stages.render(job, entry, summary))
    timed("report", lambda: stages.report(job, entry, summary))
    record = job.record()
    record.stamp, record.settings_key, record.run_id = stamp, job.setup.settings_key, job.setup.run_id
    record.row = Row.model_validate(
        {
            "path": summary.source,
            "folder": job.folder,
            "status": summary.status,
            "error": summary.problem,
            "duration_seconds": summary.duration_seconds,
            "summary_seconds": round(summary.summary_seconds, 6),
            "model": summary.model,
            **times,
        }
    )
    record.write(job.path)
    return Outcome(record.row)


def _record_failure(job: Job, row: Row, lasting: bool) -> None:
    record = job.record()
    if record.source != job.video.source:
        return
    sweep(job.path)
    content = known_content(job.setup.options.store_folder, job.video.file, job.video.stamp)
    if content not in (None, record.content):  # what is there shows a file that is no more
        record.remove(job.path, list(record.files))
        record.content = record.render_key = None
    record.stamp, record.row, record.settings_key = job.video.stamp, row, None
    record.failure_key = job.setup.failure_key if lasting else None
    record.reserve(job.path, [ERROR_NAME])
    write_atomically(job.path / ERROR_NAME, f"{row.path}\n{row.error}\n")
