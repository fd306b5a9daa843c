"""What a run did, or would do, in a few lines."""

from vidsum.cli.units import duration, size
from vidsum_core.archive.plan import Plan
from vidsum_core.archive.run import Run
from vidsum_core.text import counted, printable

_MOST_LINES = 20


def print_account(run: Run, elapsed_seconds: float) -> None:
    account, plan = run.account, run.plan
    print(f"{account} in {duration(elapsed_seconds)}, scored by {plan.setup.model.label}.")
    if account.done:
        print(f"{duration(account.video_seconds)} of video became {duration(account.summary_seconds)}.")
    _print_list("Partial", [f"{row.folder}: {row.error}" for row in account.partial])
    _print_list("Failed", [f"{row.folder}: {row.error}" for row in account.failed[::-1]])
    if plan.known_failures:
        print(f"{counted(len(plan.known_failures), 'known failure')} skipped: --retry-failed tries again.")
    _print_list("Notes", plan.notices)
    assert plan.setup.out is not None
    print(f"Results: {plan.setup.out / 'index.html'}")


def print_estimate(plan: Plan, workers: int | None) -> None:
    from vidsum_core.archive.estimate import estimate

    print(f"{len(plan.jobs):,} to do, {plan.reused:,} unchanged, {len(plan.known_failures):,} known to fail.")
    if plan.jobs:
        guess = estimate(plan, workers)
        print(
            f"About {duration(guess.video_seconds)} of video, with {counted(guess.to_analyse, 'file')} to analyse."
        )
        print(
            f"It will take about {duration(guess.wall_seconds)}, with {size(guess.out_bytes)} of disk "
            f"for the results and {size(guess.store_bytes)} for the store."
        )
    _print_list("To do", [job.video.name for job in plan.jobs])
    _print_list("Notes", plan.notices)


def _print_list(title: str, lines: list[str]) -> None:
    if lines:
        print(f"{title}:")
        for line in lines[:_MOST_LINES]:
            print(f"  {printable(line)}")
        if len(lines) > _MOST_LINES:
            print(f"  and {len(lines) - _MOST_LINES:,} more")
