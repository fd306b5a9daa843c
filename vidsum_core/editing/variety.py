"""More of what is already shown is worth less."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.ranges import covered
from vidsum_core.editing.candidates import Candidate
from vidsum_core.editing.timeline import Timeline
from vidsum_core.store.features import Floats

# The least share of its score that a candidate keeps beside a better one. `python -m benchmarks.ratings`
# checks it: a step firmer than the mildest discount with which summaries still touch three quarters of a video.
NEAR_WORTH = 0.85
_NEAR_WORTH_FIXED = 0.2  # in front of a fixed camera, what lies near is truly the same, unless someone speaks
_IDLE_WORTH = 0.15  # of a fixed camera's view with nothing in it
_FAINT_DISTANCE = 0.02  # 1 - cosine: something small changes the features no more than noise does
_LOOK_WEIGHT = 0.4
_TO_SPARE, _SPARE_CANDIDATES = 1.5, 4  # more than the budget is ranked, so that the knapsack has a choice
_REACH = 500  # candidates further apart than this are not compared, which keeps the time linear


def discounted_scores(
    timeline: Timeline, candidates: list[Candidate], scores: Floats, budget_seconds: float
) -> Floats:
    """Take the best candidate, discount those like it or near it, and go on until there is enough.

    Each one taken gets the worth that it had at its turn; the rest get zero.
    """
    samples = [timeline.samples_in(each.start_seconds, each.end_seconds) for each in candidates]
    interest, events, slides, is_spoken = _contents(timeline, samples)
    worth = interest * [
        timeline.mean_in(scores, each.start_seconds, each.end_seconds) + 1e-9 for each in candidates
    ]
    looks = _looks(timeline, samples)
    middles = np.array([each.start_seconds + each.duration_seconds / 2 for each in candidates])
    # The distance between those taken, if they were spread evenly.
    durations = np.array([each.duration_seconds for each in candidates])
    usual_seconds = durations.mean()
    spread_seconds = usual_seconds * (np.ptp(middles) + usual_seconds) / (_TO_SPARE * budget_seconds)
    enough_seconds = _TO_SPARE * budget_seconds + _SPARE_CANDIDATES * usual_seconds
    new_look, new_time, taken = np.ones(len(worth)), np.ones(len(worth)), np.zeros(len(worth))
    # More than any score, and the same for any length: every event is shown before any is shown at length.
    first_sight = ((events >= 0) & ~is_spoken) * 2 * usual_seconds / durations
    current = worth + first_sight * interest
    least = np.where(is_spoken | (timeline.events is None), NEAR_WORTH, _NEAR_WORTH_FIXED)
    while enough_seconds > 0 and current.max() > 0:
        best = int(current.argmax())
        taken[best], worth[best] = current[best], 0
        enough_seconds -= candidates[best].duration_seconds
        if slides[best] >= 0:  # it is shown again only for what is said over it
            is_same = (slides == slides[best]) & ~is_spoken
            worth[is_same] = current[is_same] = 0
        near = slice(max(0, best - _REACH), best + _REACH)
        first_sight[near][events[near] == events[best]] = 0
        new_look[near] *= 1 - _LOOK_WEIGHT * np.clip(looks[near] @ looks[best], 0, 1) ** 2
        close = np.exp(-(((middles[near] - middles[best]) / spread_seconds) ** 2))
        new_time[near] = np.minimum(new_time[near], 1 - close)
        kept = least[near] + (1 - least[near]) * new_look[near] * new_time[near]
        current[near] = worth[near] * kept + first_sight[near] * interest[near]
    return taken


def _contents(
    timeline: Timeline, samples: list[slice]
) -> tuple[Floats, NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
    """For each candidate: a factor for what goes on in it, its event and its slide or -1, and if it has speech."""
    times, happenings = timeline.times_seconds, timeline.happenings
    is_spoken, events, slides = (
        covered(timeline.sentences, times),
        np.full(len(times), -1),
        np.full(len(times), -1),
    )
    interest = np.ones(len(times))
    if happenings:
        slides = happenings.slides
    if timeline.events is not None:
        events = np.where(
            covered(timeline.events, times), timeline.events[:, 0].searchsorted(times, "right"), -1
        )
        interest = np.where(is_spoken, 1, np.where(events >= 0, _presence(timeline, events), _IDLE_WORTH))
    return (
        np.array([interest[rows].mean() for rows in samples]),
        np.array([events[rows].max() for rows in samples]),
        np.array([slides[(rows.start + rows.stop) // 2] for rows in samples]),
        np.array([is_spoken[rows].any() for rows in samples]),
    )


def _presence(timeline: Timeline, events: NDArray[np.intp]) -> Floats:
    """An event begins and ends with shadows. Its heart is where the picture is least like the idle view."""
    if timeline.features is None or (events >= 0).all():
        return np.ones(len(events))
    directions = timeline.features.directions
    idle = directions.mean(axis=0, dtype=np.float32, where=(events < 0)[:, None])
    likeness = np.einsum("ij,j->i", directions, idle / (np.linalg.norm(idle) + 1e-9))
    distances, furthest = np.maximum(1 - likeness, 0) + _FAINT_DISTANCE, np.zeros(events.max() + 2)
    np.maximum.at(furthest, events, distances)
    return np.asarray(np.minimum(2 * distances / furthest[events], 1))


def _looks(timeline: Timeline, samples: list[slice]) -> NDArray[np.float32]:
    """What sets each candidate apart from the video's usual picture, as a unit vector."""
    if timeline.features is None:
        return np.zeros((len(samples), 1), np.float32)
    directions = timeline.features.directions
    looks = np.empty((len(samples), directions.shape[1]), np.float32)
    for look, rows in zip(looks, samples, strict=True):
        look[:] = directions[rows].mean(axis=0, dtype=np.float32)
    looks -= looks.mean(axis=0)
    looks /= np.sqrt(np.einsum("ij,ij->i", looks, looks))[:, None] + 1e-6  # `norm` would copy them
    return looks
