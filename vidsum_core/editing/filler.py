"""In a talk, any short sentence would fit what is left of the budget. Filler and asides are not worth it."""

from dataclasses import replace

import numpy as np

from vidsum_core.analysis.words import Words
from vidsum_core.base.ranges import lengths, shared
from vidsum_core.editing.timeline import Timeline
from vidsum_core.scoring.meaning import is_talk
from vidsum_core.store.features import Floats

_OF_THE_CHOSEN = 0.3  # of the mean score of the best sentences that would fill the budget
_LEAST_FILLED = 0.75  # a budget that large asks for the rest too


def without_filler(timeline: Timeline, words: Words, scores: Floats, budget_seconds: float) -> Timeline:
    sentences = timeline.sentences
    if not len(sentences) or not is_talk(words, float(timeline.exits_seconds[-1])):
        return timeline
    own = np.array([timeline.mean_in(scores, *each) for each in sentences])
    best_first = np.argsort(-own)
    chosen = best_first[: lengths(sentences)[best_first].cumsum().searchsorted(budget_seconds) + 1]
    is_filler = own < _OF_THE_CHOSEN * own[chosen].mean()
    others = np.concatenate([[-np.inf], sentences[is_filler].ravel(), [np.inf]]).reshape(-1, 2)
    if lengths(sentences[~is_filler]).sum() < _LEAST_FILLED * min(budget_seconds, lengths(sentences).sum()):
        return timeline
    return replace(timeline, wanted=shared(timeline.wanted, others))
