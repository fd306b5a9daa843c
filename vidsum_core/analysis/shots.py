"""A video's shots: KTS finds where the content changes, and the pictures show the quick cuts that it misses."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from vidsum_core.analysis.kts import kts
from vidsum_core.media.measures import CERTAIN_CUT
from vidsum_core.store.analysis import Analysis
from vidsum_core.store.features import Floats

# KTS charges half the penalty a sample for cutting everywhere. At its usual 1, lively footage pays that gladly.
PENALTY = 1.5
LONGEST_SHOT_SECONDS = 100

# Set on edits spliced from real footage, and checked on others by `python -m benchmarks.quality`.
_LEAST_JUMP, _LEAST_CHANGE = 0.015, 0.01  # below either, it is noise
_OVER_USUAL = 3.0  # a cut stands out this far from the motion around it
_SURELY_OTHER_CONTENT = 0.55  # 1 - cosine: no motion changes the content this much
_GAP_SECONDS = 0.9  # across one this long, no jump was measured
# Where the content has changed a lot, the jump need not stand out as far.
_OTHER_CONTENT, _OTHER_CONTENT_OVER_USUAL = 0.35, 1.4


def shot_starts(analysis: Analysis, slide_starts: ArrayLike = ()) -> NDArray[np.int64]:
    """The index of the first sample of each shot, 0 included."""
    longest = max(1, int(LONGEST_SHOT_SECONDS / analysis.features.step_seconds))
    changes = kts(analysis.features.directions, longest=longest, penalty=PENALTY)
    cuts = np.union1d(np.flatnonzero(is_hard_cut(analysis)), slide_starts)
    beside_a_cut = np.isin(changes - 1, cuts) | np.isin(changes + 1, cuts)
    return np.unique(np.concatenate([[0], cuts, changes[~beside_a_cut]])).astype(np.int64)


def shot_start_seconds(analysis: Analysis, starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """The first frame known to be of each shot. After a hard cut, that is earlier than its first sample."""
    first_seen = np.where(
        is_hard_cut(analysis), analysis.measures["jump_seconds"], analysis.features.times_seconds
    )
    return np.asarray(first_seen[starts], np.float64)


def is_hard_cut(analysis: Analysis) -> NDArray[np.bool_]:
    """For each sample: did the picture jump since the sample before, by far more than it does round about?

    Fast motion moves pixels as much as a cut does, so the change of content counts too.
    """
    jumps, changes = analysis.measures["jump"], analysis.features.changes()
    is_certain = jumps == CERTAIN_CUT
    jumps = np.where(is_certain, 0, jumps)
    both = jumps * changes
    over_usual = np.where(changes > _OTHER_CONTENT, _OTHER_CONTENT_OVER_USUAL, _OVER_USUAL)
    stands_out = (jumps > _OVER_USUAL * _usual_nearby(jumps)) | (both > over_usual * _usual_nearby(both))
    is_seen = (stands_out | (changes > _SURELY_OTHER_CONTENT)) & (jumps > _LEAST_JUMP)
    follows_gap = np.diff(analysis.features.times_seconds, prepend=0) > _GAP_SECONDS
    is_seen |= follows_gap & (changes > _SURELY_OTHER_CONTENT)
    return np.asarray((is_seen | is_certain) & (changes > _LEAST_CHANGE))


def _usual_nearby(values: Floats) -> Floats:
    """The second largest of the two before and the two after, so that one more cut among them hides nothing."""
    around = sliding_window_view(np.pad(values, 2), 5)[:, [0, 1, 3, 4]]
    return np.sort(around, axis=1)[:, -2]
