"""The product's own selection. The papers' rule, kept for evaluation, is in `keyshots`."""

import math
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from vidsum_core.base.errors import UnreadableVideoError, VidsumError
from vidsum_core.base.ranges import NO_RANGES, covered, lengths, without
from vidsum_core.editing.binding import Binding
from vidsum_core.editing.candidates import (
    SHORTEST_PART_SECONDS,
    Candidate,
    candidates_of,
    joined,
    total_seconds,
)
from vidsum_core.editing.keyed import at_keyframes, loses_little
from vidsum_core.editing.knapsack import knapsack
from vidsum_core.editing.marks import NO_MARKS, Marks
from vidsum_core.editing.summary import Span
from vidsum_core.editing.timeline import EPSILON_SECONDS, Timeline, first_from, last_by, range_at
from vidsum_core.editing.variety import discounted_scores
from vidsum_core.store.features import Floats

_CANDIDATE_SECONDS = (2.2, 5.0)  # for the smallest budgets, and for the largest
_CANDIDATES_A_SUMMARY = 8
_NOTHING_SECONDS = 2.5  # enough to see that nothing happens
_KNAPSACK_STEP_SECONDS = 0.02
_MOST_KNAPSACK_STEPS = 20_000
_NEARLY = 0.9
_GROWTH_SECONDS = 0.5
_FULL_ENOUGH = 0.92
_ROUNDING_SECONDS = 1e-5  # kept spare, so that no sum of rounded times passes the budget


def select_parts(
    timeline: Timeline,
    scores: Floats,
    budget_seconds: float,
    marks: Marks = NO_MARKS,
    keyed: Timeline | None = None,
) -> list[Span]:
    """Never empty, and over budget only if the kept ranges alone are.

    `keyed` is the same video, where its picture can be copied. Its parts are taken if they lose little.
    """
    useful_seconds = min(budget_seconds, _NOTHING_SECONDS) if timeline.is_idle else budget_seconds
    parts, fill_seconds = _everything(timeline), useful_seconds - _ROUNDING_SECONDS
    is_copy = False
    if not parts or total_seconds(parts) > useful_seconds + EPSILON_SECONDS:
        parts = _best_parts(timeline, scores, fill_seconds)
        if keyed and (copies := _best_copies(keyed, scores, parts, fill_seconds)):
            parts, is_copy = copies, True
    if marks:
        # The choice is made without the marks and then corrected, so that one mark moves little else.
        binding, unmarked_seconds = Binding.of(marks, timeline), total_seconds(parts)
        parts = _obeying(timeline, scores, parts, binding, budget_seconds)
        if keyed and is_copy and parts and total_seconds(parts) < unmarked_seconds - EPSILON_SECONDS:
            _refill(keyed, scores, parts, binding, fill_seconds)
        # A copy that is nearly full stays a copy.
        enough_seconds = unmarked_seconds * (_FULL_ENOUGH if is_copy else 1)
        if not parts or total_seconds(parts) < enough_seconds - EPSILON_SECONDS:
            _refill(timeline, scores, parts, binding, fill_seconds)
    return spans_of(timeline, scores, parts)


def _best_copies(
    keyed: Timeline, scores: Floats, best: list[Candidate], budget_seconds: float
) -> list[Candidate]:
    """The best parts moved to keyframes, or else a new choice among keyframes. None if both lose too much."""
    moved = at_keyframes(keyed, scores, best)
    grow(keyed, scores, moved, budget_seconds, across_cuts=False)
    if loses_little(keyed, scores, best, moved):
        return moved
    strictest, candidates = _enough_candidates(keyed, budget_seconds)
    anew = _best_parts(keyed, scores, budget_seconds) if candidates and strictest is keyed else []
    return anew if loses_little(keyed, scores, best, anew) else []


def ranked(
    timeline: Timeline, candidates: list[Candidate], scores: Floats, budget_seconds: float
) -> list[Candidate]:
    """Best first. Those that the budget could never reach follow in the order of their plain scores."""
    if not candidates:
        return []
    worth = discounted_scores(timeline, candidates, scores, budget_seconds)
    plain = np.array([_score(timeline, scores, each) for each in candidates])
    return [candidates[index] for index in np.lexsort((-plain, -worth))]


def spans_of(timeline: Timeline, scores: Floats, parts: list[Candidate]) -> list[Span]:
    return [
        Span(
            start_seconds=round(part.start_seconds, 6),
            end_seconds=round(part.end_seconds, 6),
            score=round(_score(timeline, scores, part), 4),
        )
        for part in parts
    ]


