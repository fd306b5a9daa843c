"""One edit of many videos. Each offers its moments in the selector's order, and one budget buys the best.

Videos are seen one at a time, and only a shortlist is held, whose length follows from the budget.
"""

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.ranges import Ranges, shared
from vidsum_core.editing.binding import Binding
from vidsum_core.editing.candidates import SHORTEST_PART_SECONDS, Candidate, candidates_of, joined
from vidsum_core.editing.choose import Scores, footage_of, timeline_of
from vidsum_core.editing.copies import Likeness
from vidsum_core.editing.edit import Edit, Part
from vidsum_core.editing.marks import Marks
from vidsum_core.editing.selector import grow, ranked, spans_of
from vidsum_core.editing.timeline import Timeline
from vidsum_core.editing.watchable import comparable, watchable
from vidsum_core.media.source import FoundVideo

_MOMENT_SECONDS = (1.7, 4.0)  # when there is barely room for every clip, and when there is plenty
_CROWDED_SECONDS = 3.0  # when there is no room for all, so that hurrying would gain nothing
_SHORTLIST = 3  # times the clips that could fit, since some will prove to be copies
_MOST_GROWTH_SECONDS = 1.5  # of one clip, from what its fellows leave of the budget


@dataclass(frozen=True)
class Pace:
    budget_seconds: float
    usual_seconds: float  # of a moment
    first_seconds: float  # the most that a video's first moment should take

    @classmethod
    def of(cls, budget_seconds: float, video_count: int) -> Self:
        fair = budget_seconds / video_count
        has_room = fair >= SHORTEST_PART_SECONDS
        usual = float(np.clip(0.75 * fair, *_MOMENT_SECONDS)) if has_room else _CROWDED_SECONDS
        usual = min(usual, 0.9 * budget_seconds)
        return cls(budget_seconds - 1e-4, usual, min(1.25 * usual, fair if has_room else math.inf))


@dataclass(frozen=True)
class Moment:
    is_first: bool  # of its video
    worth: float
    pieces: list[Candidate]  # what the marks leave of it


@dataclass(frozen=True, eq=False)
class Offer:
    video: FoundVideo
    worth: float  # of its first moment, whatever the marks say
    moments: list[Moment]
    kept: list[Candidate]
    is_marked: bool
    likeness: Likeness


def offer_of(
    video: FoundVideo, tracks: Tracks, scores: Scores, marks: Marks, pace: Pace, subject: Ranges | None = None
) -> Offer:
    """With no moments if nothing of it is worth showing. With a `subject`, only moments that touch it are."""
    timeline, scores = _timeline(tracks, pace), comparable(tracks, scores)
    shortest = min(SHORTEST_PART_SECONDS, 0.8 * pace.budget_seconds)
    candidates = candidates_of(timeline, pace.usual_seconds, shortest, pace.budget_seconds) or candidates_of(
        replace(timeline, avoids_flashes=False), pace.usual_seconds, shortest, pace.budget_seconds
    )
    if subject is not None:
        candidates = [each for each in candidates if each.overlaps(subject)]
    best_first = ranked(timeline, candidates, scores, pace.budget_seconds)
    # A long sentence must not cost other clips their moment, so the first is a brief one if there is any.
    if best_first:
        brief = min(best_first, key=lambda each: max(each.duration_seconds, pace.first_seconds))
        best_first.sort(key=lambda each: each is not brief)
        if brief.duration_seconds > pace.first_seconds:
            end = timeline.end_by(brief.start_seconds + pace.first_seconds - 1e-3)
            if end - brief.start_seconds >= shortest:
                best_first[0] = Candidate(brief.start_seconds, end)
    binding, moments = Binding.of(marks, timeline), list[Moment]()
    # A backbone answers weakly to what is empty, and that too compares between files.
    worths = scores * tracks.analysis.features.lengths
    offered_seconds, first_worth, worth = 0.0, 0.0, math.inf
    for rank, each in enumerate(best_first):
        if offered_seconds > pace.budget_seconds or (timeline.is_idle and moments):
            break
        own = timeline.mean_in(worths, each.start_seconds, each.end_seconds)
        # More of one clip is worth ever less.
        worth = min(worth, own / math.sqrt(1 + rank)) if rank else math.inf
        first_worth = first_worth or own / max(1, each.duration_seconds / (2 * pace.usual_seconds))
        pieces = binding.unmarked(each) if marks.ranges and binding.touches(each) else [each]
        if pieces or not binding.is_near_drop(each, 0):
            moments.append(Moment(not moments, worth if moments else first_worth, pieces))
            offered_seconds += _length(pieces)
    likeness = Likeness.of(tracks.analysis, tracks.activity, video.stamp.size_bytes)
    return Offer(video, first_worth, moments, binding.kept_parts(), bool(marks.ranges), likeness)


