"""What pictures show and what is said, as changes to a video's scores. Scores stay between 0 and 1."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.image_text import ImageTextModel
from vidsum_core.analysis.views import Views
from vidsum_core.analysis.words import Words
from vidsum_core.base.ranges import lengths, merged
from vidsum_core.models.salience import smoothed
from vidsum_core.scoring.subject import LEAST_LOGIT, Subject
from vidsum_core.scoring.talk import sentence_worths
from vidsum_core.store.features import Features, Floats, standardised

Scores = NDArray[np.float32]

PROMPTS = {
    "action": (
        "an exciting moment of action",
        "people doing something impressive",
        "the key moment of an event",
    ),
    "close-up": (
        "a close-up of hands working on something",
        "a close-up of an interesting object",
        "a close-up of an animal",
    ),
    "talking": ("a person talking to the camera", "an interview", "a news presenter in a studio"),
    "empty": ("a blurry picture", "a black screen", "an empty scene where nothing happens"),
}
# `python -m benchmarks.search` chooses these on TVSum's ratings, and tests them on each topic left out in turn.
WEIGHTS = {"scores": 0.6, "action": 0.15, "close-up": 0.15, "talking": -0.2, "empty": -0.35}
SHOWN_WEIGHT = (
    0.15  # a logit. It is twice what fits the ratings best, since the user has asked for the subject
)
_SAID_WEIGHT = 2.5  # more than the other cues together
_USUAL_WEIGHT = 0.5  # beside that: the subject may be an aside of its talk
_ABSENT_LOGIT = -14.0  # the usual match of an unrelated picture
_NOISE_LOGITS = 0.5
# The share of the time with words at which they begin to count, and from which it is a talk. Films lie between.
_TALK_SHARES, _TALK_WEIGHTS = (0.3, 0.6), (0, 0.9)
_SILENCE_SECONDS = 2.0
_ROUGH_SECONDS = 0.75  # a sample this near to a sentence belongs to it


def with_prompts(
    scores: Scores,
    features: Features,
    views: Views,
    model: ImageTextModel,
    weights: Mapping[str, float] = WEIGHTS,
) -> Scores:
    """Prefers action and close-ups to talking heads and empty pictures."""
    cues = prompt_cues(scores, features, views, model)
    return _squashed(np.sum([weights[name] * cue for name, cue in cues.items()], axis=0))


def prompt_cues(scores: Scores, features: Features, views: Views, model: ImageTextModel) -> dict[str, Floats]:
    times, durations = features.times_seconds, features.durations_seconds()
    cues, rows = {"scores": _stretched(scores)}, _rows_at(views["start_seconds"], times)
    for name, prompts in PROMPTS.items():
        vector = np.mean([model.text_vector(prompt) for prompt in prompts], axis=0)
        logits = model.logits(np.einsum("ij,j->i", views["vector"], vector))[rows]
        cues[name] = smoothed(standardised(logits, _NOISE_LOGITS, durations), times, durations)
    return cues


def with_talk(scores: Scores, times_seconds: Floats, words: Words, duration_seconds: float) -> Scores:
    """The more of a video is speech, the more its central sentences count, and the less its pictures."""
    if not (weight := np.interp(_spoken_share(words, duration_seconds), _TALK_SHARES, _TALK_WEIGHTS)):
        return scores
    worths = _by_sample(sentence_worths(words), words, times_seconds, scores / 4)
    return np.asarray((1 - weight) * scores + weight * worths, np.float32)


def is_talk(words: Words, duration_seconds: float) -> bool:
    return _spoken_share(words, duration_seconds) >= _TALK_SHARES[1]


def _spoken_share(words: Words, duration_seconds: float) -> float:
    return float(lengths(merged(words.sentence_seconds, _SILENCE_SECONDS)).sum() / duration_seconds)


def with_subject(
    scores: Scores,
    features: Features,
    views: Views,
    words: Words,
    subject: Subject,
    shown_weight: float = SHOWN_WEIGHT,
) -> Scores:
    """A video without the subject keeps the order of its scores, at a low level."""
    times, logits = features.times_seconds, np.full(len(features), _ABSENT_LOGIT)
    if subject.logits is not None:
        logits = smoothed(
            subject.logits[_rows_at(views["start_seconds"], times)], times, features.durations_seconds()
        )
    said = _by_sample(subject.said, words, times, np.zeros(len(times))) if len(words) else 0
    usual = _stretched(scores) * (_USUAL_WEIGHT if subject.said.any() else 1)
    return _squashed(usual + shown_weight * (logits - LEAST_LOGIT) + _SAID_WEIGHT * said)


def _by_sample(values: Floats, words: Words, times_seconds: Floats, in_silence: Floats) -> Floats:
    """Each sample takes the value of the nearest sentence."""
    sentences = words.sentence_seconds
    rows = ((sentences[:-1, 1] + sentences[1:, 0]) / 2).searchsorted(times_seconds)
    distances = np.abs(times_seconds - sentences[rows].mean(axis=1)) - lengths(sentences)[rows] / 2
    return np.where(distances < _ROUGH_SECONDS, values[rows], in_silence)


def _rows_at(starts_seconds: Floats, times_seconds: Floats) -> NDArray[np.intp]:
    return np.maximum(starts_seconds.searchsorted(times_seconds, "right") - 1, 0)


def _stretched(scores: Scores) -> Floats:
    return np.asarray(np.arctanh(0.98 * (2 * scores.astype(np.float64) - 1)))


def _squashed(values: Floats) -> Scores:
    return np.asarray(0.5 + 0.5 * np.tanh(values), np.float32)
