"""A talk's central sentences: those that cover most of what it keeps coming back to, each thing once."""

import heapq
import math
from collections import Counter, defaultdict

import numpy as np

from vidsum_core.analysis.terms import telling_terms
from vidsum_core.analysis.words import Words
from vidsum_core.base.ranges import lengths
from vidsum_core.store.features import Floats

# Set on a real lecture and on synthesized talks.
_SAID_ONCE = 0.1  # the weight of a term that only one sentence has, where one that two have weighs 0.8
_CENTRAL_QUANTILE = 0.6  # sentences with fewer ties to others than this are asides, more or less
_KEPT = 0.5  # of a term's weight, each time that a chosen sentence has it
_FULL_LETTERS = 5  # in any language, shorter words are more often grammar
_PAUSE_SECONDS = 4.0  # added to a sentence's length, or scraps would beat whole thoughts
_OPENING_LIFT, _OPENING_SENTENCES = 1.0, 2  # a speaker begins by saying what it is about
_SAME_SHARE = 0.7  # of their terms, at which two sentences are one
_COMPARED = 32  # earlier sentences, which keeps the time linear


def sentence_worths(words: Words) -> Floats:
    """From 1 for the first choice, down with the time that better sentences take. Repeats and filler get 0.

    Greedy coverage: the next choice has the most weight of terms for its time, and its terms then weigh less.
    """
    terms = _without_repeats([frozenset(telling_terms(words.text(own))) for own in words.sentences])
    counts = Counter(term for own in terms for term in own)
    fullness = {
        term: min(len(term.replace(" ", "   ")) / _FULL_LETTERS, 1) * (not term.isdigit()) for term in counts
    }
    weights = {term: (_SAID_ONCE + math.log(count)) * fullness[term] for term, count in counts.items()}
    ties = np.array([math.fsum(math.log(counts[term]) * fullness[term] for term in own) for own in terms])
    usual_ties = np.quantile(ties[ties > 0], _CENTRAL_QUANTILE) if ties.any() else 1
    centrality = _SAID_ONCE + (1 - _SAID_ONCE) * np.minimum(ties / usual_ties, 1) ** 2
    seconds = lengths(words.sentence_seconds)
    earlier = np.maximum(np.cumsum(centrality > 0.5) - 1, 0)
    factors = (
        centrality * (1 + _OPENING_LIFT * np.exp(-earlier / _OPENING_SENTENCES)) / (seconds + _PAUSE_SECONDS)
    )

    def merit(index: int) -> float:
        return float(math.fsum(weights.get(term, 0) for term in terms[index]) * factors[index])

    waiting = sorted((-merit(index), index) for index, own in enumerate(terms) if own)
    worths, taken_share = np.zeros(len(terms)), 0.0
    while waiting:
        _, index = heapq.heappop(waiting)
        if (
            waiting and merit(index) < -waiting[0][0]
        ):  # merits only fall, so they are updated when they come up
            heapq.heappush(waiting, (-merit(index), index))
            continue
        worths[index] = (1 - taken_share) ** 2 * centrality[index]
        taken_share += seconds[index] / (seconds.sum() + 1e-9)
        for term in terms[index] & weights.keys():
            weights[term] *= _KEPT
    return worths


def _without_repeats(sentences: list[frozenset[str]]) -> list[frozenset[str]]:
    """A repeat is left with no terms, so that saying a thing often does not make it central."""
    counts = Counter(term for own in sentences for term in own)
    holding: dict[str, list[frozenset[str]]] = defaultdict(list)
    kept = []
    for own in sentences:
        rarest = sorted((term for term in own if holding[term]), key=lambda term: (counts[term], term))[:3]
        others = (other for term in rarest for other in holding[term][-_COMPARED:])
        is_repeat = any(len(own & other) >= _SAME_SHARE * len(own | other) for other in others)
        kept.append(frozenset() if is_repeat else own)
        for term in kept[-1]:
            holding[term].append(own)
    return kept
