"""The flows that work through an archive."""

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed
from pydantic import Field

from vidsum.flows.cluster import dask_workers
from vidsum.flows.deployable import Deployable, refusing_plainly
from vidsum.flows.handoff import handed_run
from vidsum.flows.parameters import parameters_from
from vidsum.flows.run_view import RunView
from vidsum.tasks.model_choice import resolve_choice
from vidsum_core.archive.plan import plan_archive, plan_extraction
from vidsum_core.archive.run import Account, Run
from vidsum_core.settings import ArchiveOptions, ExtractOptions, SourceOptions


class SummarizeParameters(ArchiveOptions, Deployable):
    model: str | None = Field(  # type: ignore[assignment]
        None,
        description=f"{ArchiveOptions.model_fields['model'].description} "
        "By default the champion if there is one, and else salience.",
    )


class ExtractParameters(ExtractOptions, Deployable):
    pass


@flow(name="summarize-archive", validate_parameters=False)
@refusing_plainly
@parameters_from(SummarizeParameters)
def summarize_archive(options: SummarizeParameters) -> State[Account]:
    """Summarize every video under the sources. Only new work is done, and a file that fails does so alone."""
    if (run := handed_run()) is None:
        run = Run(plan_archive(options, resolve_choice(options.model, options)), options.stall_seconds)
    return _work_through(run, options)


@flow(name="extract-features", validate_parameters=False)
@refusing_plainly
@parameters_from(ExtractParameters)
def extract_features(options: ExtractParameters) -> State[Account]:
    """Fill the feature store and nothing else, as on a GPU pool. A later summarize-archive then analyses nothing."""
    return _work_through(Run(plan_extraction(options), options.stall_seconds), options)


def _work_through(run: Run, options: SourceOptions) -> State[Account]:
    view = RunView(run)
    run.check_writable()
    try:
        if run.plan.jobs:
            with dask_workers(run.plan, options) as workers:
                run.work(workers)
    finally:
        run.write_manifest()
    view.finish()
    account, setup = run.account, run.plan.setup
    message = f"{account}, with {setup.model.label if setup.out else setup.model.space}"
    if account.not_tried or not account.done + account.reused:
        return Failed(message=f"{message}: {account.failed[-1].error}")
    return Completed(message=message, data=account)
