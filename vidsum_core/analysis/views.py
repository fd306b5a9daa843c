"""The image-text track. A view is a time in which the picture stays alike, and one of its stills stands for it."""

import io
import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vidsum_core.analysis.extract import stills_alone
from vidsum_core.analysis.image_text import ImageTextModel
from vidsum_core.base.heartbeat import beat, locked, pause
from vidsum_core.base.keys import key_of
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.media.source import SourceFile
from vidsum_core.store.analysis import Analysis
from vidsum_core.store.features import Features, Floats
from vidsum_core.store.stills import are_stills_whole, read_stills, still_times
from vidsum_core.store.store import Entry
from vidsum_core.store.tracks import Track, views_track

Views = NDArray[np.void]  # start_seconds, end_seconds, still_seconds, and a unit vector

# On average, at most. `python -m benchmarks.search` shows what this keeps of the figures.
SECONDS_A_VIEW = 4.0
_FEWEST_VIEWS = 6  # so that a short clip's few shots are all seen
_LONGEST_SECONDS = 30.0
_NOISE = 0.01  # joining two stills of a frozen picture costs less than this
_STILLS_A_ROUND = 256  # about five minutes. Views are chosen within a round, which keeps the time linear
_PICTURES_A_STEP = 32


def views_of(
    source: SourceFile,
    entry: Entry,
    analysis: Analysis,
    model: ImageTextModel,
    device: str,
    budget: ThreadBudget,
    on_share: Callable[[float], None] = beat,
) -> Views:
    """From the store, or made from its stills. The source is read only if they are lost."""
    track = views_track(model.named.key)
    if (views := entry.read(track)) is not None:
        return views
    with locked(entry.path("locks", ".lock")):
        if (views := entry.read(track)) is not None:
            return views
        if not are_stills_whole(entry.stills_path):
            stills_alone(source, entry, budget.threads)
        spans = view_spans(analysis.features, still_times(entry.stills_path), analysis.duration_seconds)
        # A run that was stopped goes on where it was.
        unfinished, made_from = Track(f"{track.name}-begun", track.version), key_of(spans.tolist())
        begun = entry.read(unfinished, made_from)
        vectors, saved = [] if begun is None else list(begun), 0
        for first in range(len(vectors), len(spans), _PICTURES_A_STEP):
            pause()
            stills = read_stills(entry.stills_path, spans[first : first + _PICTURES_A_STEP, 2].tolist())
            pictures = (Image.open(io.BytesIO(still.jpeg)) for still in stills)
            vectors += list(model.picture_vectors(pictures, device, budget).astype(np.float16))
            if len(vectors) > 1.02 * saved:  # ever more rarely, so that writing stays linear
                entry.write(unfinished, np.array(vectors), made_from)
                saved = len(vectors)
            on_share(len(vectors) / len(spans))
        entry.write(track, views := as_views(spans, np.array(vectors)))
        entry.track_path(unfinished).unlink(missing_ok=True)
    return views


def as_views(spans: Floats, vectors: Floats) -> Views:
    names = "start_seconds", "end_seconds", "still_seconds"
    views = np.empty(len(spans), [*((name, "f8") for name in names), ("vector", "f2", vectors.shape[1:])])
    for name, column in zip(views.dtype.names or (), (*spans.T, vectors), strict=True):
        views[name] = column
    return views


def view_spans(features: Features, stills_seconds: list[float], duration_seconds: float) -> Floats:
    """A row for each view: its start, its end and the time of its still. They lie end to end from zero."""
    times, stills = features.times_seconds, np.array(stills_seconds)
    rows = np.minimum(times.searchsorted(stills - 1e-5), len(times) - 1)
    # Between two stills, the edge lies where the picture changes most.
    changes = features.changes()
    firsts = [
        min(low + 1 + int(changes[low + 1 : high + 1].argmax()), high) if high > low else high
        for low, high in pairwise(rows)
    ]
    edges = np.array([0, *times[np.array(firsts, int)], duration_seconds])
    spans = []
    for own in np.array_split(np.arange(len(stills)), math.ceil(len(stills) / _STILLS_A_ROUND)):
        looks, own_edges = features.directions[rows[own]].astype(np.float32), edges[own[0] : own[-1] + 2]
        for first, end in pairwise(_run_starts(looks, own_edges)):
            typical = first + int((looks[first:end] @ looks[first:end].sum(axis=0)).argmax())
            spans.append((own_edges[first], own_edges[end], stills[own[typical]]))
    return np.array(spans)


def _run_starts(looks: Floats, edges_seconds: Floats) -> list[int]:
    """Ward's method on neighbours: join the two runs that lose least by it, until few enough are left.

    loss = |mean_a - mean_b|² n_a n_b / (n_a + n_b)
    """
    most = max(_FEWEST_VIEWS, int(np.ptp(edges_seconds) / SECONDS_A_VIEW))
    sums = np.concatenate([np.zeros_like(looks[:1]), looks.cumsum(axis=0)])
    starts = list(range(len(looks) + 1))

    def loss(index: int) -> float:
        low, middle, high = starts[index : index + 3]
        if edges_seconds[high] - edges_seconds[low] > _LONGEST_SECONDS:
            return math.inf
        before, after = middle - low, high - middle
        apart = (sums[middle] - sums[low]) / before - (sums[high] - sums[middle]) / after
        return float(apart @ apart) * before * after / (before + after)

    losses = [loss(index) for index in range(len(looks) - 1)]
    while losses and (least := min(losses)) < (math.inf if len(losses) >= most else _NOISE):
        index = losses.index(least)
        del starts[index + 1], losses[index]
        for near in range(max(index - 1, 0), min(index + 1, len(losses))):
            losses[near] = loss(near)
    return starts
