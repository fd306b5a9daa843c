"""Telling black, blank and title frames from footage."""

import numpy as np
from numpy.typing import NDArray

FOOTAGE, TITLE, BLANK = 0, 1, 2

_BLANK_CONTRAST = 0.045
_TITLE_BACKGROUND = 0.7
_TITLE_FLATNESS = 0.2
_STILL_JUMP = 0.0008
_SLIDE_SHOW_SECONDS = 120


def picture_kinds(measures: NDArray[np.void], durations_seconds: NDArray[np.float64]) -> NDArray[np.int8]:
    """FOOTAGE, TITLE or BLANK for each sample."""
    is_blank = measures["contrast"] < _BLANK_CONTRAST
    # Black bars make a large background too, but they leave none of it inside the picture's box.
    is_plain = (
        (measures["background"] > _TITLE_BACKGROUND) & (measures["flatness"] > _TITLE_FLATNESS) & ~is_blank
    )
    is_title = is_plain & _stands_still(is_plain, measures["jump"])
    # Where cards are most of a long video, as in a lecture, they are the content.
    if durations_seconds[is_title].sum() > max(_SLIDE_SHOW_SECONDS, durations_seconds.sum() / 2):
        is_title[:] = False
    return np.select([is_blank, is_title], [BLANK, TITLE], FOOTAGE).astype(np.int8)


def _stands_still(is_plain: NDArray[np.bool_], jumps: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Judged over each run of plain pictures, so that a title's fade counts with it and fireworks do not."""
    still = np.ones(len(is_plain), bool)
    for first, end in np.flatnonzero(np.diff(is_plain, prepend=False, append=False)).reshape(-1, 2):
        if end - first > 2:
            still[first:end] = np.quantile(jumps[first + 1 : end], 0.25, method="lower") < _STILL_JUMP
    return still
