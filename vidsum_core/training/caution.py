"""Leaving a cautious choice only on evidence. With a few marks, the best of many choices is mostly the luckiest."""

from collections.abc import Sequence

import numpy as np

from vidsum_core.models.example import Example
from vidsum_core.store.features import Floats, standardised

_STANDARD_ERRORS = 3  # so that one of some fifty choices seldom passes by luck


def justified_choice(examples: Sequence[Example], scores: Sequence[Floats]) -> int:
    """The choice that agrees best with the labels, among the first and those that clearly beat it.

    `scores` has a (choices, samples) array for each example, from models that did not train on it.
    Agreement is Fisher's z of the correlation with the labels. For two choices that correlate by r with
    each other, the difference in z has a variance of about 2 (1 - r) / (n - 3), on n independent labels.
    """
    labels = np.concatenate([[], *(example.known_targets for example in examples)])
    if (count := _independent_count(labels)) <= 3:
        return 0
    seconds, rows = [], []
    for example, choices in zip(examples, scores, strict=True):
        durations = example.features.durations_seconds()
        seconds.append(durations[example.labelled])
        rows.append([standardised(choice, 1e-9, durations)[example.labelled] for choice in choices])
    weights = np.concatenate(seconds) / sum(map(np.sum, seconds))
    table = np.array([standardised(row, 1e-9, weights) for row in np.concatenate(rows, axis=1)])
    agreement = np.arctanh(0.999 * table @ (weights * standardised(labels, 1e-9, weights)))
    error = np.sqrt(2 * np.maximum(1 - table @ (weights * table[0]), 0) / (count - 3))
    return int(
        np.argmax(np.where(agreement - agreement[0] > _STANDARD_ERRORS * error, agreement, agreement[0]))
    )


def _independent_count(labels: Floats) -> float:
    """Neighbouring samples repeat one judgement. With a correlation of c between them: n (1 - c) / (1 + c)."""
    if len(labels) < 2 or np.ptp(labels) == 0:
        return 0
    centred = labels - labels.mean()
    likeness = max(float(centred[1:] @ centred[:-1] / (centred @ centred)), 0)
    return min(len(labels) * (1 - likeness) / (1 + likeness), 1 + np.count_nonzero(np.diff(labels)))
