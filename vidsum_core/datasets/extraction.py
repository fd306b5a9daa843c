"""Filling the store for a data set, in guarded workers, so that a bad file costs only itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vidsum_core.archive.plan import plan_extraction
from vidsum_core.base.errors import VidsumError
from vidsum_core.media.source import FoundVideo
from vidsum_core.runner.local import child_processes
from vidsum_core.runner.run import Run
from vidsum_core.settings import FeatureOptions


@dataclass(frozen=True)
class Extraction:
    errors: dict[str, str]  # why a video failed, by its source. It must not be opened in this process.
    notes: tuple[str, ...] = ()


def extract_videos(
    videos: Sequence[FoundVideo], options: FeatureOptions, on_progress: Callable[[str], None]
) -> Extraction:
    run = Run(plan_extraction(options, videos))
    run.on_progress.append(lambda share: on_progress(f"videos: {share:.0%}"))
    tally = run.work(child_processes)
    if tally.not_tried:
        raise VidsumError(tally.failed[-1].error)
    return Extraction({row.path: str(row.error) for row in tally.failed}, tuple(run.notes()))