def _obeying(
    timeline: Timeline, scores: Floats, parts: list[Candidate], binding: Binding, budget_seconds: float
) -> list[Candidate]:
    """With all that is kept and nothing that is dropped. The weakest parts make room."""
    kept, free = binding.kept_parts(), [piece for part in parts for piece in binding.unmarked(part)]
    excess = total_seconds(kept + free) - budget_seconds
    for part in sorted(free, key=lambda part: _score(timeline, scores, part)):
        if excess > _ROUNDING_SECONDS:
            excess -= part.duration_seconds
            spare = -excess - _ROUNDING_SECONDS
            if np.isclose(binding.kept[:, 0], part.end_seconds, rtol=0).any():  # it stays joined to that
                part.start_seconds = timeline.start_from(part.end_seconds - spare)
            else:
                part.end_seconds = timeline.end_by(part.start_seconds + spare)
            if part.duration_seconds < SHORTEST_PART_SECONDS:
                free.remove(part)
            else:
                excess += part.duration_seconds
    return joined(sorted(kept + free))


def _refill(
    timeline: Timeline, scores: Floats, parts: list[Candidate], binding: Binding, budget_seconds: float
) -> None:
    """With the runners-up. What lies beside a dropped range is probably more of the same, and comes last."""
    looser, candidates = _enough_candidates(timeline, budget_seconds)
    allowed = [
        each
        for each in ranked(looser, candidates, scores, budget_seconds)
        if not binding.is_near_drop(each, 0)
    ]
    allowed.sort(key=lambda each: binding.is_near_drop(each, SHORTEST_PART_SECONDS))
    looser = binding.narrowed(looser)
    _add_more(looser, parts, allowed, budget_seconds)
    if not parts:
        left = without(np.array([[timeline.entries_seconds[0], timeline.exits_seconds[-1]]]), binding.dropped)
        rest = replace(timeline, wanted=looser.wanted if len(looser.wanted) else left)
        found = _best_parts(rest, scores, budget_seconds) if len(left) else []
        parts += [piece for part in found for piece in binding.unmarked(part)]
    if not parts:
        raise VidsumError("its marks drop all of it: withdraw one, or leave the video out with --exclude")
    if total_seconds(parts) < _FULL_ENOUGH * budget_seconds and len(looser.wanted):
        grow(looser, scores, parts, budget_seconds, across_cuts=True)


def _everything(timeline: Timeline) -> list[Candidate]:
    """All that is worth showing."""
    parts = [
        Candidate(first_from(timeline.entries_seconds, low), last_by(timeline.exits_seconds, high))
        for low, high in timeline.wanted
    ]
    shortest = SHORTEST_PART_SECONDS if len(parts) > 1 else EPSILON_SECONDS
    return [part for part in parts if part.duration_seconds >= shortest]


def _best_parts(timeline: Timeline, scores: Floats, budget_seconds: float) -> list[Candidate]:
    timeline, candidates = _enough_candidates(timeline, budget_seconds)
    if not candidates and timeline.copied:
        raise UnreadableVideoError(
            "no part within the budget can be copied from a keyframe: leave out --lossless"
        )
    if not candidates:  # the budget is shorter than a frame
        start = float(timeline.times_seconds[scores.argmax()])
        return [Candidate(start, start + budget_seconds)]
    worth = discounted_scores(timeline, candidates, scores, budget_seconds)
    best_first = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]
    # Each pays for the gap to the next, so that there is always room to join two neighbours.
    costs = np.array([each.reach_seconds - each.start_seconds for each in candidates])
    # Seconds that the knapsack leaves are not lost: they go to what came closest. So nothing poor is taken to fit.
    closest = best_first[
        min(int(costs[best_first].cumsum().searchsorted(budget_seconds)), len(best_first) - 1)
    ]
    steps = min(math.ceil(budget_seconds / _KNAPSACK_STEP_SECONDS), _MOST_KNAPSACK_STEPS)
    weights = np.ceil(np.minimum(costs / budget_seconds, 1) * steps - 1e-9)
    # Sentences cannot take up a few seconds, so there the rest is lost.
    rest_worth = 0 if len(timeline.sentences) else _NEARLY * worth[closest]
    chosen = knapsack((worth - rest_worth) * costs, weights, steps)
    parts = joined([replace(candidates[index]) for index in chosen])
    _add_more(
        timeline, parts, [candidates[i] for i in best_first[~np.isin(best_first, chosen)]], budget_seconds
    )
    grow(timeline, scores, parts, budget_seconds, across_cuts=False)
    if total_seconds(parts) < _FULL_ENOUGH * budget_seconds:
        grow(timeline, scores, parts, budget_seconds, across_cuts=True)
    return parts


def _enough_candidates(timeline: Timeline, budget_seconds: float) -> tuple[Timeline, list[Candidate]]:
    """With the strictest timeline that can fill half of the budget."""
    events = timeline.events
    wished = min(max(budget_seconds / _CANDIDATES_A_SUMMARY, _CANDIDATE_SECONDS[0]), _CANDIDATE_SECONDS[1])
    if events is not None and len(events):  # room for each event
        wished = max(min(wished, 0.8 * budget_seconds / len(events)), SHORTEST_PART_SECONDS)
    # A little short, so that snapping to frames does not push the last of a few out of the budget.
    usual = _FULL_ENOUGH * budget_seconds / max(1, round(budget_seconds / wished))
    enough = min(budget_seconds, lengths(timeline.wanted).sum()) / 2
    best: tuple[Timeline, list[Candidate]] = timeline, []
    for looser, shortest in _ever_looser(timeline, min(SHORTEST_PART_SECONDS, 0.8 * budget_seconds)):
        if (not best[1] or shortest) and total_seconds(best[1]) < enough:
            candidates = candidates_of(looser, usual, shortest, budget_seconds)
            best = max(best, (looser, candidates), key=lambda each: total_seconds(each[1]))
    return best


