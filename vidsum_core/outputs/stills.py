"""A sharp, typical picture of each part of an edit of one source."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.media.container import open_video
from vidsum_core.media.packets import SAME_TIME_SECONDS, Packets
from vidsum_core.media.pictures import PictureReader
from vidsum_core.media.upright import PixelAspect, Upright, fitted
from vidsum_core.media.viewer import STILL_SIDE
from vidsum_core.store.stills import Still, jpeg_of, nearest_still, read_stills, still_times

# A still adds about 20 kB to the page. Past the first limit long parts get fewer, and past the second some get none.
_PLENTY_OF_STILLS, MOST_STILLS = 120, 400
_SECONDS_A_STILL = 6.0
_SHARPNESS_WEIGHT = 0.1


def storyboard_stills(edit: Edit, tracks: Tracks) -> list[Still]:
    """From the store. Only a part that holds none of its stills is decoded."""
    times = still_seconds(edit, tracks)
    if len(times) > _PLENTY_OF_STILLS:
        times = still_seconds(edit, tracks, max(_PLENTY_OF_STILLS // len(edit.parts), 1))
    if len(times) > MOST_STILLS:
        times = [times[index] for index in np.linspace(0, len(times) - 1, MOST_STILLS).round().astype(int)]
    stills = read_stills(tracks.entry.stills_path, times)
    if missing := sorted(set(times) - {still.time_seconds for still in stills}):
        stills += decoded_stills(edit.parts[0].footage, missing, STILL_SIDE)
    return sorted(stills, key=lambda still: still.time_seconds)


def still_within(footage: Footage, stills_path: Path, start_seconds: float, end_seconds: float) -> Still:
    """The stored one that is nearest to the middle. Where none lies within, the first frame is decoded."""
    still = nearest_still(stills_path, (start_seconds + end_seconds) / 2)
    if still and start_seconds <= still.time_seconds < end_seconds:
        return still
    times = footage.frames.times_seconds
    shown = float(times[max(int(times.searchsorted(start_seconds + SAME_TIME_SECONDS)) - 1, 0)])
    for decoded in decoded_stills(footage, [shown], STILL_SIDE):
        return Still(start_seconds, decoded.jpeg)
    raise UnreadableVideoError(f"the frame at {start_seconds:.2f} s cannot be decoded")


def still_seconds(edit: Edit, tracks: Tracks, most_a_part: float = math.inf) -> list[float]:
    """One for each part, and more for a long one."""
    analysis = tracks.analysis
    times = analysis.features.times_seconds
    is_stored = np.isin(times, still_times(tracks.entry.stills_path))
    chosen = []
    for part in edit.parts:
        first, end = np.searchsorted(times, (part.start_seconds, part.end_seconds))
        if first == end:
            chosen.append(part.start_seconds)
            continue
        count = int(min(end - first, most_a_part, math.ceil(part.duration_seconds / _SECONDS_A_STILL)))
        for samples in np.array_split(np.arange(first, end), count):
            directions = analysis.features.directions[samples].astype(np.float32)
            sharpness = analysis.measures["sharpness"][samples]
            merit = directions @ directions.mean(axis=0) + _SHARPNESS_WEIGHT * sharpness / (
                sharpness.max() + 1e-9
            )
            chosen.append(float(times[samples[np.argmax(merit + 2 * is_stored[samples])]]))
    return chosen


def decoded_stills(
    footage: Footage, times_seconds: Sequence[float], longest_side: int | None = None
) -> Iterator[Still]:
    """At full size, unless a longest side is given."""
    size = footage.info.width, footage.info.height
    side = min(longest_side or max(size), max(size))
    with open_video(footage.file) as video:
        reader = PictureReader(Packets(video), footage.frames, threads=1)
        upright = Upright(
            *fitted(*size, side, side),
            "rgb24",
            PixelAspect(video.picture),
            deinterlace=True,
            crop=footage.info.crop,
        )
        for seconds in times_seconds:
            if picture := next(reader.between(seconds, seconds + 1), None):
                [frame] = *upright.convert(picture.frame), *upright.flush()
                yield Still(seconds, jpeg_of(frame, quality=90))
