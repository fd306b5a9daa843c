"""The candidates for a summary: short pieces that begin and end cleanly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vidsum_core.editing.timeline import EPSILON_SECONDS, Stretch, Timeline
from vidsum_core.store.features import Floats


@dataclass(order=True, slots=True)
class Piece:
    start_seconds: float
    end_seconds: float

    @property
    def duration_seconds(self) -> float:
        return self.end_seconds - self.start_seconds


def cut_pieces(
    timeline: Timeline, scores: Floats, usual_seconds: float, shortest_seconds: float
) -> list[Piece]:
    """In time order. Long shots are carved around their peaks, and quick cuts are strung together."""
    totals = np.concatenate([[0], np.cumsum(scores, dtype=np.float64)])
    pieces: list[Piece] = []
    taken_until = float("-inf")
    for stretch in timeline.stretches:
        if stretch.duration_seconds >= shortest_seconds - EPSILON_SECONDS:
            pieces += _carved(timeline, stretch, totals, usual_seconds, shortest_seconds)
        elif stretch.start_seconds >= taken_until:
            end = timeline.clean_end(stretch.start_seconds, stretch.start_seconds + usual_seconds)
            piece = Piece(timeline.clean_start(stretch.start_seconds, end), end)
            if piece.duration_seconds >= shortest_seconds - EPSILON_SECONDS:
                pieces.append(piece)
                taken_until = end
    return sorted(piece for piece in pieces if piece.duration_seconds > 0)


def _carved(
    timeline: Timeline, stretch: Stretch, totals: Floats, usual_seconds: float, shortest_seconds: float
) -> Iterator[Piece]:
    times, entries = timeline.times_seconds, timeline.entries_seconds
    remaining = [(stretch.start_seconds, stretch.end_seconds)]
    while remaining and len(entries):
        low, high = remaining.pop()
        length = min(usual_seconds, high - low)
        marks = np.concatenate([[low], times[timeline.samples_in(low, high)]]).clip(low)
        starts = entries[np.searchsorted(entries, marks - EPSILON_SECONDS).clip(max=len(entries) - 1)]
        starts = starts[
            (starts >= low - EPSILON_SECONDS) & (starts + shortest_seconds <= high + EPSILON_SECONDS)
        ]
        if length <= EPSILON_SECONDS or not len(starts):
            continue
        starts = starts[starts <= max(starts[0], high - length + EPSILON_SECONDS)]
        firsts = np.searchsorted(times, starts - EPSILON_SECONDS).clip(max=len(times) - 1)
        ends = np.maximum(np.searchsorted(times, starts + length - EPSILON_SECONDS), firsts + 1)
        start = float(starts[np.argmax((totals[ends] - totals[firsts]) / (ends - firsts))])
        end = timeline.exit_by(min(start + length, high), start)
        if end > start:
            yield Piece(start, end)
            remaining += [(low, start), (end, high)]