def _ever_looser(timeline: Timeline, shortest_seconds: float) -> Iterator[tuple[Timeline, float]]:
    """A flash of another shot is the least harm, then a cut in speech, then a very short part, then a card."""
    yield timeline, shortest_seconds
    yield replace(timeline, avoids_flashes=False), shortest_seconds
    yield replace(timeline, sentences=NO_RANGES), shortest_seconds
    timeline = replace(timeline, sentences=NO_RANGES, avoids_flashes=False)
    yield timeline, shortest_seconds
    yield timeline, 0
    yield replace(timeline, wanted=np.array([[0, timeline.exits_seconds[-1]]])), 0


def grow(
    timeline: Timeline, scores: Floats, parts: list[Candidate], budget_seconds: float, across_cuts: bool
) -> None:
    """Spend what is left on the parts' edges, a little at a time, best part first."""
    total = -1.0
    while total_seconds(parts) > total + EPSILON_SECONDS:
        total = total_seconds(parts)
        spare = budget_seconds - total
        for index in sorted(range(len(parts)), key=lambda index: -_score(timeline, scores, parts[index])):
            part = parts[index]
            before = parts[index - 1].end_seconds if index else -math.inf
            after = parts[index + 1].start_seconds if index + 1 < len(parts) else math.inf
            for side, neighbour in ((1, after), (-1, before)):
                spare -= _move_edge(timeline, part, side, neighbour, spare, across_cuts)
        parts[:] = joined([Candidate(part.start_seconds, part.end_seconds) for part in parts])


def _move_edge(
    timeline: Timeline, part: Candidate, side: int, neighbour: float, spare: float, across_cuts: bool
) -> float:
    """Move the end (side 1) or the start (side -1) outwards by one step. Returns the seconds gained."""
    edge = part.end_seconds if side > 0 else part.start_seconds
    inside = edge - side * 2 * EPSILON_SECONDS
    to_wanted, to_shot = (
        side * (range_at(ranges, inside)[side > 0] - edge) for ranges in (timeline.wanted, timeline.shots)
    )
    if not covered(timeline.wanted, inside):  # a kept range may lie anywhere
        return 0
    gap = side * (neighbour - edge)
    if gap <= min(spare, to_wanted + EPSILON_SECONDS, SHORTEST_PART_SECONDS + _GROWTH_SECONDS):
        step = gap
    else:
        room = min(spare, to_wanted, math.inf if across_cuts else to_shot)
        room = min(room, gap - SHORTEST_PART_SECONDS) if gap <= to_wanted + EPSILON_SECONDS else room
        allowed = timeline.ends_seconds if side > 0 else timeline.starts_seconds
        further, nearer = (first_from, last_by)[::side]
        step = side * (further(allowed, edge + side * _GROWTH_SECONDS) - edge)
        step = step if step <= room else max(side * (nearer(allowed, edge + side * room) - edge), 0)
    if side > 0:
        part.end_seconds += step
    else:
        part.start_seconds -= step
    return step


def _add_more(
    timeline: Timeline, parts: list[Candidate], best_first: list[Candidate], budget_seconds: float
) -> None:
    """As much as fits of the candidates that were left out: on the edge of a part, or well apart from all."""
    spare = budget_seconds - total_seconds(parts)
    for each in best_first:
        index = bisect(parts, each)
        before = parts[index - 1] if index else Candidate(-math.inf, -math.inf, -math.inf)
        after = parts[index].start_seconds if index < len(parts) else math.inf
        joins_before = before.reach_seconds >= each.start_seconds - EPSILON_SECONDS
        start = before.end_seconds if joins_before else each.start_seconds
        end = after if each.reach_seconds >= after - EPSILON_SECONDS else each.end_seconds
        if end - start > spare and end == after and not joins_before:
            start = timeline.start_from(end - spare)
        elif end - start > spare:
            end = timeline.end_by(start + spare)
        gaps = start - before.end_seconds, after - end
        lengths_seconds = [gap for gap in gaps if gap > EPSILON_SECONDS] + [end - start] * (
            min(gaps) > EPSILON_SECONDS
        )
        if end > start and min(gaps) >= 0 and min(lengths_seconds, default=math.inf) >= SHORTEST_PART_SECONDS:
            parts.insert(index, Candidate(start, end, each.reach_seconds if end == each.end_seconds else end))
            parts[:] = joined(parts)
            spare = budget_seconds - total_seconds(parts)


def _score(timeline: Timeline, scores: Floats, part: Candidate) -> float:
    return timeline.mean_in(scores, part.start_seconds, part.end_seconds)
