"""A batch of videos, and each stage of a video, as Prefect tasks."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import distributed
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.logging import get_logger
from prefect.transactions import CommitMode, transaction

from vidsum.tasks.steps import through_task
from vidsum_core.base.text import printable
from vidsum_core.job import Job, Outcome
from vidsum_core.runner.guard import Guard

ResultT = TypeVar("ResultT")
_stage_names: set[str] = set()


def stage_task(name: str, description: str) -> Callable[[str, Callable[[], Any]], Any]:
    """It takes its work as a closure, since Prefect would search every field of the arguments for futures."""

    # The store is the record, so Prefect keeps no results.
    @task(
        name=name,
        description=description,
        task_run_name=name + " {video}",
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    def run(video: str, work: Callable[[], object]) -> object:
        return work()

    def call(video: str, work: Callable[[], ResultT]) -> ResultT:
        return through_task(lambda attempt: run(video, attempt, return_state=True), work)

    _stage_names.add(name)
    return call


def gpu_slot(slots: dict[object, int]) -> int:
    """Of the worker that this runs in. One that joined late has none dealt to it, and picks by its process."""
    return slots.get(distributed.get_worker().name, os.getpid())


class Assignment:
    """A plain class, since Prefect and Dask would both search a dataclass's every field for futures."""

    def __init__(
        self, work_on: Callable[[Job], Outcome], batch: list[Job], guard: Guard, gpu_slots: dict[object, int]
    ) -> None:
        self.work_on, self.batch, self.guard, self.gpu_slots = work_on, batch, guard, gpu_slots

    @property
    def title(self) -> str:
        more = len(self.batch) - 1
        return printable(self.batch[0].video.name) + f" and {more} more" * (more > 0)

    def work(self) -> list[Outcome]:
        get_logger("prefect.task_runs").addFilter(_is_news)
        slot = gpu_slot(self.gpu_slots)
        jobs = (replace(job, thread_budget=replace(job.thread_budget, gpu_slot=slot)) for job in self.batch)
        return [self.guard.run(job, self.work_on) for job in jobs]


@task(name="batch", task_run_name="{assignment.title}", cache_policy=NO_CACHE, persist_result=False)
def process_batch(assignment: Assignment) -> list[Outcome]:
    """One video, or a few short ones in turn, in this worker."""
    # Prefect would answer one failed stage by showing the whole batch as rolled back, though nothing is.
    with transaction(commit_mode=CommitMode.EAGER) as settled:
        settled.commit()
        return assignment.work()


def _is_news(record: logging.LogRecord) -> bool:
    """That a stage has finished shows in its state. A line for each would bury the run's log."""
    return record.levelno > logging.INFO or getattr(record, "task_name", None) not in _stage_names
