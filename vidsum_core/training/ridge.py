"""Fitting `linear`: w = (X'DX + ridge I)^-1 X'D(y - a p), over the labelled samples.

y is the labels, standardised, p the prior and a its weight. D holds the seconds that each sample stands
for, so w grows with the time that is labelled, and a few marks leave the prior almost as it is.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from vidsum_core.models.blend import Blend
from vidsum_core.models.example import Example
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.settings import InputStyle
from vidsum_core.store.features import Floats, standardised
from vidsum_core.training.caution import justified_choice

# The first of each is the cautious choice. It was made on I3D features, by the 15 TVSum videos
# that no figure on vidsum's own features uses.
_RIDGES = (200.0, 20.0, 2.0)
_PRIOR_WEIGHTS = (0.4, 0.15, 0.0)
_SMOOTHINGS_SECONDS = (2.0, 0.0, 1.0, 5.0)
_GROUPS = 4


class Ridge(NamedTuple):
    weight: Floats
    ridge: float
    blend: Blend
    departure: float  # the usual deviation, in a video that it has not seen, of what it adds to the prior
    loss: float


def fit_ridge(
    examples: Sequence[Example],
    priors: Sequence[Floats],
    style: InputStyle,
    ridge: float | None = None,
    smoothing_seconds: float | None = None,
) -> Ridge:
    """What is not given is picked by holding out each quarter of the videos in turn."""
    ridges = _RIDGES if ridge is None else (ridge,)
    smoothings = _SMOOTHINGS_SECONDS if smoothing_seconds is None else (smoothing_seconds,)
    choices = list(product(range(len(ridges)), _PRIOR_WEIGHTS, smoothings))
    inputs = [Inputs(example.features, style) for example in examples]
    moments = np.zeros((min(_GROUPS, len(examples)), inputs[0].width + 2, inputs[0].width + 2))
    for number, ends in enumerate(_labels_and_priors(examples, priors)):
        _add_moments(moments[number % _GROUPS], examples[number], inputs[number], ends)
    total = moments.sum(axis=0)
    held_out = [np.hstack([_solve(total - own, each) for each in ridges]) for own in moments]

    scores = []
    for number, (example, prior) in enumerate(zip(examples, priors, strict=True)):
        fitted = inputs[number].times(held_out[number % _GROUPS]).T.reshape(len(ridges), 2, -1)
        scores.append(
            np.array(
                [
                    Blend(prior_weight=share, smoothing_seconds=seconds).scores(
                        prior, np.array([1, -share]) @ fitted[index], example.features
                    )
                    for index, share, seconds in choices
                ],
                np.float32,
            )
        )
    best = justified_choice(examples, scores)
    index, share, seconds = choices[best]
    weight = (_solve(total, ridges[index]) @ [1, -share]).astype(np.float32)
    error = np.append(weight, [-1, share])
    return Ridge(
        weight,
        ridges[index],
        Blend(prior_weight=share, smoothing_seconds=seconds),
        departure=float(
            np.mean([np.std(own[best] - share * p) for own, p in zip(scores, priors, strict=True)])
        ),
        loss=float(error @ total @ error / total[-2, -2]),
    )


def _labels_and_priors(examples: Sequence[Example], priors: Sequence[Floats]) -> list[Floats]:
    """[y p] at each example's labelled samples, both with a mean of 0 over all of them."""
    seconds = np.concatenate([each.features.durations_seconds()[each.labelled] for each in examples])
    labels = np.concatenate([each.known_targets for each in examples], dtype=np.float64)
    prior = np.concatenate([own[each.labelled] for each, own in zip(examples, priors, strict=True)])
    ends = np.column_stack([standardised(labels, 1e-9, seconds), prior - np.average(prior, weights=seconds)])
    return np.split(ends, np.cumsum([len(each.labelled) for each in examples])[:-1])


def _add_moments(moments: Floats, example: Example, inputs: Inputs, ends: Floats) -> None:
    """[X y p]'D[X y p], which holds every product that a solution needs."""
    labelled, roots = example.labelled, np.sqrt(example.features.durations_seconds())
    for span, rows in inputs.blocks():
        here = slice(*np.searchsorted(labelled, [span.start, span.stop]))
        joined = (
            np.column_stack([rows[labelled[here] - span.start], ends[here]]) * roots[labelled[here], None]
        )
        moments += joined.T @ joined


def _solve(moments: Floats, ridge: float) -> Floats:
    """Two columns: the weights that fit y, and those that fit p."""
    gram = moments[:-2, :-2] + ridge * np.eye(len(moments) - 2)
    return np.asarray(cho_solve(cho_factor(gram, overwrite_a=True), moments[:-2, -2:]), np.float32)
