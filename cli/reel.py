"""`vidsum reel`."""

import argparse
import time

from vidsum.cli.arguments import add_options, read_options
from vidsum_core.settings import ReelOptions


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ReelOptions, positional=["source"])


def run(arguments: argparse.Namespace) -> int:
    from vidsum.cli.console import remarks
    from vidsum.cli.summarize import work_through
    from vidsum.cli.tally import print_reel
    from vidsum.tasks.registry import look_up
    from vidsum_core.runner.reel import ReelRun

    started = time.monotonic()
    options = read_options(arguments, ReelOptions)
    work = ReelRun(options, look_up)
    work_through(work, options)
    with remarks.status("choosing and encoding the film"):
        made = work.finish()
    print_reel(work, made, time.monotonic() - started)
    return 1 if work.tally.failed or work.tally.not_tried else 0
