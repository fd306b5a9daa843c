"""One video's page, storyboard and poster."""

import base64
import json
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import ArrayLike

from vidsum_core.base.text import clock, counted, printable
from vidsum_core.base.urls import source_url
from vidsum_core.editing.summary import Span, Summary
from vidsum_core.media.info import VideoInfo
from vidsum_core.outputs.pages.private_paths import paths_script, without_folders
from vidsum_core.outputs.pages.storyboard import storyboard_jpeg
from vidsum_core.outputs.pages.templating import fill
from vidsum_core.outputs.record import PATHS_NAME
from vidsum_core.store.stills import Still

_CURVE_POINTS_A_SECOND = 2
_FEWEST_CURVE_POINTS, _MOST_CURVE_POINTS = 1000, 100_000
_DOWNLOAD_KINDS = {
    ".otio": "OpenTimelineIO",
    ".edl": "CMX 3600 EDL",
    ".xml": "Final Cut Pro 7 XML",
    ".vtt": "WebVTT chapters",
    ".csv": "Table of parts",
    ".mp4": "Video",
    ".mkv": "Video",
    ".jpg": "Storyboard",
    ".json": "Shots and scores",
}


def report_files(
    summary: Summary,
    info: VideoInfo,
    name: str,
    folder: str,
    times_seconds: ArrayLike,
    scores: ArrayLike,
    stills: Sequence[Still],
    video_file: str | None,
    downloads: Sequence[str],
) -> dict[str, bytes]:
    """The content of the page, its paths, storyboard.jpg and poster.jpg, by file name.

    `name` is the video's path under its source folder, and `folder` that of its results under the
    output folder. `stills` are in time order. `video_file`, if there is one, and the exports in
    `downloads` lie beside the page.
    """
    path = PurePosixPath(printable(name))
    files = _pictures(summary, path.name, stills) if stills else {}
    linked = filter(None, [video_file, "storyboard.jpg" if stills else None, *downloads, "summary.json"])
    page = fill(
        "video.html",
        summary=summary,
        info=info,
        path=path,
        model=without_folders(summary.model),
        problem=without_folders(summary.problem or "", summary.source),
        archive_url="../" * len(PurePosixPath(folder).parts) + "index.html",
        video_file=video_file,
        stills=[(still.time_seconds, base64.b64encode(still.jpeg).decode()) for still in stills],
        downloads={file: _DOWNLOAD_KINDS.get(PurePosixPath(file).suffix, "") for file in linked},
        settings={
            key: without_folders(value if isinstance(value, str) else json.dumps(value))
            for key, value in summary.settings.items()
            if value is not None
        },
        data={
            "name": path.name,
            "source": str(path),
            "videoFile": video_file,
            "duration": summary.duration_seconds,
            "shots": _triples(summary.shots),
            "parts": _triples(summary.segments),
            "curve": _curve(times_seconds, scores, summary.duration_seconds),
        },
    )
    paths = paths_script({"source": summary.source, "sourceUrl": source_url(summary.source)})
    return {**files, PATHS_NAME: paths, "index.html": page.encode()}


def _pictures(summary: Summary, title: str, stills: Sequence[Still]) -> dict[str, bytes]:
    starts = [part.start_seconds for part in summary.segments]

    def score_of_part(still: Still) -> float:
        return summary.segments[max(bisect_right(starts, still.time_seconds) - 1, 0)].score

    lengths = f"{clock(summary.summary_seconds)} of {clock(summary.duration_seconds)}"
    subtitle = f"{lengths}, in {counted(len(starts), 'part')}"
    return {
        "storyboard.jpg": storyboard_jpeg(stills, title, subtitle),
        "poster.jpg": max(stills, key=score_of_part).jpeg,
    }


def _triples(spans: Sequence[Span]) -> list[tuple[float, float, float]]:
    return [
        (round(span.start_seconds, 6), round(span.end_seconds, 6), round(span.score, 3)) for span in spans
    ]


def _curve(times_seconds: ArrayLike, scores: ArrayLike, duration_seconds: float) -> str:
    """Importance at even steps from start to end, a byte each, stretched over the video's own range."""
    count = int(np.clip(duration_seconds * _CURVE_POINTS_A_SECOND, _FEWEST_CURVE_POINTS, _MOST_CURVE_POINTS))
    steps_seconds = np.linspace(0, duration_seconds, count)
    values = np.interp(steps_seconds, np.asarray(times_seconds, float), np.asarray(scores, float))
    # The floor keeps a level curve level, at half height.
    spread = max(np.ptp(values), 0.02)
    heights = 0.5 + (values - (values.min() + values.max()) / 2) / spread
    return base64.b64encode(np.round(heights * 255).astype(np.uint8).tobytes()).decode()
