"""What a reel needs to know of footage: whether it is worth watching at all, and how it compares with other files."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vidsum_core.analysis.cards import FOOTAGE, is_plain, picture_kinds
from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.ranges import Ranges, covered, lengths, merged, runs_of
from vidsum_core.editing.choose import Scores
from vidsum_core.store.stills import read_stills, still_times
from vidsum_core.store.tracks import Track

_FOCUS = Track("focus", 1)
# Set on the real videos, and on copies of them that were darkened or blurred.
_DARK_CONTRAST = 0.1  # a pocket or a lens cap, with its noise. Dim real footage has about three times this
_SOFT_DETAIL = (
    0.045  # sharpness over contrast. Above it a picture is surely in focus; below it may only be plain
)
_LEAST_FOCUS = 0.3  # real footage had 0.34 and more, and a blur of a hundredth of the width 0.2 to 0.3
_FOCUS_SIDE, _WIDE_PIXELS = 240, 6
_LAPSE_SECONDS = 1.1  # a shorter lapse is a quick pan or a passer-by, and does not spoil a shot
_FULL_CONTRAST = 0.4
_STILL_WORTH = 0.7  # of a picture in which nothing moves and nobody speaks


def watchable(tracks: Tracks) -> Ranges:
    """The time that is neither black, a card, nor out of focus."""
    analysis = tracks.analysis
    edges = np.append(analysis.features.times_seconds, analysis.duration_seconds)
    is_lit = analysis.measures["contrast"] >= _DARK_CONTRAST
    is_lit &= picture_kinds(analysis.measures, np.diff(edges)) == FOOTAGE
    blurs = runs_of(tracks.derived(_FOCUS, lambda: _focus(tracks)) < _LEAST_FOCUS)
    lasting = blurs[lengths(edges[blurs]) > _LAPSE_SECONDS]
    runs = runs_of(is_lit & ~covered(lasting.astype(float), np.arange(len(is_lit))))
    # The picture went bad somewhere after the last good sample.
    runs[runs[:, 1] < len(is_lit), 1] -= 1
    return merged(edges[runs[lengths(runs) > 0]])


def comparable(tracks: Tracks, scores: Scores) -> Scores:
    """Scores rank the moments of one video. These also count what is absolute: light, and signs of life."""
    analysis = tracks.analysis
    times = analysis.features.times_seconds
    is_alive = covered(tracks.happenings.active, times) | covered(tracks.phrases, times)
    light = np.sqrt(np.minimum(analysis.measures["contrast"] / _FULL_CONTRAST, 1))
    return np.asarray(scores * light * np.where(is_alive, 1, _STILL_WORTH), np.float32)


def focus_of(jpeg: bytes) -> float:
    """How much of the strongest edges' rise happens within one pixel: 1/6 in a blur, and up to 1.

    It is the lesser of the two directions, so that neither a swing of the camera nor black bars pass for focus.
    """
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.draft("L", (_FOCUS_SIDE // 2,) * 2)
        picture.thumbnail((_FOCUS_SIDE, _FOCUS_SIDE))
        grey = np.asarray(picture.convert("L"), np.int16)
    if min(grey.shape) <= 2 * _WIDE_PIXELS:
        return 1

    def rise(rows: NDArray[np.int16], pixels: int) -> float:
        return float(np.quantile(np.abs(rows[pixels:] - rows[:-pixels]), 0.998))

    return min(rise(rows, 1) / max(rise(rows, _WIDE_PIXELS), 1) for rows in (grey, grey.T))


def _focus(tracks: Tracks) -> NDArray[np.float32]:
    """For each sample. Only those with little detail are looked at, through the nearest of their stored stills."""
    measures, times = tracks.analysis.measures, tracks.analysis.features.times_seconds
    is_soft = (measures["sharpness"] < _SOFT_DETAIL * measures["contrast"]) & ~is_plain(measures)
    focus, path = np.ones(len(times), np.float32), tracks.entry.stills_path
    if is_soft.any() and (stills := read_stills(path, sorted({*still_times(path)} & {*times[is_soft]}))):
        seen = [still.time_seconds for still in stills], [focus_of(still.jpeg) for still in stills]
        focus[is_soft] = np.interp(times[is_soft], *seen)
    return focus
