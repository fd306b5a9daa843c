"""The stages of one video, as Prefect tasks."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import distributed
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import task_run
from prefect.utilities.annotations import opaque

from vidsum_core.archive import stages
from vidsum_core.archive.guard import Guard
from vidsum_core.archive.job import Job, Outcome
from vidsum_core.archive.video_work import work_on
from vidsum_core.errors import VidsumError
from vidsum_core.machine import Share

ResultT = TypeVar("ResultT")


def _stage(function: Callable[..., ResultT]) -> Callable[..., ResultT]:
    # The store is the record, so Prefect keeps no results.
    stage_task = task(name=function.__name__.replace("_", "-"), cache_policy=NO_CACHE, persist_result=False)(
        function
    )
    # Prefect would search every field of the arguments for futures.
    return lambda *arguments: stage_task(*map(opaque, arguments))


_STAGES = stages.Stages(
    _stage(stages.extract_features),
    _stage(stages.select_summary),
    _stage(stages.render_summary),
    _stage(stages.write_report),
)


class _VideoFailedError(VidsumError):
    """Marks the video's task as failed, and carries the outcome past it."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return str(self.outcome.row.error)


def gpu_slot(slots: dict[object, int]) -> int:
    """Of the worker that this runs in. One that joined late has none dealt to it, and picks by its process."""
    return slots.get(distributed.get_worker().name, os.getpid())


class Assignment:
    """A plain class, since Prefect and Dask would both search a dataclass's every field for futures."""

    def __init__(self, batch: list[Job], guard: Guard, gpu_slots: dict[object, int]) -> None:
        self.batch, self.guard, self.gpu_slots = batch, guard, gpu_slots


def _video_name() -> str:
    return str(task_run.parameters["assignment"].batch[task_run.parameters["index"]].video.name)


@task(name="video", task_run_name=_video_name, cache_policy=NO_CACHE, persist_result=False)
def process_video(assignment: Assignment, index: int) -> Outcome:
    """Take one video through its stages."""
    job = assignment.batch[index]
    job = replace(job, share=Share(job.share.threads, gpu_slot(assignment.gpu_slots)))
    outcome = assignment.guard.run(job, lambda job: work_on(job, _STAGES))
    if outcome.row.status == "failed":
        raise _VideoFailedError(outcome)
    return outcome


@task(name="batch", cache_policy=NO_CACHE, persist_result=False)
def process_batch(assignment: Assignment) -> list[Outcome]:
    """One video, or a few short ones in turn, in this worker."""
    outcomes = []
    for index in range(len(assignment.batch)):
        try:
            outcomes.append(process_video(assignment, index))
        except _VideoFailedError as failed:
            outcomes.append(failed.outcome)
    return outcomes
