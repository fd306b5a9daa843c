"""What is said, and the subject that was asked for, as changes to a video's scores. Scores stay between 0 and 1."""

import numpy as np

from vidsum_core.analysis.views import Views
from vidsum_core.analysis.words import Words
from vidsum_core.base.ranges import lengths, merged
from vidsum_core.models.salience import smoothed
from vidsum_core.models.viewed import Scores, squashed, stretched, views_at
from vidsum_core.scoring.subject import LEAST_LOGIT, Subject
from vidsum_core.scoring.talk import sentence_worths
from vidsum_core.store.features import Features, Floats

SHOWN_WEIGHT = 0.15  # a logit: twice what fits the ratings best, since the user has asked for the subject
_SAID_WEIGHT = 2.5  # more than the other cues together
_USUAL_WEIGHT = 0.5  # beside that: the subject may be an aside of its talk
_ABSENT_LOGIT = -14.0  # the usual match of an unrelated picture
# The share of the time with words at which they begin to count, and from which it is a talk. Films lie between.
_TALK_SHARES, _TALK_WEIGHTS = (0.3, 0.6), (0, 0.9)
_SILENCE_SECONDS = 2.0
_ROUGH_SECONDS = 0.75  # a sample this near to a sentence belongs to it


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
        logits = smoothed(subject.logits[views_at(views, times)], times, features.durations_seconds())
    said = _by_sample(subject.said, words, times, np.zeros(len(times))) if len(words) else 0
    usual = stretched(scores) * (_USUAL_WEIGHT if subject.said.any() else 1)
    return squashed(usual + shown_weight * (logits - LEAST_LOGIT) + _SAID_WEIGHT * said)


def _by_sample(values: Floats, words: Words, times_seconds: Floats, in_silence: Floats) -> Floats:
    """Each sample takes the value of the nearest sentence."""
    sentences = words.sentence_seconds
    rows = ((sentences[:-1, 1] + sentences[1:, 0]) / 2).searchsorted(times_seconds)
    distances = np.abs(times_seconds - sentences[rows].mean(axis=1)) - lengths(sentences)[rows] / 2
    return np.where(distances < _ROUGH_SECONDS, values[rows], in_silence)
