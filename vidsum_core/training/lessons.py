"""What a model that builds on the prior learns from: the labels on one scale, beside that prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from vidsum_core.models.blend import prior_of
from vidsum_core.models.example import Example
from vidsum_core.store.features import Floats, standardised


@dataclass(frozen=True, eq=False)
class Lesson:
    example: Example
    prior: Floats  # of every sample
    # Of each labelled sample:
    seconds: Floats
    labels: Floats  # with a deviation of about 1
    labelled_prior: Floats  # like the labels, with a mean of 0 over all the lessons


def lessons_of(examples: Sequence[Example], reads_views: bool) -> list[Lesson]:
    """The more of a video is labelled, the more its labels count by their order within it alone.

    A summary needs no more than that order. But a video's only mark has none, and counts by its score.
    """
    priors = [prior_of(each.features, reads_views) for each in examples]
    seconds = [each.features.durations_seconds()[each.labelled] for each in examples]
    weights, edges = np.concatenate(seconds), np.cumsum([len(each) for each in seconds])[:-1]
    scores = standardised(np.concatenate([each.known_targets for each in examples]), 1e-9, weights)
    labelled = np.concatenate([prior[each.labelled] for each, prior in zip(examples, priors, strict=True)])
    centred = np.split(labelled - np.average(labelled, weights=weights), edges)
    lessons = []
    for example, prior, own, score, at_labels in zip(
        examples, priors, seconds, np.split(scores, edges), centred, strict=True
    ):
        share = own.sum() / example.features.durations_seconds().sum() if np.ptp(score) else 0
        order = standardised(rankdata(score), 1e-9, own)
        lessons.append(Lesson(example, prior, own, share * order + (1 - share) * score, at_labels))
    return lessons
