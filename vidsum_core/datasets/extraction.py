"""Filling the store for a data set, in guarded workers, so that a bad file costs only itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidsum_core.analysis.image_text import image_text_model
from vidsum_core.analysis.tracks import Tracks, tracks_of
from vidsum_core.analysis.views import views_of
from vidsum_core.archive.plan import plan_extraction
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.base.progress import Progress
from vidsum_core.datasets.options import TrackOptions
from vidsum_core.media.source import FoundVideo
from vidsum_core.models.viewed import ViewedFeatures
from vidsum_core.runner.local import child_processes
from vidsum_core.runner.run import Run
from vidsum_core.store.features import Features


@dataclass(frozen=True)
class Extraction:
    errors: dict[str, str]  # why a video failed, by its source. It must not be opened in this process.
    notes: tuple[str, ...] = ()


def extract_videos(videos: Sequence[FoundVideo], options: TrackOptions, progress: Progress) -> Extraction:
    run = Run(plan_extraction(options, videos))
    with progress("reading the videos") as show:
        run.on_progress.append(show)
        tally = run.work(child_processes)
    if tally.not_tried:
        raise VidsumError(tally.failed[-1].error)
    errors = {row.path: str(row.error) for row in tally.failed}
    if options.image_text:
        readable = [video for video in videos if video.source not in errors]
        with progress("viewing the pictures") as show:
            for done, video in enumerate(readable):
                show(done / len(readable))
                features_of(tracks_of(video.file, options), options)
    return Extraction(errors, tuple(run.notes()))


def features_of(tracks: Tracks, options: TrackOptions) -> Features:
    """The image-text track is made from the store's stills, if it is asked for and is not there yet."""
    if not options.image_text:
        return tracks.analysis.features
    model = image_text_model(options.image_text_model)
    views = views_of(tracks.source, tracks.entry, tracks.analysis, model, options.device, ThreadBudget())
    return ViewedFeatures.of(tracks.analysis.features, views, model)
