"""Sentences, as far as pauses show them.

A speaker also pauses within a sentence, but less. So a pause ends a sentence if it is long for this
speaker, just then. In doubt it does not: two sentences taken for one cost nothing but a longer part.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.sound import STEP_SECONDS, Levels
from vidsum_core.base.ranges import Ranges, lengths, merged, runs_of

# Silero's own advice: speech starts at a chance of 0.5, goes on down to 0.35, and lasts a quarter of a second.
_STARTS, _GOES_ON, _SHORTEST_SECONDS = 0.5, 0.35, 0.25
_SHORTEST_PAUSE_SECONDS = 0.1
_SOFT_EDGE_SECONDS, _OVER_PAUSES_DB, _UNDER_WORDS_DB = 0.6, 8, 15  # a breath is softer still
# Set on a real lecture and on synthesized talks. A pause ends a sentence if it is nearly as long as the
# longest around it. A long silence says nothing of the speaker's pace, so it counts as a slow speaker's stop.
_OF_LONGEST_AROUND, _AROUND_SECONDS = 0.75, 30.0
_LEAST_STOP_SECONDS, _SLOW_STOP_SECONDS, _SILENCE_SECONDS = 0.3, 1.3, 3.0
# Speech this short is more often an opening phrase than a sentence: before a full stop, and before a lesser one.
_OPENING_SECONDS, _LONG_OPENING_SECONDS = 2.5, 6.0
_LONGEST_SECONDS = 45.0


def phrases_in(speech: Levels, loudness: Levels) -> Ranges:
    """The time in which someone speaks, parted at every pause."""
    runs = runs_of(speech > 255 * _GOES_ON)
    runs = runs[[speech[first:end].max() > 255 * _STARTS for first, end in runs]].reshape(-1, 2)
    phrases = merged(runs.astype(float) * STEP_SECONDS, _SHORTEST_PAUSE_SECONDS)
    # Music and noise give blips. A short word has other words near it.
    talk = merged(phrases, 1.0)
    spoken = np.bincount(owners := np.searchsorted(talk[:, 0], phrases[:, 0], "right") - 1, lengths(phrases))
    words = phrases[spoken[owners] >= _SHORTEST_SECONDS]
    return merged(_with_soft_edges(words, speech, loudness), _SHORTEST_PAUSE_SECONDS)


def _with_soft_edges(phrases: Ranges, speech: Levels, loudness: Levels) -> Ranges:
    """The detector misses soft first and last syllables. They show as sound over the pauses' own level."""
    reach, around, widened = (
        round(_SOFT_EDGE_SECONDS / STEP_SECONDS),
        round(_AROUND_SECONDS / STEP_SECONDS),
        [],
    )
    for first, end in np.rint(phrases / STEP_SECONDS).astype(int):
        near = slice(max(first - around, 0), end + around)
        pauses = loudness[near][speech[near] <= 255 * _GOES_ON]
        floor = np.median(pauses) + _OVER_PAUSES_DB if len(pauses) else np.inf
        least = max(floor, np.median(loudness[first:end]) - _UNDER_WORDS_DB)
        before, after = loudness[max(first - reach, 0) : first][::-1], loudness[end : end + reach]
        widened.append((first - _sounding(before > least), end + _sounding(after > least)))
    return np.asarray(np.reshape(widened, (-1, 2)) * STEP_SECONDS)


def _sounding(is_loud: NDArray[np.bool_]) -> int:
    """How many steps the sound goes on, through the short silence of a p, t or k."""
    runs = merged(runs_of(np.append(True, is_loud)).astype(float), _SHORTEST_PAUSE_SECONDS / STEP_SECONDS)
    return int(runs[0, 1]) - 1


def sentences_of(phrases: Ranges, budget_seconds: float) -> Ranges:
    """If too few of them fit the budget, they are parted at their longest pauses until they do."""
    sentences = _parted(phrases, _LONGEST_SECONDS)
    durations = lengths(sentences)
    if durations[durations <= budget_seconds].sum() < min(budget_seconds, durations.sum()) / 2:
        return _parted(phrases, min(budget_seconds, _LONGEST_SECONDS))
    return sentences


def _parted(phrases: Ranges, longest_seconds: float) -> Ranges:
    if not len(phrases):
        return phrases
    pauses = phrases[1:, 0] - phrases[:-1, 1]
    stops = _stops(phrases, pauses)
    waiting, sentences = list(pairwise([*stops, len(phrases)])), []
    while waiting:
        first, end = waiting.pop()
        if end - first > 1 and phrases[end - 1, 1] - phrases[first, 0] > longest_seconds:
            middle = first + 1 + int(pauses[first : end - 1].argmax())
            waiting += [(first, middle), (middle, end)]
        else:
            sentences.append((phrases[first, 0], phrases[end - 1, 1]))
    return np.array(sorted(sentences))


def _stops(phrases: Ranges, pauses: NDArray[np.float64]) -> list[int]:
    """The index of each phrase that begins a sentence."""
    times, stops = phrases[1:, 0], [0]
    around = np.searchsorted(times, np.add.outer(times, (-_AROUND_SECONDS, _AROUND_SECONDS)))
    for index, (pause, (first, end)) in enumerate(zip(pauses, around, strict=True)):
        least = max(
            _OF_LONGEST_AROUND * min(pauses[first:end].max(), _SLOW_STOP_SECONDS), _LEAST_STOP_SECONDS
        )
        opening = _OPENING_SECONDS if pause >= _SLOW_STOP_SECONDS else _LONG_OPENING_SECONDS
        is_long_enough = phrases[index, 1] - phrases[stops[-1], 0] >= opening
        just_before = pauses[times.searchsorted(times[index] - _LONG_OPENING_SECONDS) : index]
        stands_out = pause >= max(least, min(just_before.max(initial=0), _SLOW_STOP_SECONDS))
        if pause >= _SILENCE_SECONDS or (stands_out and is_long_enough):
            stops.append(index + 1)
    return stops
