"""`linear`: a weighted sum of each sample's inputs, smoothed over time."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from vidsum_core.features.values import Features, Floats
from vidsum_core.models.inputs import sample_seconds


def smoothed(scores: Floats, features: Features, seconds: float | None) -> Floats:
    """Along the first axis, by a Gaussian whose deviation is `seconds`."""
    if not seconds:
        return scores
    return np.asarray(gaussian_filter1d(scores, seconds / sample_seconds(features), axis=0))
