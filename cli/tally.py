"""What a run did, or would do, in a few lines."""

from typing import TYPE_CHECKING

from vidsum_core.base.text import counted, duration, length_clock, printable, size
from vidsum_core.runner.run import Run

if TYPE_CHECKING:
    from vidsum_core.runner.reel import MadeReel, ReelRun

_MOST_LINES = 20


def print_tally(run: Run, elapsed_seconds: float) -> None:
    tally, plan = run.tally, run.plan
    print(f"{tally} in {duration(elapsed_seconds)}, scored by {plan.setup.model.label}.")
    if tally.done:
        print(f"{duration(tally.video_seconds)} of video became {duration(tally.summary_seconds)}.")
    _print_list("Partial", [f"{row.folder}: {row.error}" for row in tally.partial])
    _print_list("Failed", [f"{row.folder}: {row.error}" for row in tally.failed[::-1]])
    if plan.known_failures:
        print(f"{counted(len(plan.known_failures), 'known failure')} skipped: --retry-failed tries again.")
    _print_list("Notes", run.notes())
    _print_not_taken(run)
    assert plan.setup.out is not None
    print(f"Results: {plan.setup.out / 'index.html'}")


def print_reel(run: "ReelRun", made: "MadeReel", elapsed_seconds: float) -> None:
    reel, options = made.reel, run.options
    print(
        f"{counted(len(reel.clips), 'clip')} from {len({clip.source for clip in reel.clips}):,} of "
        f"{counted(len(run.videos), 'video')}, {length_clock(reel.duration_seconds)} long "
        f"at {reel.width}x{reel.height}. "
        + ("Nothing had changed." if made.is_reused else f"It took {duration(elapsed_seconds)}.")
    )
    names, failed = {video.source: video.name for video in run.videos}, {row.path for row in run.tally.failed}
    _print_list("Failed", [f"{names[row.path]}: {row.error}" for row in run.tally.failed])
    _print_list(
        "Left out",
        [f"{names[source]}: {why}" for source, why in reel.left_out.items() if source not in failed],
    )
    _print_list("Notes", made.notes)
    _print_not_taken(run)
    print(f"Results: {options.out / options.name}.{'mp4' if options.video else 'json'}")


def print_estimate(run: Run, workers: int | None) -> None:
    from vidsum_core.runner.estimate import estimate

    plan = run.plan
    print(f"{len(plan.jobs):,} to do, {plan.reused:,} unchanged, {len(plan.known_failures):,} known to fail.")
    if plan.jobs:
        guess = estimate(plan, workers)
        print(
            f"About {duration(guess.video_seconds)} of video, with {counted(guess.to_analyse, 'file')} to analyse."
        )
        if known := sum(job.is_unidentified for job in plan.jobs):
            print(
                f"{counted(known, 'file')} may only have been moved or touched, and would then take far less."
            )
        print(
            f"It will take about {duration(guess.wall_seconds)}, with {size(guess.out_bytes)} of disk "
            f"for the results and {size(guess.store_bytes)} for the store."
        )
    _print_list("To do", [job.video.name for job in plan.jobs])
    _print_list("Would replace", plan.replacing)
    _print_list("Notes", run.notes())
    _print_not_taken(run)


def _print_not_taken(run: Run) -> None:
    if run.plan.not_taken:
        print(printable(run.plan.not_taken))


def _print_list(title: str, lines: list[str]) -> None:
    if lines:
        print(f"{title}:")
        for line in lines[:_MOST_LINES]:
            print(f"  {printable(line)}")
        if len(lines) > _MOST_LINES:
            print(f"  and {len(lines) - _MOST_LINES:,} more")
