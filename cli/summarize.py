"""`vidsum summarize`."""

import argparse
import os
import signal
import time
from typing import TYPE_CHECKING

from vidsum.cli.arguments import add_options, read_options
from vidsum.cli.interrupts import stopping_on_interrupt
from vidsum_core.settings import ArchiveOptions

if TYPE_CHECKING:
    from vidsum_core.archive.run import Run


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ArchiveOptions, positional=["source"])
    parser.add_argument(
        "--dry-run", action="store_true", help="Tell what is new, and about what it will take."
    )


def run(arguments: argparse.Namespace) -> int:
    from vidsum.cli.account import print_account, print_estimate
    from vidsum.tasks.model_choice import resolve_choice
    from vidsum_core.archive.plan import plan_archive
    from vidsum_core.archive.run import Run

    started = time.monotonic()
    options = read_options(arguments, ArchiveOptions)
    plan = plan_archive(options, resolve_choice(options.model, options))
    if arguments.dry_run:
        print_estimate(plan, options.workers)
        return 0
    work = Run(plan, options.stall_seconds)
    work.check_writable()
    try:
        if plan.jobs:
            _work_through(work, options)
    finally:
        # A second Ctrl-C must not spoil the manifest.
        interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            work.write_manifest()
        finally:
            signal.signal(signal.SIGINT, interrupt)
    print_account(work, time.monotonic() - started)
    return 1 if work.account.failed or work.account.not_tried else 0


def _work_through(work: "Run", options: ArchiveOptions) -> None:
    from vidsum.cli.progress import showing_progress
    from vidsum.deployments.prefect_api import known_api_url
    from vidsum.deployments.single_worker import single_worker

    is_one_file = len(options.sources) == 1 and os.path.isfile(options.sources[0])  # noqa: PTH113
    with stopping_on_interrupt(work), showing_progress(work):
        if options.cluster is None and (is_one_file or (len(work.plan.jobs) == 1 and not known_api_url())):
            with single_worker(work.plan) as worker:
                work.work(worker)
        else:
            _through_prefect(work, options)


def _through_prefect(work: "Run", options: ArchiveOptions) -> None:
    from vidsum.cli.quiet import quiet_libraries
    from vidsum.deployments.prefect_api import prefect_api
    from vidsum.flows.handoff import handing_over
    from vidsum.flows.warm_start import warm_workers
    from vidsum_core.video.source import without_credentials

    quiet_libraries()
    if options.cluster is None:
        warm_workers(work.plan.needs_backbone)
    with prefect_api(meanwhile_import="vidsum.flows.summarize"), handing_over(work):
        from vidsum.flows.summarize import summarize_archive

        # The run is planned already, so these are only for the record, which Prefect caps in size.
        shown = [without_credentials(source) for source in options.sources[:100]]
        state = summarize_archive(**options.model_dump(mode="json") | {"source": shown}, return_state=True)
        if isinstance(error := state.result(raise_on_failure=False) if state.data else None, BaseException):
            raise error
