"""The product's own selection. The papers' rule, kept for evaluation, is in `keyshots`."""

import math
from dataclasses import replace

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.editing.coverage import discounted_scores
from vidsum_core.editing.knapsack import knapsack
from vidsum_core.editing.pieces import Piece, cut_pieces
from vidsum_core.editing.summary import Span
from vidsum_core.editing.timeline import EPSILON_SECONDS, Stretch, Timeline
from vidsum_core.store.features import Floats

SHORTEST_PART_SECONDS = 1.5
_PIECE_SECONDS = (2.2, 5.0)  # for the smallest budgets, and for the largest
_PIECES_A_SUMMARY = 8
_KNAPSACK_STEP_SECONDS = 0.02
_MOST_KNAPSACK_STEPS = 20_000
_GROWTH_SECONDS = 0.5
_FULL_ENOUGH = 0.92
_ROUNDING_SECONDS = 1e-5  # kept spare, so that no sum of rounded times passes the budget


def select_parts(timeline: Timeline, scores: Floats, budget_seconds: float) -> list[Span]:
    """Never empty and never over budget."""
    parts = _everything(timeline)
    if not parts or parts[0].duration_seconds <= 0 or _total(parts) > budget_seconds + EPSILON_SECONDS:
        parts = _best_parts(timeline, scores, budget_seconds - _ROUNDING_SECONDS)
    return [
        Span(
            start_seconds=round(part.start_seconds, 6),
            end_seconds=round(part.end_seconds, 6),
            score=round(_score(timeline, scores, part), 4),
        )
        for part in parts
    ]


def _everything(timeline: Timeline) -> list[Piece]:
    """All that is worth showing."""
    if not timeline.has_cards:
        return [Piece(timeline.entry_from(0), timeline.duration_seconds)]
    runs = [
        Piece(timeline.entry_from(run.start_seconds), timeline.exit_by(run.end_seconds, run.start_seconds))
        for run in timeline.runs()
    ]
    return [run for run in runs if run.duration_seconds >= SHORTEST_PART_SECONDS]


def _best_parts(timeline: Timeline, scores: Floats, budget_seconds: float) -> list[Piece]:
    wished = min(max(budget_seconds / _PIECES_A_SUMMARY, _PIECE_SECONDS[0]), _PIECE_SECONDS[1])
    usual = budget_seconds / max(1, round(budget_seconds / wished))
    shortest = min(SHORTEST_PART_SECONDS, usual)
    pieces = cut_pieces(timeline, scores, usual, shortest)
    if _total(pieces) < budget_seconds / 2:  # the cuts come too fast to keep clear of
        timeline = replace(timeline, stretches=timeline.runs())
        pieces = cut_pieces(timeline, scores, usual, shortest) or cut_pieces(timeline, scores, usual, 0)
    if not pieces:  # a copy has no keyframe but in a card
        timeline = replace(timeline, stretches=[Stretch(0, timeline.duration_seconds, 0)])
        pieces = cut_pieces(timeline, scores, usual, 0)
    if not pieces:
        raise UnreadableVideoError(
            "no part within the budget can be copied from a keyframe: leave out --lossless"
        )
    worth = discounted_scores(timeline, pieces, scores, enough_seconds=1.5 * budget_seconds)
    step = max(_KNAPSACK_STEP_SECONDS, budget_seconds / _MOST_KNAPSACK_STEPS)
    step = usual / math.ceil(usual / step)  # so that rounding up costs a whole piece nothing
    chosen = knapsack(
        [value * piece.duration_seconds for value, piece in zip(worth, pieces, strict=True)],
        [math.ceil(piece.duration_seconds / step - 1e-5) for piece in pieces],
        round(budget_seconds / step),
    )
    parts = _joined(
        timeline, [Piece(pieces[i].start_seconds, pieces[i].end_seconds) for i in chosen], budget_seconds
    )
    parts = _grown(timeline, scores, parts, budget_seconds, across_cuts=False)
    if _total(parts) < _FULL_ENOUGH * budget_seconds:
        parts = _with_one_more(timeline, parts, [pieces[i] for i in worth.argsort()[::-1]], budget_seconds)
        parts = _grown(timeline, scores, parts, budget_seconds, across_cuts=True)
    return parts


def _joined(timeline: Timeline, parts: list[Piece], budget_seconds: float) -> list[Piece]:
    """Merge parts that touch, and close the small gaps that would show as jump cuts, as far as the budget goes."""
    spare = budget_seconds - _total(parts)
    joined: list[Piece] = []
    for part in sorted(parts):
        gap = part.start_seconds - joined[-1].end_seconds if joined else math.inf
        if gap <= EPSILON_SECONDS or (
            gap <= min(spare, SHORTEST_PART_SECONDS) and _run(timeline, part) == _run(timeline, joined[-1])
        ):
            spare -= max(gap, 0)
            joined[-1].end_seconds = max(joined[-1].end_seconds, part.end_seconds)
        else:
            joined.append(part)
    return joined


def _grown(
    timeline: Timeline, scores: Floats, parts: list[Piece], budget_seconds: float, across_cuts: bool
) -> list[Piece]:
    """Spend what is left on the parts' edges, a little at a time, best part first."""
    total = -1.0
    while _total(parts) > total + EPSILON_SECONDS:
        total = _total(parts)
        spare = budget_seconds - total
        for part in sorted(parts, key=lambda part: -_score(timeline, scores, part)):
            before = part.duration_seconds
            reach = min(spare, 2 * SHORTEST_PART_SECONDS if across_cuts else _GROWTH_SECONDS)
            first, last = (
                timeline.stretches[timeline.stretch_index(seconds)]
                for seconds in (part.start_seconds, part.end_seconds - 2 * EPSILON_SECONDS)
            )
            latest = min(part.end_seconds + reach, math.inf if across_cuts else last.end_seconds)
            part.end_seconds = max(part.end_seconds, timeline.clean_end(part.start_seconds, latest))
            reach -= part.duration_seconds - before
            earliest = max(part.start_seconds - reach, -math.inf if across_cuts else first.start_seconds)
            part.start_seconds = min(part.start_seconds, timeline.clean_start(earliest, part.end_seconds))
            spare -= part.duration_seconds - before
        parts = _joined(timeline, parts, budget_seconds)
    return parts


def _with_one_more(
    timeline: Timeline, parts: list[Piece], best_first: list[Piece], budget_seconds: float
) -> list[Piece]:
    spare = budget_seconds - _total(parts)
    for piece in best_first if spare >= SHORTEST_PART_SECONDS else []:
        extra = Piece(
            piece.start_seconds, timeline.clean_end(piece.start_seconds, piece.start_seconds + spare)
        )
        overlaps = any(
            p.start_seconds < extra.end_seconds and extra.start_seconds < p.end_seconds for p in parts
        )
        if extra.duration_seconds >= SHORTEST_PART_SECONDS and not overlaps:
            return _joined(timeline, [*parts, extra], budget_seconds)
    return parts


def _run(timeline: Timeline, part: Piece) -> int:
    return timeline.stretches[timeline.stretch_index(part.start_seconds)].run


def _score(timeline: Timeline, scores: Floats, part: Piece) -> float:
    return float(scores[timeline.samples_in(part.start_seconds, part.end_seconds)].mean())


def _total(parts: list[Piece]) -> float:
    return sum(part.duration_seconds for part in parts)
