"""`vidsum summarize`."""

import argparse
import os
import time
from typing import TYPE_CHECKING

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
    from vidsum.deployments.prefect_api import known_api_url
    from vidsum_core.runner.local import child_processes

    count = len(work.plan.jobs)
    is_one_file = len(options.sources) == 1 and os.path.isfile(options.sources[0])  # noqa: PTH113
    with stopping_on_interrupt(work), showing_progress(work):
        if not count or (options.cluster is None and (is_one_file or (count == 1 and not known_api_url()))):
            work.work(child_processes)
        else:
            _through_prefect(work, options)


def _through_prefect(work: "Run", options: OutOptions) -> None:
    from vidsum.cli.quiet import quiet_libraries
    from vidsum.deployments.prefect_api import prefect_api
    from vidsum.flows.warm_start import warm_workers
    from vidsum_core.base.urls import without_credentials

    work.check_writable()
    quiet_libraries()
    if options.cluster is None:
        warm_workers()
    with prefect_api(meanwhile_import="vidsum.flows.summarize"):
        from vidsum.flows.summarize import summarize_planned

        # The run is planned already, so these are only for the record, which Prefect caps in size.
        shown = [without_credentials(source) for source in options.sources[:100]]
        state = summarize_planned(work, options.model_dump(mode="json") | {"source": shown})
        if isinstance(error := state.result(raise_on_failure=False) if state.data else None, BaseException):
            raise error
