"""What a reel's page shows of each source."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from vidsum_core.analysis.shots import shot_start_seconds
from vidsum_core.base.errors import VidsumError
from vidsum_core.editing.choose import footage_of
from vidsum_core.editing.film import Place, place_in_film
from vidsum_core.editing.watchable import comparable
from vidsum_core.job import Job, Setup
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.pages.reel_page import ReelSource
from vidsum_core.pipeline import analyse, score


def reel_sources(videos: Iterable[FoundVideo], setup: Setup) -> list[ReelSource]:
    """Of stored videos, in the film's order. As in the film, of exact copies only the shortest path counts."""
    found: dict[str, tuple[Place, ReelSource]] = {}
    for video in sorted(videos, key=lambda video: len(video.source)):
        with suppress(VidsumError, OSError):  # the reel names it among those left out
            tracks = analyse(Job(video, setup))
            analysis, content = tracks.analysis, tracks.entry.content
            source = ReelSource(
                video,
                content,
                analysis.info,
                0,
                analysis.duration_seconds,
                [float(seconds) for seconds in shot_start_seconds(analysis, tracks.shot_starts)[1:]],
                analysis.features.times_seconds,
                comparable(tracks, score(tracks, setup.model)),
                tracks.entry.stills_path,
            )
            found.setdefault(content, (place_in_film(footage_of(tracks)), source))
    placed, start_seconds = [], 0.0
    for _, source in sorted(found.values(), key=lambda each: each[0]):
        placed.append(replace(source, start_seconds=start_seconds))
        start_seconds = round(start_seconds + source.duration_seconds, 6)
    return placed
