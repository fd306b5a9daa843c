"""Telling cards from footage. A card is truly blank, or it is a title or a dim picture that is soon over."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.ranges import runs_of
from vidsum_core.media.measures import DIM_CONTRAST, PLAIN_BACKGROUND, PLAIN_FLATNESS

FOOTAGE, TITLE, BLANK = 0, 1, 2

# Set on the cards of `benchmarks/edits.py`, and on real footage at a twentieth of its brightness.
_BLANK_CONTRAST = 0.02  # five levels of 255, in which nothing can be made out
_STILL_JUMP = 0.0008
_BRIEF_SECONDS = 10  # a title is read in less, and anything longer is content


def picture_kinds(measures: NDArray[np.void], durations_seconds: NDArray[np.float64]) -> NDArray[np.int8]:
    """FOOTAGE, TITLE or BLANK for each sample."""
    is_blank = measures["contrast"] < _BLANK_CONTRAST
    is_dim = measures["contrast"] < DIM_CONTRAST
    plain = is_plain(measures) & ~is_dim
    is_title = (is_dim | (plain & _stands_still(plain, measures["jump"]))) & ~is_blank
    for first, end in runs_of((plain | is_dim) & ~is_blank):
        is_title[first:end] &= durations_seconds[first:end].sum() <= _BRIEF_SECONDS
    # Brief titles that make up most of a video are its slides.
    if durations_seconds[is_title].sum() > max(2 * _BRIEF_SECONDS, durations_seconds.sum() / 2):
        is_title[:] = False
    return np.select([is_blank, is_title], [BLANK, TITLE], FOOTAGE).astype(np.int8)


def is_plain(measures: NDArray[np.void]) -> NDArray[np.bool_]:
    """Black bars make a large background too, but they leave none of it inside the picture's box."""
    return np.asarray((measures["background"] > PLAIN_BACKGROUND) & (measures["flatness"] > PLAIN_FLATNESS))


def _stands_still(plain: NDArray[np.bool_], jumps: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Judged over each run of plain pictures, so that a title's fade counts with it and fireworks do not."""
    still = np.ones(len(plain), bool)
    for first, end in runs_of(plain):
        if end - first > 2:
            still[first:end] = np.quantile(jumps[first + 1 : end], 0.25, method="lower") < _STILL_JUMP
    return still
