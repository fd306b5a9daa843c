"""`vidsum summarize`."""

import argparse
import os
import time
from functools import partial
from typing import TYPE_CHECKING, Any

from vidsum.cli.arguments import add_options, read_options
from vidsum.cli.interrupts import stopping_on_interrupt
from vidsum_core.settings import ArchiveOptions, OutOptions

if TYPE_CHECKING:
    from vidsum_core.runner.run import Run


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ArchiveOptions, positional=["source"])
    parser.add_argument(
        "--dry-run", action="store_true", help="Tell what is new, and about what it will take."
    )


def run(arguments: argparse.Namespace) -> int:
    from vidsum.cli.tally import print_estimate, print_tally
    from vidsum.tasks.registry import look_up
    from vidsum_core.archive.plan import plan_archive
    from vidsum_core.runner.run import Run

    started = time.monotonic()
    options = read_options(arguments, ArchiveOptions)
    work = Run(plan_archive(options, look_up), options.stall_seconds)
    if arguments.dry_run:
        print_estimate(work, options.workers)
        return 0
    work_through(work, options)
    print_tally(work, time.monotonic() - started)
    return 1 if work.tally.failed or work.tally.not_tried else 0


def work_through(work: "Run", options: OutOptions) -> None:
    from vidsum.cli.progress import showing_progress
    from vidsum.deployments.history import remembering
    from vidsum.deployments.prefect_api import has_server
    from vidsum_core.runner.local import child_processes

    is_one_file = len(options.sources) == 1 and os.path.isfile(options.sources[0])  # noqa: PTH113
    with stopping_on_interrupt(work), showing_progress(work):
        if work.plan.jobs and (options.cluster or (not is_one_file and has_server())):
            _through_prefect(work, options)
        else:
            with remembering(work, _shown(options)):
                work.work(partial(child_processes, most=options.workers))


def _shown(options: OutOptions) -> dict[str, Any]:
    """The run is planned already, so these are only for the record, which Prefect caps in size."""
    from vidsum_core.base.urls import without_credentials

    sources = [without_credentials(source) for source in options.sources[:100]]
    return options.model_dump(mode="json") | {"source": sources}


def _through_prefect(work: "Run", options: OutOptions) -> None:
    from vidsum.cli.quiet import quiet_libraries
    from vidsum.deployments.prefect_api import prefect_api
    from vidsum.flows.warm_start import warm_workers

    work.check_writable()
    quiet_libraries()
    if options.cluster is None:
        warm_workers()
    with prefect_api(meanwhile_import="vidsum.flows.summarize"):
        from vidsum.flows.summarize import summarize_planned

        state = summarize_planned(work, _shown(options))
        if isinstance(error := state.result(raise_on_failure=False) if state.data else None, BaseException):
            raise error
