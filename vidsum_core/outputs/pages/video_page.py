"""One video's page, storyboard and poster."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from numpy.typing import ArrayLike

from vidsum_core.base.text import counted, length_clock, printable
from vidsum_core.base.urls import source_url
from vidsum_core.editing.summary import Span, Summary
from vidsum_core.media.info import VideoInfo
from vidsum_core.outputs.pages.player_page import (
    curve,
    download_links,
    inline_copies,
    inline_stills,
    source_span,
)
from vidsum_core.outputs.pages.private_paths import paths_script, without_folders
from vidsum_core.outputs.pages.storyboard import storyboard_jpeg
from vidsum_core.outputs.pages.templating import fill
from vidsum_core.outputs.record import PATHS_NAME
from vidsum_core.store.stills import Still

STORYBOARD_NAME, POSTER_NAME = "storyboard.jpg", "poster.jpg"


def report_files(
    summary: Summary,
    info: VideoInfo,
    name: str,
    folder: str,
    times_seconds: ArrayLike,
    scores: ArrayLike,
    stills: Sequence[Still],
    video_file: str | None,
    downloads: Mapping[str, bytes],
) -> dict[str, bytes]:
    """The content of the page, its paths, storyboard.jpg and poster.jpg, by file name.

    `name` is the video's path under its source folder, and `folder` that of its results under the
    output folder. `stills` are in time order. `video_file`, if there is one, and the files in
    `downloads` lie beside the page.
    """
    files = _pictures(summary, PurePosixPath(printable(name)).name, stills) if stills else {}
    copies = {name: content for name, content in (files | dict(downloads)).items() if name != POSTER_NAME}
    shown = {
        "curve": curve(times_seconds, scores, summary.duration_seconds),
        "videoFile": video_file,
        "stills": inline_stills(stills),
    }
    page = video_page(summary, info, name, folder, filter(None, [video_file, *copies]), shown)
    private = {"source": summary.source, "sourceUrls": [source_url(summary.source)]}
    paths = paths_script(private | {"files": inline_copies(copies)})
    return {**files, PATHS_NAME: paths, "index.html": page.encode()}


def video_page(
    summary: Summary,
    info: VideoInfo,
    name: str,
    folder: str,
    linked: Iterable[str],
    data: Mapping[str, object],
) -> str:
    """`data` is what the page's script gets besides: it differs between a page on disk and a served one."""
    path = PurePosixPath(printable(name))
    return fill(
        "video.html",
        summary=summary,
        info=info,
        path=path,
        model=without_folders(summary.model),
        problem=without_folders(summary.problem or "", summary.source),
        archive_url="../" * len(PurePosixPath(folder).parts) + "index.html",
        downloads=download_links(linked, f"{path.stem}-"),
        settings={
            key: without_folders(value if isinstance(value, str) else json.dumps(value))
            for key, value in summary.settings.items()
            if value is not None
        },
        data={
            "isReel": False,
            "aspect": round(info.width / info.height, 4),
            "duration": summary.duration_seconds,
            "sources": [source_span(0, summary.duration_seconds, path.name, info)],
            "shots": _triples(summary.shots),
            "parts": _triples(summary.segments),
            **data,
        },
    )


def _pictures(summary: Summary, title: str, stills: Sequence[Still]) -> dict[str, bytes]:
    starts = [part.start_seconds for part in summary.segments]
    parts = {still: max(bisect_right(starts, still.time_seconds) - 1, 0) for still in stills}
    lengths = f"{length_clock(summary.summary_seconds)} of {length_clock(summary.duration_seconds)}"
    shown = len(set(parts.values()))
    subtitle = f"{lengths}, in {counted(len(starts), 'part')}" + f", of which {shown} are shown" * (
        shown < len(starts)
    )
    return {
        STORYBOARD_NAME: storyboard_jpeg(stills, title, subtitle),
        POSTER_NAME: max(stills, key=lambda still: summary.segments[parts[still]].score).jpeg,
    }


def _triples(spans: Sequence[Span]) -> list[tuple[float, float, float]]:
    return [
        (round(span.start_seconds, 6), round(span.end_seconds, 6), round(span.score, 3)) for span in spans
    ]
