"""What happens in a video, read from its activity track: motion, slides, and a fixed camera's events."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.activity import SIDE
from vidsum_core.analysis.cards import is_plain
from vidsum_core.base.ranges import Ranges, lengths, merged, runs_of
from vidsum_core.store.analysis import Analysis

Mask = NDArray[np.bool_]

_PAUSE_SECONDS = 1.6  # motion that stops for no longer than this is one event
_ALONE_SECONDS = 4.6  # a slow mover shows more often than this, since the meter's reference is never older
# A line of text, in cells of the 32 by 32 grid: its height, its ticking digits, and the date before them.
_CLOCK_ROWS, _TICKING_COLUMNS, _CLOCK_COLUMNS = 4, 6, 14
# Every ten seconds a clock shows all of its digits, and even a faint one is seen to change.
_TICK_SECONDS, _TICKING_SHARE = (3.0, 10.0), 0.74
# Writing has strong contrast, and most of what is not background is edges.
_SLIDE_CONTRAST, _SLIDE_EDGES, _LEAST_INK = 0.25, 0.12, 0.01
_LEAST_IDLE_SHARE = 0.1
_LEAST_SAMPLES = 4
_SECONDS_A_PLACE = 300  # besides two, such as by daylight and by infrared


@dataclass(frozen=True)
class Happenings:
    active: Ranges  # in which something moves, or a slide is shown
    events: Ranges | None  # None unless it is a fixed camera that is sometimes idle
    slides: NDArray[np.int32]  # for each sample, which slide it shows, or -1
    slide_starts: NDArray[np.intp]  # the first sample of each slide that follows another

    @classmethod
    def of(cls, analysis: Analysis, activity: NDArray[np.void]) -> Self:
        times, duration = analysis.features.times_seconds, analysis.duration_seconds
        rows = _changed_rows(activity, times)
        has_changed, is_slide = np.asarray(rows.any(axis=1)), _is_slide(analysis.measures)
        settles = has_changed & ~np.append(has_changed[1:], False)
        is_step = settles & ~np.append(False, has_changed[:-1])
        slide_time = np.append(times, duration)[runs_of(is_slide)]
        active = merged(np.concatenate([_motion(rows, is_step, times), slide_time]), _PAUSE_SECONDS)
        # A picture is recognised only once it has come to rest, a sample later.
        views = np.where(settles, np.append(activity["view"][1:], activity["view"][-1]), activity["view"])
        return cls(
            active,
            active if _is_fixed_camera(activity, active, duration) else None,
            np.where(is_slide, views, -1),
            np.flatnonzero(is_step & is_slide),
        )


def _motion(rows: Mask, is_step: Mask, times: NDArray[np.float64]) -> Ranges:
    """The time up to each change. A small one that stands alone is a clock's minute, or a flaw of the codec."""
    changes = np.flatnonzero(rows.any(axis=1))
    # Something slow shows in single samples, in about the same place, and has been moving between them.
    is_linked = (np.diff(times[changes]) < _ALONE_SECONDS) & (rows[changes[1:]] & rows[changes[:-1]]).any(
        axis=1
    )
    follows, precedes = (
        np.append(False, is_linked)[: len(changes)],
        np.append(is_linked, False)[: len(changes)],
    )
    since = np.where(follows & is_step[changes], np.roll(changes, 1), np.maximum(changes - 1, 0))
    counts = follows | precedes | (rows[changes].sum(axis=1) > _CLOCK_ROWS) | ~is_step[changes]
    return np.stack([times[since[counts]], times[changes[counts]]], axis=1)


def _changed_rows(activity: NDArray[np.void], times: NDArray[np.float64]) -> Mask:
    """For each sample, the rows in which a cell changed, not counting those of a burned-in clock."""
    bits = activity["changed"]
    slots = np.flatnonzero(np.diff(times // np.clip(times[-1] / 4, *_TICK_SECONDS), prepend=-1))
    by_slot = np.unpackbits(np.bitwise_or.reduceat(bits, slots), axis=1)
    ticking = by_slot.mean(axis=0).reshape(SIDE, SIDE) > _TICKING_SHARE
    clock = np.zeros((SIDE, SIDE), bool)
    for top, bottom in runs_of(ticking.any(axis=1)) if len(slots) > 2 else ():
        columns = np.flatnonzero(ticking[top:bottom].any(axis=0))
        if bottom - top <= _CLOCK_ROWS and np.ptp(columns) < _TICKING_COLUMNS:
            clock[max(top - 1, 0) : bottom + 1, max(columns[-1] - _CLOCK_COLUMNS, 0) : columns[-1] + 3] = True
    return np.asarray((bits & np.packbits(~clock)).reshape(-1, SIDE, SIDE // 8).any(axis=2))


def _is_slide(measures: NDArray[np.void]) -> Mask:
    ink = 1 - measures["background"]
    is_writing = (ink > _LEAST_INK) & (measures["sharpness"] > _SLIDE_EDGES * ink * measures["contrast"])
    return np.asarray(is_plain(measures) & (measures["contrast"] > _SLIDE_CONTRAST) & is_writing)


def _is_fixed_camera(activity: NDArray[np.void], active: Ranges, duration_seconds: float) -> bool:
    """It stays in one place. A slide show of photographs is as still, but each of its pictures is another."""
    is_idle_at_times = lengths(active).sum() <= (1 - _LEAST_IDLE_SHARE) * duration_seconds
    stays = activity["places"][-1] <= 2 + duration_seconds / _SECONDS_A_PLACE
    return bool(is_idle_at_times and stays and len(activity) >= _LEAST_SAMPLES)
