"""A swell of sound, such as a cheer, says that something has just happened."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vidsum_core.analysis.sound import QUIETEST_DB, STEP_SECONDS, Levels
from vidsum_core.base.ranges import lengths, runs_of

_STEPS_A_SLOT = 8  # a quarter of a second
_SLOT_SECONDS = _STEPS_A_SLOT * STEP_SECONDS
_USUAL_SLOTS = 241  # a minute
_RISE_DB = (6, 12)  # over the usual level: where a swell begins to count, and where it counts fully
_LEAST_DB = -50  # nothing this quiet is a swell, whatever lies around it
_SHORTEST_SECONDS = 1.2  # a click, a bump or a slammed door has died down by then
_MOST_SPOKEN = 0.5  # a voice after silence is no cheer
# Seconds from a swell's start, and the lift there. A crowd takes about a second to react.
_LEAD_SECONDS, _LIFTS = (-7, -4, 0, 2), (0, 1, 1, 0)


def lifted(
    scores: NDArray[np.float32], times_seconds: NDArray[np.float64], loudness: Levels, speech: Levels
) -> NDArray[np.float32]:
    """The moments that lead into a full swell score above all others. Scores stay between 0 and 1."""
    lift = np.zeros(len(scores))
    for start_seconds, strength in _swells(loudness, speech):
        near = slice(*np.searchsorted(times_seconds - start_seconds, (_LEAD_SECONDS[0], _LEAD_SECONDS[-1])))
        shape = np.interp(times_seconds[near] - start_seconds, _LEAD_SECONDS, _LIFTS)
        lift[near] = np.maximum(lift[near], strength * shape)
    return np.asarray((scores + lift) / (1 + lift.max()), np.float32)


def _swells(loudness: Levels, speech: Levels) -> list[tuple[float, float]]:
    """The start of each, and its strength up to 1."""
    count = len(loudness) // _STEPS_A_SLOT
    if not count:
        return []
    levels, spoken = (each[: count * _STEPS_A_SLOT].reshape(count, -1) for each in (loudness, speech))
    decibels = np.median(levels, axis=1).astype(np.float32) + QUIETEST_DB
    # Every few seconds is often enough. A high quantile, so that the pauses of talk or music do not set it.
    windows = sliding_window_view(np.pad(decibels, _USUAL_SLOTS // 2, mode="reflect"), _USUAL_SLOTS)
    usual = np.quantile(windows[::16], 0.6, axis=1).repeat(16)[:count]
    rise = decibels - np.maximum(usual, _LEAST_DB)
    runs = runs_of(rise > _RISE_DB[0])
    return [
        (first * _SLOT_SECONDS, float(np.interp(np.median(rise[first:end]), _RISE_DB, (0.3, 1))))
        for first, end in runs[lengths(runs) * _SLOT_SECONDS >= _SHORTEST_SECONDS]
        if first and (spoken[first:end] > 127).mean() < _MOST_SPOKEN
    ]
