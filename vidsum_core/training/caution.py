"""Leaving a cautious choice only on evidence. With a few marks, the best of many choices is mostly the luckiest."""

from collections.abc import Sequence

import numpy as np

from vidsum_core.store.features import Floats, standardised
from vidsum_core.training.lessons import Lesson

_STANDARD_ERRORS = 3  # so that one of some fifty choices seldom passes by luck
_HARMLESS = 0.01  # in correlation, which is about 0.004 in tau against one annotator


def justified_choice(lessons: Sequence[Lesson], scores: Sequence[Floats]) -> int:
    """The choice that agrees best with the labels, of those that cannot be noticeably worse than the first.

    `scores` has a (choices, samples) array for each lesson, from models that did not train on it. A gain
    in correlation must hold up against two kinds of chance:

    of the labels: on n independent ones, Fisher's z of two choices that correlate by r with each other
        differs with a variance of about 2 (1 - r) / (n - 3).
    of the videos: the gain is a sum of each video's part, and varies as those parts do.
    """
    labels = np.concatenate([lesson.labels for lesson in lessons])
    if (count := _independent_count(labels)) <= 3:
        return 0
    rows = []
    for lesson, choices in zip(lessons, scores, strict=True):
        durations, labelled = lesson.example.features.durations_seconds(), lesson.example.labelled
        rows.append([standardised(choice, 1e-9, durations)[labelled] for choice in choices])
    weights = np.concatenate([lesson.seconds for lesson in lessons])
    weights /= weights.sum()
    table = np.array([standardised(row, 1e-9, weights) for row in np.concatenate(rows, axis=1)])
    products = table * weights * standardised(labels, 1e-9, weights)
    agreement = products.sum(axis=1)
    gains, fisher = agreement - agreement[0], np.arctanh(0.999 * agreement)
    by_labels = np.sqrt(2 * np.maximum(1 - table @ (weights * table[0]), 0) / (count - 3))
    firsts = np.cumsum([0, *(len(lesson.labels) for lesson in lessons[:-1])])
    parts = np.add.reduceat(products - products[0] - gains[:, None] * weights, firsts, axis=1)
    by_videos = np.sqrt(np.square(parts).sum(axis=1) * len(lessons) / max(len(lessons) - 1, 1))
    least = np.minimum(
        fisher - fisher[0] - _STANDARD_ERRORS * by_labels, gains - _STANDARD_ERRORS * by_videos
    )
    return int(np.argmax(np.where(least > -_HARMLESS, gains, 0)))


def _independent_count(labels: Floats) -> float:
    """Neighbouring samples repeat one judgement. With a correlation of c between them: n (1 - c) / (1 + c)."""
    if len(labels) < 2 or np.ptp(labels) == 0:
        return 0
    centred = labels - labels.mean()
    likeness = max(float(centred[1:] @ centred[:-1] / (centred @ centred)), 0)
    return min(len(labels) * (1 - likeness) / (1 + likeness), 1 + int(np.count_nonzero(np.diff(labels))))
