"""How much a moment shows or says a subject."""

import numpy as np

from vidsum_core.store.features import Floats

LEAST_LOGIT = -6.0  # a picture that matches less does not show the subject


def shown_score(logits: Floats) -> Floats:
    """From 0 to 1, and a half where the model gives even odds."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 8))
