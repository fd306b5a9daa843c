"""The candidates for an edit. They lie end to end, so that any two neighbours can be joined."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from vidsum_core.base.ranges import NO_RANGES, Ranges, shared
from vidsum_core.editing.timeline import BREATH_SECONDS, EPSILON_SECONDS, Timeline, first_from, last_by

SHORTEST_PART_SECONDS = 1.5  # and the shortest skip between two parts: less reads as a fault in the video


@dataclass(order=True, slots=True)
class Candidate:
    start_seconds: float
    end_seconds: float
    reach_seconds: float = 0  # the start of the next candidate if that follows at once, and else its own end

    @property
    def duration_seconds(self) -> float:
        return self.end_seconds - self.start_seconds

    def overlaps(self, ranges: Ranges) -> bool:
        return len(shared(np.array([[self.start_seconds, self.end_seconds]]), ranges)) > 0


def joined(parts: list[Candidate]) -> list[Candidate]:
    whole: list[Candidate] = []
    for part in parts:
        if (
            whole
            and part.start_seconds <= max(whole[-1].reach_seconds, whole[-1].end_seconds) + EPSILON_SECONDS
        ):
            part.start_seconds = whole.pop().start_seconds
        whole.append(part)
    return whole


def total_seconds(parts: list[Candidate]) -> float:
    return sum(part.duration_seconds for part in parts)


def candidates_of(
    timeline: Timeline, usual_seconds: float, shortest_seconds: float, budget_seconds: float
) -> list[Candidate]:
    """In time order. Each is about `usual_seconds` long, unless a sentence or quick cuts make it longer."""
    # None leaves a rest of the budget that is too short to use.
    longest_seconds = min(1.5 * usual_seconds, max(budget_seconds - shortest_seconds, usual_seconds))
    candidates = []
    for low, high in timeline.wanted:
        starts = _starts(timeline, low, high, usual_seconds, shortest_seconds)
        for start, following in pairwise([*starts, high]):
            end = timeline.end_by(following)
            if end - start > longest_seconds:
                enough = first_from(timeline.ends_seconds, start + shortest_seconds)
                end = timeline.end_by(min(max(start + usual_seconds, enough), end, start + budget_seconds))
            if end - start >= max(shortest_seconds - EPSILON_SECONDS, EPSILON_SECONDS):
                joins = following < high and following - end < SHORTEST_PART_SECONDS
                candidates.append(Candidate(start, end, following if joins else end))
    return candidates


def _starts(timeline: Timeline, low: float, high: float, usual: float, shortest: float) -> list[float]:
    """At shots, events and sentences, and evenly between those that lie far apart."""
    shots, sentences, events = (
        ranges[slice(*ranges[:, 0].searchsorted((low, high))), 0]
        for ranges in (
            timeline.shots,
            timeline.sentences,
            NO_RANGES if timeline.events is None else timeline.events,
        )
    )
    # The second before an event is added afterwards, if the budget has room for it.
    first = events[0] if len(events) and events[0] - low < shortest else low
    before_sentences = [last_by(timeline.starts_seconds, seconds - BREATH_SECONDS) for seconds in sentences]
    natural = sorted([*map(timeline.start_from, [first, *shots, *events]), *before_sentences])

    def has_room(start: float, end: float) -> bool:
        return timeline.end_by(end) - start >= max(shortest - EPSILON_SECONDS, EPSILON_SECONDS)

    kept: list[float] = []
    for start in natural:
        if start >= low - EPSILON_SECONDS and (
            not kept or (has_room(kept[-1], start) and has_room(start, high))
        ):
            kept.append(start)
    starts = []
    for first, end in pairwise([*(start for start in kept if start < high), high]):
        starts.append(first)
        count = min(math.ceil((end - first) / (1.2 * usual)), (end - first) // (1.1 * shortest or usual))
        for even in np.linspace(first, end, max(int(count), 1), endpoint=False)[1:]:
            start = timeline.start_from(even)
            if start < end and has_room(starts[-1], start) and has_room(start, end):
                starts.append(start)
    return starts
