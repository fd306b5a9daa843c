"""The flows that work through an archive."""

from typing import Any

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed
from pydantic import Field

from vidsum.flows.cluster import dask_workers
from vidsum.flows.deployable import Deployable, refusing_plainly
from vidsum.flows.parameters import parameters_from
from vidsum.flows.run_view import RunView
from vidsum.tasks.registry import look_up
from vidsum.tasks.video import stage_task
from vidsum_core.archive.plan import plan_archive, plan_extraction
from vidsum_core.base.text import counted, duration
from vidsum_core.editing.film import Reel
from vidsum_core.job import Job, Outcome
from vidsum_core.runner.reel import ReelRun
from vidsum_core.runner.run import Run, Tally
from vidsum_core.runner.work import work_on
from vidsum_core.settings import ArchiveOptions, ExtractOptions, ReelOptions, SourceOptions


class SummarizeParameters(ArchiveOptions, Deployable):
    model: str | None = Field(  # type: ignore[assignment]
        None,
        description=f"{ArchiveOptions.model_fields['model'].description} "
        "By default the champion if there is one, and else salience.",
    )


class ReelParameters(ReelOptions, Deployable):
    model: str | None = SummarizeParameters.model_fields["model"]  # type: ignore[assignment]


class ExtractParameters(ExtractOptions, Deployable):
    pass


# Each video goes through these in one worker, in the order of `vidsum_core.pipeline`.
STAGES = {
    "analyse": stage_task("extract-features", "Source to tracks, unless the store has them."),
    "select": stage_task("select-summary", "Tracks to scores, and scores to an edit within the budget."),
    "render": stage_task("render-summary", "The edit as a video, and its keyframes."),
    "report": stage_task("write-report", "The edit as a page, timelines and summary.json."),
}


@flow(name="summarize-archive", validate_parameters=False)
@refusing_plainly
@parameters_from(SummarizeParameters, first=("source", "out", "budget"))
def summarize_archive(options: SummarizeParameters) -> State[Tally]:
    """Summarize every video under the sources. Only new work is done, and a file that fails does so alone."""
    return _work_through(Run(plan_archive(options, look_up), options.stall_seconds), options)


@flow(name="extract-features", validate_parameters=False)
@refusing_plainly
@parameters_from(ExtractParameters, first=("source",))
def extract_features(options: ExtractParameters) -> State[Tally]:
    """Fill the feature store and nothing else, as on a GPU pool. A later summarize-archive then analyses nothing."""
    return _work_through(Run(plan_extraction(options, options), options.stall_seconds), options)


@flow(name="make-reel", validate_parameters=False)
@refusing_plainly
@parameters_from(ReelParameters, first=("source", "out", "budget", "name", "size"))
def make_reel(options: ReelParameters) -> State[Reel]:
    """Make one short film from all the videos under the sources. A file that cannot be read is left out."""
    run = ReelRun(options, look_up)
    _work_through(run, options)
    made, film = run.finish(), options.out / f"{options.name}.mp4"
    for note in made.notes:
        get_run_logger().warning("%s", note)
    message = f"{counted(len(made.reel.clips), 'clip')} in {duration(made.reel.duration_seconds)}: {film}"
    return Completed(name="SomeFailed" if run.tally.failed else "Completed", message=message, data=made.reel)


def summarize_planned(run: Run, parameters: dict[str, Any]) -> State[Tally]:
    """The flow for a run that the caller has planned, so as to start no server for nothing.

    That is `summarize-archive`, or `extract-features` for a run that only fills the store, as a reel's does.
    """
    here = _StaysHere(run)
    like, kind = (
        (summarize_archive, SummarizeParameters)
        if run.plan.setup.out
        else (extract_features, ExtractParameters)
    )

    @flow(name=like.name, description=like.description, validate_parameters=False)
    @parameters_from(kind)
    def planned(options: Any) -> State[Tally]:
        return _work_through(here.run, options)

    taken = {name: value for name, value in parameters.items() if name in kind.model_fields}
    state: State[Tally] = planned(**taken, return_state=True)
    return state


def _work_through(run: Run, options: SourceOptions) -> State[Tally]:
    view = RunView(run)
    tally = run.work(lambda plan: dask_workers(plan, options, work_on_video))
    view.finish()
    name, message = run.ending()
    return Failed(message=message) if name == "Failed" else Completed(name=name, message=message, data=tally)


def work_on_video(job: Job) -> Outcome:
    return work_on(job, lambda name, work: STAGES[name](job.video.name, work))


class _StaysHere:
    """Prefect sends a flow, with all that it refers to, along with every task. A worker has no use for the run."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return object, ()