def shortlist(offers: Iterable[Offer], pace: Pace) -> tuple[list[Offer], list[Offer]]:
    """The best offers and all that have marks, best first; and the near copies that were taken out of them."""
    marked: list[Offer] = []

    def is_unmarked(offer: Offer) -> bool:
        marked.extend([offer] * offer.is_marked)
        return not offer.is_marked and bool(offer.moments)

    most = _SHORTLIST * math.ceil(pace.budget_seconds / pace.usual_seconds) + 20
    best = heapq.nlargest(most, filter(is_unmarked, offers), key=lambda offer: offer.worth)
    distinct: list[Offer] = []
    copies: list[Offer] = []
    for offer in sorted(best + marked, key=lambda offer: (-offer.worth, offer.video.source)):
        twins = [
            each
            for each in distinct
            if offer.worth and each.worth and offer.likeness.is_copy_of(each.likeness)
        ]
        if all(offer.likeness.is_better_than(twin.likeness) for twin in twins):
            distinct = [*(each for each in distinct if each not in twins), offer]
            copies += twins
        else:
            copies.append(offer)
    return distinct + [replace(copy, moments=[]) for copy in copies if copy.kept], copies


def spend(offers: list[Offer], pace: Pace) -> tuple[dict[Offer, list[Candidate]], float]:
    """Kept ranges first, then a moment of every video, then more. Also returns the seconds that are left."""
    parts = {offer: list(offer.kept) for offer in offers}
    spare = pace.budget_seconds - sum(map(_length, parts.values()))
    moments = [(moment, offer) for offer in offers for moment in offer.moments]
    for moment, offer in sorted(moments, key=lambda each: (not each[0].is_first, -each[0].worth)):
        if _length(moment.pieces) <= spare:
            more = joined(sorted(map(replace, parts[offer] + moment.pieces)))
            if (cost := _length(more) - _length(parts[offer])) <= spare:
                parts[offer], spare = more, spare - cost
    return {offer: chosen for offer, chosen in parts.items() if chosen}, spare


def parts_of(
    offer: Offer, chosen: list[Candidate], tracks: Tracks, scores: Scores, pace: Pace, spare_seconds: float
) -> tuple[Part, ...]:
    """Their edges take up some of the spare time, unless the user has had a say in them."""
    timeline, scores = _timeline(tracks, pace), comparable(tracks, scores)
    if spare_seconds > 0 and not offer.is_marked:
        most_seconds = _length(chosen) + min(spare_seconds, _MOST_GROWTH_SECONDS)
        grow(timeline, scores, chosen, most_seconds, across_cuts=False)
    return Edit.of(footage_of(tracks), spans_of(timeline, scores, chosen)).parts


def _timeline(tracks: Tracks, pace: Pace) -> Timeline:
    timeline = timeline_of(tracks, pace.budget_seconds)
    return replace(timeline, wanted=shared(timeline.wanted, watchable(tracks)))


def _length(parts: list[Candidate]) -> float:
    return sum(part.duration_seconds for part in parts)
