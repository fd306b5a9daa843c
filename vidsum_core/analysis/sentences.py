"""Sentences, as far as pauses show them, or a text.

A speaker also pauses within a sentence, but less. So a pause ends a sentence if it is long for this
speaker, just then. In doubt it does not: two sentences taken for one cost nothing but a longer part.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.sound import STEP_SECONDS, Levels
from vidsum_core.base.ranges import NO_RANGES, Ranges, covered, lengths, merged, runs_of, widened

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
# A text's times may be this far off. A pause that lies a second further off must be this much longer to win.
_ROUGH_SECONDS, _PAUSE_A_SECOND_OFF = 1.5, 0.4
_HEARD_SHARE = 0.3
_HALF_GAP_SECONDS = 0.17  # where the text alone parts two sentences, a frame to cut at must lie between them
_LONGEST_BREATH_SECONDS = 15.0  # speech with no pause for longer has music or other voices behind it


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


def sentences_of(phrases: Ranges, budget_seconds: float, written: Ranges = NO_RANGES) -> Ranges:
    """If too few of them fit the budget, they are parted at their longest pauses until they do.

    `written` are the sentences of a text, whose times are rough. Where there are any, they say which pauses are stops.
    """
    if len(written):
        phrases = _with_unheard(phrases, written)
    if not len(phrases):
        return phrases
    stops = _stops(phrases, phrases[1:, 0] - phrases[:-1, 1])
    stops = _written_stops(phrases, written, stops) if len(written) else stops
    sentences = _parted(phrases, stops, _LONGEST_SECONDS)
    durations = lengths(sentences)
    if durations[durations <= budget_seconds].sum() < min(budget_seconds, durations.sum()) / 2:
        return _parted(phrases, stops, min(budget_seconds, _LONGEST_SECONDS))
    return sentences


def _with_unheard(phrases: Ranges, written: Ranges) -> Ranges:
    """The text is taken on trust where the sound shows no speech, or shows no pause for long."""
    inner = widened(written, -_HALF_GAP_SECONDS, -_HALF_GAP_SECONDS)
    heard = np.cumsum(np.column_stack([np.zeros(len(phrases)), lengths(phrases)]))
    heard_seconds = lengths(np.interp(inner, phrases.ravel(), heard)) if len(phrases) else 0
    phrases = merged(np.concatenate([phrases, inner[heard_seconds < _HEARD_SHARE * lengths(inner)]]))
    ends = (written[:-1, 1] + written[1:, 0]) / 2
    unbroken = phrases[lengths(phrases) > _LONGEST_BREATH_SECONDS]
    cuts = ends[covered(widened(unbroken, -_ROUGH_SECONDS, -_ROUGH_SECONDS), ends)]
    gaps = merged(np.add.outer(cuts, (-_HALF_GAP_SECONDS, _HALF_GAP_SECONDS)))
    return np.sort(np.concatenate([phrases.ravel(), gaps.ravel()])).reshape(-1, 2)


def _written_stops(phrases: Ranges, written: Ranges, heard_stops: list[int]) -> list[int]:
    """Each sentence's end goes to the pause that is longest and nearest. With none near, it is no stop."""
    pauses = np.column_stack([phrases[:-1, 1], phrases[1:, 0]])
    is_far = ~covered(merged(widened(written, _ROUGH_SECONDS, _ROUGH_SECONDS)), pauses.mean(axis=1))
    is_silence = lengths(pauses) >= _SILENCE_SECONDS
    stops = {0, *(stop for stop in heard_stops[1:] if is_far[stop - 1] or is_silence[stop - 1])}
    for low, high in np.sort(
        [*zip(written[:-1, 1], written[1:, 0], strict=True), written[0, [0, 0]], written[-1, [1, 1]]]
    ):
        first = int(pauses[:, 1].searchsorted(low - _ROUGH_SECONDS))
        if len(near := pauses[first : pauses[:, 0].searchsorted(high + _ROUGH_SECONDS)]):
            distances = np.maximum(np.maximum(near[:, 0] - high, low - near[:, 1]), 0)
            merits = np.minimum(lengths(near), _SLOW_STOP_SECONDS) - _PAUSE_A_SECOND_OFF * distances
            stops |= {first + int(merits.argmax()) + 1} if merits.max() > 0 else set()
    return sorted(stops)


def _parted(phrases: Ranges, stops: list[int], longest_seconds: float) -> Ranges:
    pauses = phrases[1:, 0] - phrases[:-1, 1]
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
