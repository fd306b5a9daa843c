"""Where a part may begin and end."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.shots import shot_start_seconds
from vidsum_core.editing.cards import FOOTAGE, picture_kinds
from vidsum_core.media.info import COPY_END, COPY_START
from vidsum_core.store.analysis import Analysis
from vidsum_core.store.features import Features

EPSILON_SECONDS = 1e-7
# Less than this of a shot, at the edge of a part, reads as a flash.
_GLIMPSE_SECONDS = 0.75
# A frame held for longer than this may be cut short.
_HELD_FRAME_SECONDS = 0.25
_SPARSE_SAMPLES_SECONDS = 3.0


@dataclass(frozen=True, slots=True)
class Stretch:
    """Time that is surely of one shot. The cuts lie somewhere in the gaps between stretches."""

    start_seconds: float
    end_seconds: float
    run: int  # stretches of one run have no card between them, so a part may span them

    @property
    def duration_seconds(self) -> float:
        return self.end_seconds - self.start_seconds


@dataclass(frozen=True)
class Timeline:
    times_seconds: NDArray[np.float64]  # of the samples
    duration_seconds: float
    stretches: list[Stretch]
    entries_seconds: NDArray[np.float64]  # frames that a part may begin with
    exits_seconds: NDArray[np.float64]  # times at which a part may end
    features: Features | None
    has_cards: bool = False
    copied: bool = False

    @classmethod
    def of_analysis(cls, analysis: Analysis, shot_starts: NDArray[np.int64], copied: bool = False) -> Self:
        """With `copied`, parts begin and end only where the stream can be cut without encoding."""
        times, duration = analysis.features.times_seconds, analysis.duration_seconds
        kinds = picture_kinds(analysis.measures, np.diff(times, append=duration))
        firsts = np.union1d(shot_starts, np.flatnonzero(np.diff(kinds)) + 1)
        lasts = np.append(firsts[1:], len(times)) - 1
        frames = analysis.frames.times_seconds[analysis.frames.times_seconds < duration]
        frames = np.append(frames[frames >= times[0]], duration)
        starts = shot_start_seconds(analysis, firsts)
        # A shot is known to last through its last sample. A quick scan must take some more on trust.
        ends = frames[np.minimum(np.searchsorted(frames, times[lasts], "right"), len(frames) - 1)]
        unseen = np.append(starts[1:], duration) - times[lasts]
        ends = np.where(unseen >= _SPARSE_SAMPLES_SECONDS, np.maximum(ends, times[lasts] + unseen / 2), ends)
        is_wanted = kinds[firsts] == kinds.min()
        runs = np.cumsum(~is_wanted)
        stretches = [
            Stretch(float(starts[i]), float(ends[i]), int(runs[i])) for i in np.flatnonzero(is_wanted)
        ]
        entries, exits = frames[:-1], frames
        if copied:
            entries = analysis.frames.times_with(COPY_START)
            exits = np.union1d(analysis.frames.times_with(COPY_END), duration)
        has_cards = kinds.max() != FOOTAGE and kinds.max() != kinds.min()
        return cls(times, duration, stretches, entries, exits, analysis.features, bool(has_cards), copied)

    @classmethod
    def of_shots(
        cls,
        features: Features | None,
        times_seconds: NDArray[np.float64],
        shot_starts: NDArray[np.int64],
        duration_seconds: float,
    ) -> Self:
        """For a data set, whose shots are given and whose pictures are not."""
        edges = np.append(times_seconds[np.unique(shot_starts)], duration_seconds).tolist()
        stretches = [Stretch(edges[index], edges[index + 1], 0) for index in range(len(edges) - 1)]
        exits = np.append(times_seconds, duration_seconds)
        return cls(times_seconds, duration_seconds, stretches, times_seconds, exits, features)

    def runs(self) -> list[Stretch]:
        """The time between cards, whatever cuts it holds."""
        starts = {stretch.run: stretch.start_seconds for stretch in reversed(self.stretches)}
        ends = {stretch.run: stretch.end_seconds for stretch in self.stretches}
        return [Stretch(starts[run], end, run) for run, end in ends.items()]

    def stretch_index(self, seconds: float) -> int:
        """Of the stretch that holds this time, or else of the one before it."""
        return bisect_right(self._starts, seconds + EPSILON_SECONDS) - 1

    def entry_from(self, seconds: float) -> float:
        index = np.searchsorted(self.entries_seconds, seconds - EPSILON_SECONDS)
        return float(self.entries_seconds[index]) if index < len(self.entries_seconds) else float("inf")

    def exit_by(self, seconds: float, start_seconds: float) -> float:
        """The last exit up to `seconds`, for a part that begins at `start_seconds`."""
        index = np.searchsorted(self.exits_seconds, seconds + EPSILON_SECONDS) - 1
        exit_seconds = float(self.exits_seconds[max(int(index), 0)])
        if not self.copied and (
            exit_seconds <= start_seconds or seconds - exit_seconds > _HELD_FRAME_SECONDS
        ):
            return int(seconds * 1e6) / 1e6
        return exit_seconds

    def clean_end(self, start_seconds: float, latest_seconds: float) -> float:
        """The latest end that passes no card and leaves no flash of another shot."""
        own = self.stretch_index(start_seconds)
        for index in range(bisect_left(self._starts, latest_seconds) - 1, own, -1):
            stretch = self.stretches[index]
            end = min(latest_seconds, stretch.end_seconds)
            if stretch.run == self.stretches[own].run and end - stretch.start_seconds >= _GLIMPSE_SECONDS:
                return self.exit_by(end, start_seconds)
        return self.exit_by(min(latest_seconds, self.stretches[own].end_seconds), start_seconds)

    def clean_start(self, earliest_seconds: float, end_seconds: float) -> float:
        """The mirror image of `clean_end`."""
        own = bisect_left(self._starts, end_seconds - EPSILON_SECONDS) - 1
        for stretch in self.stretches[max(self.stretch_index(earliest_seconds), 0) : own]:
            start = self.entry_from(max(earliest_seconds, stretch.start_seconds))
            if stretch.run == self.stretches[own].run and stretch.end_seconds - start >= _GLIMPSE_SECONDS:
                return start
        return self.entry_from(max(earliest_seconds, self.stretches[own].start_seconds))

    def samples_in(self, start_seconds: float, end_seconds: float) -> slice:
        """Never empty: between two samples, the earlier one speaks for the time."""
        first, end = np.searchsorted(
            self.times_seconds, (start_seconds - EPSILON_SECONDS, end_seconds - EPSILON_SECONDS)
        )
        return (
            slice(int(first), int(end)) if end > first else slice(max(int(first) - 1, 0), max(int(first), 1))
        )

    @cached_property
    def _starts(self) -> list[float]:
        return [stretch.start_seconds for stretch in self.stretches]
