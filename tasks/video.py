"""The stages of one video, as Prefect tasks."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from itertools import starmap
from typing import Any, TypeVar

import distributed
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.logging import get_logger

from vidsum_core.archive import stages
from vidsum_core.archive.guard import Guard
from vidsum_core.archive.job import Job, Outcome
from vidsum_core.archive.video_work import work_on
from vidsum_core.machine import Share

ResultT = TypeVar("ResultT")


def _stage(name: str, function: Callable[..., ResultT]) -> Callable[..., ResultT]:
    # The store is the record, so Prefect keeps no results.
    @task(
        name=name,
        description=function.__doc__,
        task_run_name=name + " {video}",
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    def run(video: str, work: Callable[[], ResultT]) -> ResultT:
        return work()

    def call(job: Job, *earlier: Any) -> ResultT:
        # In a closure, since Prefect would search every field of the arguments for futures.
        return run(job.video.name, lambda: function(job, *earlier))

    return call


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "extract-features": stages.extract_features,
    "select-summary": stages.select_summary,
    "render-summary": stages.render_summary,
    "write-report": stages.write_report,
}
_STAGES = stages.Stages(*starmap(_stage, _FUNCTIONS.items()))


def gpu_slot(slots: dict[object, int]) -> int:
    """Of the worker that this runs in. One that joined late has none dealt to it, and picks by its process."""
    return slots.get(distributed.get_worker().name, os.getpid())


class Assignment:
    """A plain class, since Prefect and Dask would both search a dataclass's every field for futures."""

    def __init__(self, batch: list[Job], guard: Guard, gpu_slots: dict[object, int]) -> None:
        self.batch, self.guard, self.gpu_slots = batch, guard, gpu_slots

    def work(self) -> list[Outcome]:
        get_logger("prefect.task_runs").addFilter(_is_news)
        slot = gpu_slot(self.gpu_slots)
        jobs = (replace(job, share=Share(job.share.threads, slot)) for job in self.batch)
        return [self.guard.run(job, lambda job: work_on(job, _STAGES)) for job in jobs]


@task(name="batch", cache_policy=NO_CACHE, persist_result=False)
def process_batch(assignment: Assignment) -> list[Outcome]:
    """One video, or a few short ones in turn, in this worker."""
    return assignment.work()


def _is_news(record: logging.LogRecord) -> bool:
    """That a stage has finished shows in its state. A line for each would bury the run's log."""
    return record.levelno > logging.INFO or getattr(record, "task_name", None) not in _FUNCTIONS
