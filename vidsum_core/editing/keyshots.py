"""The papers' selection, kept for benchmark figures. It favours short shots, and may choose none."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.editing.knapsack import knapsack

PAPERS_SHARE = 0.15


def keyshots(
    frame_scores: NDArray[Any], shots: NDArray[np.int64], share: float = PAPERS_SHARE
) -> NDArray[np.bool_]:
    """The frames of the shots whose mean scores have the greatest sum, within `share` of the video.

    `shots` holds each shot's first and last frame. Frames that score NaN are treated as cut out of the
    video: they add to no shot and not to the budget, and are never chosen.
    """
    present = ~np.isnan(frame_scores)
    edges = (shots + np.array([0, 1])).ravel()

    def shot_sums(values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(np.append(values, 0), edges)[::2]

    lengths = shot_sums(present)
    means = shot_sums(np.where(present, frame_scores, np.float64(0))) / np.maximum(lengths, 1)
    chosen = np.zeros(len(frame_scores), bool)
    for first, last in shots[knapsack(means, lengths, int(present.sum() * share))]:
        chosen[first : last + 1] = True
    chosen[~present] = False
    return chosen
