"""A sharp, typical picture of each chosen part."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from vidsum_core.features.analysis import Analysis
from vidsum_core.features.stills import Still, jpeg_of, read_stills, still_times
from vidsum_core.features.store import Entry
from vidsum_core.render.pictures import PictureReader
from vidsum_core.summary import Span
from vidsum_core.video.container import open_video
from vidsum_core.video.packets import Packets
from vidsum_core.video.source import SourceFile
from vidsum_core.video.upright import PixelAspect, Upright, fitted
from vidsum_core.video.viewer import STILL_SIDE

_MOST_STILLS = 120
_SECONDS_A_STILL = 6.0
_SHARPNESS_WEIGHT = 0.1


def storyboard_stills(
    source: SourceFile, entry: Entry, analysis: Analysis, parts: Sequence[Span]
) -> list[Still]:
    """From the store. Only a part that holds none of its stills is decoded."""
    times = still_seconds(entry, analysis, parts)
    if len(times) > _MOST_STILLS:
        times = [times[index] for index in np.linspace(0, len(times) - 1, _MOST_STILLS).round().astype(int)]
    stills = read_stills(entry.stills_path, times)
    if missing := sorted(set(times) - {still.time_seconds for still in stills}):
        stills += decoded_stills(source, analysis, missing, STILL_SIDE)
    return sorted(stills, key=lambda still: still.time_seconds)


def still_seconds(entry: Entry, analysis: Analysis, parts: Sequence[Span]) -> list[float]:
    """One for each part, and more for a long one."""
    times = analysis.features.times_seconds
    is_stored = np.isin(times, still_times(entry.stills_path))
    chosen = []
    for part in parts:
        first, end = np.searchsorted(times, (part.start_seconds, part.end_seconds))
        if first == end:
            chosen.append(part.start_seconds)
            continue
        count = min(end - first, math.ceil(part.duration_seconds / _SECONDS_A_STILL))
        for samples in np.array_split(np.arange(first, end), count):
            directions = analysis.features.directions[samples].astype(np.float32)
            sharpness = analysis.measures["sharpness"][samples]
            merit = directions @ directions.mean(axis=0) + _SHARPNESS_WEIGHT * sharpness / (
                sharpness.max() + 1e-9
            )
            chosen.append(float(times[samples[np.argmax(merit + 2 * is_stored[samples])]]))
    return chosen


def decoded_stills(
    source: SourceFile, analysis: Analysis, times_seconds: Sequence[float], longest_side: int | None = None
) -> Iterator[Still]:
    """At full size, unless a longest side is given."""
    size = analysis.info.width, analysis.info.height
    side = min(longest_side or max(size), max(size))
    with open_video(source) as video:
        reader = PictureReader(Packets(video), analysis.frames, threads=1)
        upright = Upright(*fitted(*size, side, side), "rgb24", PixelAspect(video.picture), deinterlace=True)
        for seconds in times_seconds:
            if picture := next(reader.between(seconds, seconds + 1), None):
                [frame] = *upright.convert(picture.frame), *upright.flush()
                yield Still(seconds, jpeg_of(frame, quality=90))
