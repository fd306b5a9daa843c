"""Fitting `linear`: w = (X'DX + ridge I)^-1 X'D(y - a p), over the labelled samples.

y is the labels, p the prior and a its weight. D holds the seconds that each sample stands
for, so w grows with the time that is labelled, and a few marks leave the prior almost as it is.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from vidsum_core.models.blend import Blend
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.settings import InputStyle
from vidsum_core.store.features import Floats
from vidsum_core.training.caution import justified_choice
from vidsum_core.training.lessons import Lesson

# The first of each is the cautious choice. It was made on I3D features, by the 15 TVSum videos
# that no figure on vidsum's own features uses.
_RIDGES = (200.0, 70.0, 20.0, 2.0)
_PRIOR_WEIGHTS = (0.4, 0.25, 0.0)
_SMOOTHINGS_SECONDS = (2.0, 0.0, 1.0, 5.0)
_GROUPS = 4


class Ridge(NamedTuple):
    weight: Floats
    ridge: float
    blend: Blend
    departure: float  # the usual deviation, in a video that it has not seen, of what it adds to the prior
    loss: float  # the share of the labels' variance that is left


def fit_ridge(
    lessons: Sequence[Lesson],
    style: InputStyle,
    ridge: float | None = None,
    smoothing_seconds: float | None = None,
) -> Ridge:
    """What is not given is picked by holding out each quarter of the videos in turn."""
    ridges = _RIDGES if ridge is None else (ridge,)
    smoothings = _SMOOTHINGS_SECONDS if smoothing_seconds is None else (smoothing_seconds,)
    choices = [
        (index, Blend(prior_weight=share, smoothing_seconds=seconds))
        for index, share, seconds in product(range(len(ridges)), _PRIOR_WEIGHTS, smoothings)
    ]
    inputs = [Inputs(lesson.example.features, style) for lesson in lessons]
    moments = np.zeros((min(_GROUPS, len(lessons)), inputs[0].width + 2, inputs[0].width + 2))
    for number, lesson in enumerate(lessons):
        _add_moments(moments[number % _GROUPS], lesson, inputs[number])
    total = moments.sum(axis=0)
    held_out = [np.hstack([_solve(total - own, each) for each in ridges]) for own in moments]
    scores = []
    for number, lesson in enumerate(lessons):
        fitted = inputs[number].times(held_out[number % _GROUPS]).T.reshape(len(ridges), 2, -1)
        own = [
            blend.scores(
                lesson.prior, np.array([1, -blend.prior_weight]) @ fitted[index], lesson.example.features
            )
            for index, blend in choices
        ]
        scores.append(np.array(own, np.float32))
    best = justified_choice(lessons, scores)
    index, blend = choices[best]
    weight = _solve(total, ridges[index]) @ [1, -blend.prior_weight]
    added = [own[best] - blend.prior_weight * each.prior for own, each in zip(scores, lessons, strict=True)]
    error = np.append(weight, [-1, blend.prior_weight])
    loss = float(error @ total @ error / total[-2, -2])
    return Ridge(weight, ridges[index], blend, float(np.mean([np.std(each) for each in added])), loss)


def _add_moments(moments: Floats, lesson: Lesson, inputs: Inputs) -> None:
    """[X y p]'D[X y p], which holds every product that a solution needs."""
    labelled = lesson.example.labelled
    for span, rows in inputs.blocks():
        here = slice(*np.searchsorted(labelled, [span.start, span.stop]))
        joined = np.column_stack(
            [rows[labelled[here] - span.start], lesson.labels[here], lesson.labelled_prior[here]]
        )
        joined *= np.sqrt(lesson.seconds[here, None])
        moments += joined.T @ joined


def _solve(moments: Floats, ridge: float) -> Floats:
    """Two columns: the weights that fit y, and those that fit p."""
    gram = moments[:-2, :-2] + ridge * np.eye(len(moments) - 2)
    return np.asarray(cho_solve(cho_factor(gram, overwrite_a=True), moments[:-2, -2:]), np.float32)
