"""The selection of `vidsum summarize`, applied to a data set's shots."""

import math

import numpy as np
from numpy.typing import NDArray

from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.editing.keyshots import PAPERS_SHARE
from vidsum_core.editing.selector import select_parts
from vidsum_core.editing.timeline import Timeline

_SLACK_FRAMES = 1e-3


def product_selection(video: DatasetVideo, frame_scores: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The frames to keep. The budget is 15% of what is labelled, and the rest scores nothing."""
    first_frames = [0] if video.shots is None else video.shots[:, 0]
    shot_starts = np.unique(np.append(0, np.searchsorted(video.picks, first_frames)))
    timeline = Timeline.of_shots(
        video.features,
        video.picks / video.frame_rate,
        shot_starts[shot_starts < len(video.picks)],
        video.duration_seconds,
    )
    budget_seconds = PAPERS_SHARE * np.count_nonzero(~np.isnan(frame_scores)) / video.frame_rate
    chosen = np.zeros(video.frame_count, bool)
    for part in select_parts(timeline, np.nan_to_num(video.per_sample(frame_scores[None])), budget_seconds):
        # Whole frames inside the part, so that rounding cannot overspend the budget.
        first = math.ceil(part.start_seconds * video.frame_rate - _SLACK_FRAMES)
        chosen[first : math.floor(part.end_seconds * video.frame_rate + _SLACK_FRAMES)] = True
    return chosen
