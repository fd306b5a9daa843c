"""What is worth showing of a video, and where a part of it may begin and end."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.cards import picture_kinds
from vidsum_core.analysis.happenings import Happenings
from vidsum_core.analysis.shots import shot_start_seconds
from vidsum_core.base.ranges import NO_RANGES, Ranges, covered, lengths, merged, runs_of, shared, widened
from vidsum_core.media.info import COPY_END, COPY_START, ONE_SHOT
from vidsum_core.store.analysis import Analysis
from vidsum_core.store.features import Features, Floats

Times = NDArray[np.float64]

EPSILON_SECONDS = 1e-7
BREATH_SECONDS = 0.2  # kept before and after a sentence
_CLEAR_SECONDS = 0.5  # left between a part and the sentence that it leaves out
_FLASH_SECONDS = 0.75  # less than this of a shot, at the edge of a part, reads as a flash
_AROUND_EVENT_SECONDS = 1.0
_RARE_SHARE = 0.5  # where less of the time is eventful, the rest is left out
_HELD_FRAME_SECONDS, _HELD_STEP_SECONDS = 0.25, 0.1  # a frame held for longer may be cut, in these steps
_SPARSE_SAMPLES_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class Timeline:
    times_seconds: Times  # of the samples
    features: Features | None
    shots: Ranges  # time that is surely of one shot. The cuts lie somewhere in the gaps
    wanted: Ranges  # no part reaches outside these
    entries_seconds: Times  # where the stream lets a part begin
    exits_seconds: Times
    sentences: Ranges = field(default_factory=lambda: NO_RANGES)
    happenings: Happenings | None = None
    copied: bool = False
    avoids_flashes: bool = True

    @classmethod
    def of_analysis(
        cls,
        analysis: Analysis,
        shot_starts: NDArray[np.int64],
        happenings: Happenings | None = None,
        sentences: Ranges = NO_RANGES,
        copied: bool = False,
    ) -> Self:
        times, duration = analysis.features.times_seconds, analysis.duration_seconds
        kinds = picture_kinds(analysis.measures, np.diff(times, append=duration))
        firsts = np.union1d(shot_starts, np.flatnonzero(np.diff(kinds)) + 1)
        frames = analysis.frames.times_seconds
        frames = np.append(frames[(frames >= times[0]) & (frames < duration)], duration)
        shots = _known_shots(analysis, firsts)
        runs = runs_of(kinds[firsts] == kinds.min())
        wanted = np.stack([shots[runs[:, 0], 0], shots[runs[:, 1] - 1, 1]], axis=1)
        wanted[-1, 1] = duration if runs[-1, 1] == len(shots) else wanted[-1, 1]
        if happenings and happenings.events is not None and len(happenings.events) + len(sentences):
            eventful = merged(np.concatenate([happenings.events, sentences]))
            around = shared(wanted, merged(widened(eventful, _AROUND_EVENT_SECONDS, _AROUND_EVENT_SECONDS)))
            if lengths(eventful).sum() < _RARE_SHARE * duration and len(around) + len(sentences):
                wanted = around
        # What is said counts whatever the picture shows.
        spoken = widened(sentences, _CLEAR_SECONDS, _CLEAR_SECONDS).clip(frames[0], duration)
        wanted = merged(np.concatenate([wanted, spoken]))
        exits = _with_steps_in_held_frames(frames)
        entries = exits[:-1] if len(sentences) else frames[:-1]
        timeline = cls(times, analysis.features, shots, wanted, entries, exits, sentences, happenings)
        return timeline.from_keyframes(analysis) if copied else timeline

    def from_keyframes(self, analysis: Analysis, start_flags: int = COPY_START) -> Self:
        """Parts begin and end only where the stream can be cut without encoding."""
        exits = np.union1d(analysis.frames.times_with(COPY_END), analysis.duration_seconds)
        return replace(
            self, entries_seconds=analysis.frames.times_with(start_flags), exits_seconds=exits, copied=True
        )

    @classmethod
    def of_shots(
        cls,
        features: Features | None,
        times_seconds: Times,
        shot_starts: NDArray[np.int64],
        duration_seconds: float,
    ) -> Self:
        """For a data set, whose shots are given and whose pictures are not."""
        edges = np.append(times_seconds[np.unique(shot_starts)], duration_seconds)
        shots = np.stack([edges[:-1], edges[1:]], axis=1)
        exits = _with_steps_in_held_frames(np.append(times_seconds, duration_seconds))
        return cls(times_seconds, features, shots, merged(shots), times_seconds, exits)

    @property
    def events(self) -> Ranges | None:
        """None unless it is a fixed camera."""
        return self.happenings.events if self.happenings else None

    @property
    def is_idle(self) -> bool:
        """A fixed camera before which nothing moves and nobody speaks."""
        return self.events is not None and not len(self.events) + len(self.sentences)

    @cached_property
    def starts_seconds(self) -> Times:
        """Every time at which a part may begin: clear of the next cut, and not within a sentence."""
        times = self.entries_seconds + EPSILON_SECONDS
        is_clean = covered(widened(self.shots, 0, -_FLASH_SECONDS), times) | (not self.avoids_flashes)
        is_spoken = covered(_padded(self.sentences, BREATH_SECONDS, _CLEAR_SECONDS), times)
        # Speech that is under way when the video begins cannot be helped.
        is_spoken[:1] = False
        return self.entries_seconds[covered(self.wanted, times) & is_clean & ~is_spoken]

    @cached_property
    def ends_seconds(self) -> Times:
        """The mirror image of `starts_seconds`."""
        times = self.exits_seconds - EPSILON_SECONDS
        is_clean = covered(widened(self.shots, -_FLASH_SECONDS, 0), times) | (not self.avoids_flashes)
        is_spoken = covered(_padded(self.sentences, _CLEAR_SECONDS, BREATH_SECONDS), times)
        is_spoken[-1:] = False
        return self.exits_seconds[covered(self.wanted, times) & is_clean & ~is_spoken]

    def start_from(self, seconds: float) -> float:
        return first_from(self.starts_seconds, seconds)

    def end_by(self, seconds: float) -> float:
        return last_by(self.ends_seconds, seconds)

    def samples_in(self, start_seconds: float, end_seconds: float) -> slice:
        """Never empty: a sample speaks for the time up to the next, unless that follows at once."""
        times = self.times_seconds
        first, end = map(
            int, times.searchsorted((start_seconds - EPSILON_SECONDS, end_seconds - EPSILON_SECONDS))
        )
        if end > first and times[first] - start_seconds < _FLASH_SECONDS:
            return slice(first, end)
        return slice(max(first - 1, 0), max(end, 1))

    def mean_in(self, values: Floats, start_seconds: float, end_seconds: float) -> float:
        """Of a value for each sample, by the time that each speaks for."""
        rows = self.samples_in(start_seconds, end_seconds)
        edges = np.concatenate([[start_seconds], self.times_seconds[rows][1:], [end_seconds]])
        weights = edges[1:] - edges[:-1] + EPSILON_SECONDS
        return float(values[rows] @ weights / weights.sum())


def first_from(times: Times, seconds: float) -> float:
    index = times.searchsorted(seconds - EPSILON_SECONDS)
    return float(times[index]) if index < len(times) else math.inf


def last_by(times: Times, seconds: float) -> float:
    index = times.searchsorted(seconds + EPSILON_SECONDS)
    return float(times[index - 1]) if index else -math.inf


def range_at(ranges: Ranges, seconds: float) -> tuple[float, float]:
    """The one that holds this time, or else the one before it."""
    low, high = ranges[max(int(ranges[:, 0].searchsorted(seconds + EPSILON_SECONDS)) - 1, 0)]
    return float(low), float(high)


def _known_shots(analysis: Analysis, firsts: NDArray[np.int64]) -> Ranges:
    """A shot lasts through its last sample and what is flagged as one with it. A quick scan trusts some more."""
    times, starts = analysis.features.times_seconds, shot_start_seconds(analysis, firsts)
    last_seen = times[np.append(firsts[1:], len(times)) - 1]
    following = np.append(starts[1:], analysis.duration_seconds)
    doubtful = np.append(analysis.frames.times_without(ONE_SHOT), analysis.duration_seconds)
    ends = doubtful[np.minimum(np.searchsorted(doubtful, last_seen, "right"), len(doubtful) - 1)]
    unseen = following - last_seen
    ends = np.where(unseen >= _SPARSE_SAMPLES_SECONDS, np.maximum(ends, last_seen + unseen / 2), ends)
    return np.stack([starts, np.minimum(ends, following)], axis=1)


def _with_steps_in_held_frames(frames: Times) -> Times:
    held = np.flatnonzero(np.diff(frames) > _HELD_FRAME_SECONDS)
    steps = [
        np.arange(frames[i], frames[i + 1] - _HELD_STEP_SECONDS / 2, _HELD_STEP_SECONDS)[1:] for i in held
    ]
    return np.sort(np.concatenate([frames, *map(partial(np.round, decimals=6), steps)]))


def _padded(sentences: Ranges, before_seconds: float, after_seconds: float) -> Ranges:
    """Neither side takes more than 30% of a pause, so that even a short one holds a frame to cut at."""
    room = 0.3 * np.diff(sentences.ravel(), prepend=-np.inf, append=np.inf)[::2]
    before, after = np.minimum(before_seconds, room[:-1]), np.minimum(after_seconds, room[1:])
    return np.stack([sentences[:, 0] - before, sentences[:, 1] + after], axis=1)
