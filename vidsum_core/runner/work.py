"""Taking one video through the pipeline. Whatever goes wrong is this video's outcome, and no other's."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from pydantic import ValidationError

from vidsum_core.base.heartbeat import locked
from vidsum_core.editing.marks import Marks
from vidsum_core.editing.summary import Summary
from vidsum_core.job import METHOD, Job, Outcome
from vidsum_core.media.sidecars import sidecars_key
from vidsum_core.media.source import Stamp
from vidsum_core.outputs.ledger import SET_ASIDE
from vidsum_core.outputs.record import LOCK_NAME, SUMMARY_NAME, Record, Row, sweep
from vidsum_core.pipeline import RunStage, StageName, analyse, summarize_video
from vidsum_core.runner.faults import explain, explained, failure, with_retries

ResultT = TypeVar("ResultT")


class TimedStages:
    def __init__(self, inner: RunStage | None = None) -> None:
        self._inner = inner
        self.seconds: dict[str, float] = {}  # by the manifest's column

    def __call__(self, name: StageName, work: Callable[[], ResultT], /) -> ResultT:
        started = time.perf_counter()
        result = self._inner(name, lambda: explained(work)) if self._inner else explained(work)
        self.seconds[f"{name}_seconds"] = round(time.perf_counter() - started, 3)
        return result


def work_on(job: Job, stage: RunStage | None = None) -> Outcome:
    try:
        if job.setup.out is None:
            with_retries(lambda: TimedStages(stage)("analyse", lambda: analyse(job)))
            return Outcome(Row(path=job.video.source, folder="", status="ok"))
        if job.is_unidentified:
            content = with_retries(lambda: explained(lambda: _content(job)))
            return Outcome(Row(path=job.video.source, folder="", status="ok", content=content))
        with locked(job.path / LOCK_NAME):  # another run may be at this video
            sweep(job.path)
            before = _set_aside(job)
            outcome = with_retries(lambda: explained(lambda: _summarized(job, TimedStages(stage))))
            return replace(outcome, set_aside=tuple(sorted(_set_aside(job) - before)))
    except Exception as error:
        return failure(job, explain(error))


def _content(job: Job) -> str:
    return job.setup.store.content_of(job.video.file, job.video.file.stamp())


def _set_aside(job: Job) -> set[str]:
    return {path.name for path in job.path.iterdir() if SET_ASIDE.fullmatch(path.name)}


def _summarized(job: Job, stages: TimedStages) -> Outcome:
    record, stamp = job.record(), job.video.file.stamp()
    if record.row and job.is_finished(record, stamp):
        # A worker of this very run may have finished it, and died before it could say so.
        return Outcome(
            record.row, reused=record.run_id != job.setup.run_id, is_outdated=record.method < METHOD
        )
    sidecars = sidecars_key(job.video.file)
    summary = summarize_video(replace(job, earlier=_earlier_summary(job, record, stamp)), stages)
    record = job.record()
    record.stamp, record.settings_key, record.run_id = stamp, job.setup.settings_key, job.setup.run_id
    record.marks_key = Marks(tuple(summary.marks), summary.own_budget).key
    lasting = job.setup.options.model_dump(mode="json", exclude={"marks", "redo"}, exclude_defaults=True)
    record.options = lasting | {"model": summary.model}
    record.row = Row.model_validate(
        summary.model_dump(include=set(Row.model_fields))
        | {"path": summary.source, "folder": job.folder, "error": summary.problem}
        | {"summary_seconds": round(summary.summary_seconds, 6), **stages.seconds}
    )
    record.sidecars_key = sidecars
    record.write(job.path)
    return Outcome(
        record.row,
        is_outdated=record.method < METHOD,
        has_own_budget=summary.own_budget is not None,
        is_over_budget=summary.is_over_budget,
        lost_sound=record.lost_sound and job.setup.options.video,
    )


def _earlier_summary(job: Job, record: Record, stamp: Stamp) -> Summary | None:
    """A video that was only moved or touched keeps the parts that an earlier method chose."""
    setup = job.setup
    is_kept = (
        record.method < METHOD
        and not setup.options.redo
        and setup.has_settings_of(record)
        and setup.has_marks_of(record)
        and record.are_present(job.path, [SUMMARY_NAME])
        and record.content == setup.store.content_of(job.video.file, stamp)
    )
    with suppress(ValidationError):  # the user has spoilt it
        return Summary.read(job.path / SUMMARY_NAME) if is_kept else None
    return None
