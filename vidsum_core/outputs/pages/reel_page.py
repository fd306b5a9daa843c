"""A reel's page. Its timeline is the sources, end to end, in the order in which the film shows them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.text import printable
from vidsum_core.base.urls import source_name, source_url
from vidsum_core.editing.edit import Edit
from vidsum_core.editing.film import Reel
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.pages.player_page import (
    curve,
    download_links,
    inline_copies,
    inline_stills,
    source_span,
)
from vidsum_core.outputs.pages.private_paths import paths_script, without_folders
from vidsum_core.outputs.pages.templating import fill
from vidsum_core.outputs.stills import MOST_STILLS, still_within
from vidsum_core.store.stills import Still


@dataclass(frozen=True)
class ReelSource:
    video: FoundVideo
    content: str
    info: VideoInfo
    start_seconds: float  # on the timeline
    duration_seconds: float
    cuts_seconds: Sequence[float]
    times_seconds: NDArray[np.float64]  # of the scores
    scores: NDArray[np.float32]
    stills_path: Path


def reel_page_files(
    reel: Reel,
    edit: Edit,
    sources: Sequence[ReelSource],
    film: str | None,
    downloads: Mapping[str, bytes],
    has_index: bool,
) -> dict[str, bytes]:
    """The page and its hidden paths, by file name. `film` and the `downloads` lie beside them."""
    name, by_source, stills = str(edit.title), {each.video.source: each for each in sources}, []
    for part in edit.parts[:MOST_STILLS]:
        source = by_source[str(part.footage.file)]
        still = still_within(part.footage, source.stills_path, part.start_seconds, part.end_seconds)
        stills.append(Still(round(source.start_seconds + still.time_seconds, 6), still.jpeg))
    script = f".vidsum-{name}-paths.js"
    data = {
        "parts": parts_on_timeline(reel, sources),
        "stills": inline_stills(stills),
        "pathsScript": quote(script),
    }
    linked = filter(None, [film, *downloads])
    page = reel_page(name, reel, sources, linked, has_index, data | {"videoFile": film and quote(film)})
    private = {
        "sourceUrls": [source_url(each.video.source) for each in sources],
        "files": inline_copies(downloads),
    }
    return {script: paths_script(private), f"{name}.html": page.encode()}


def reel_page(
    name: str,
    reel: Reel,
    sources: Sequence[ReelSource],
    linked: Iterable[str],
    has_index: bool,
    data: Mapping[str, object],
) -> str:
    duration_seconds = round(sources[-1].start_seconds + sources[-1].duration_seconds, 6)
    times_seconds = np.concatenate([each.start_seconds + each.times_seconds for each in sources])
    return fill(
        "reel.html",
        reel=reel,
        path=PurePosixPath(name),
        model=without_folders(reel.model),
        left_out=[
            (source_name(source), without_folders(why, source)) for source, why in reel.left_out.items()
        ],
        archive_url="index.html" if has_index else None,
        downloads=download_links(linked),
        data={
            "isReel": True,
            "frameRate": float(reel.frame_rate),
            "aspect": round(reel.width / reel.height, 4),
            "duration": duration_seconds,
            "sources": [
                source_span(each.start_seconds, each.duration_seconds, printable(each.video.name), each.info)
                for each in sources
            ],
            "shots": [
                (round(each.start_seconds + start, 6), round(each.start_seconds + end, 6))
                for each in sources
                for start, end in pairwise([0, *each.cuts_seconds, each.duration_seconds])
            ],
            "curve": curve(
                times_seconds, np.concatenate([each.scores for each in sources]), duration_seconds
            ),
            **data,
        },
    )


def parts_on_timeline(reel: Reel, sources: Sequence[ReelSource]) -> list[tuple[float, float, float]]:
    starts = {each.content: each.start_seconds for each in sources}
    return [
        (
            round(starts[clip.content] + clip.start_seconds, 6),
            round(starts[clip.content] + clip.end_seconds, 6),
            clip.score,
        )
        for clip in reel.clips
    ]
