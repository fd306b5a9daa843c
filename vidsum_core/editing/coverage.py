"""More of what is already shown is worth less."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.editing.pieces import Piece
from vidsum_core.editing.timeline import Timeline
from vidsum_core.store.features import Floats

# The least share of its score that a repeat keeps, by how many times the median its score is.
_OVER_MEDIAN, _REPEAT_WORTH = (1.6, 3.0), (0.2, 0.8)
_LOOK_WEIGHT = 0.4
_IDLE_WORTH = 0.6
_LIVELY_OVER_IDLE = 2
_MOTION_NOISE = 0.001
# Pieces further apart than this are not compared, which keeps the time linear.
_REACH = 500


def discounted_scores(
    timeline: Timeline, pieces: list[Piece], scores: Floats, enough_seconds: float
) -> Floats:
    """Take the best piece, discount those like it or near it, and go on until there is enough.

    Each piece taken gets the worth that it had at its turn; the rest get zero.
    """
    worth = np.array(
        [scores[timeline.samples_in(piece.start_seconds, piece.end_seconds)].mean() for piece in pieces]
    )
    kept = np.interp(worth / (np.median(worth) + 1e-9), _OVER_MEDIAN, _REPEAT_WORTH)
    worth = (worth.astype(np.float64) + 1e-9) * _liveliness(timeline, pieces)
    looks = _looks(timeline, pieces)
    middles = np.array([piece.start_seconds + piece.duration_seconds / 2 for piece in pieces])
    # The distance between the pieces taken, if they were spread evenly.
    usual_seconds = np.mean([piece.duration_seconds for piece in pieces])
    spread_seconds = usual_seconds * timeline.duration_seconds / enough_seconds
    new_look, new_time, taken = np.ones(len(pieces)), np.ones(len(pieces)), np.zeros(len(pieces))
    current = worth.copy()
    while enough_seconds > 0 and current.max() > 0:
        best = int(current.argmax())
        taken[best], worth[best] = current[best], 0
        enough_seconds -= pieces[best].duration_seconds
        near = slice(max(0, best - _REACH), best + _REACH)
        alike = np.clip(looks[near] @ looks[best], 0, 1) ** 2
        close = np.exp(-(((middles[near] - middles[best]) / spread_seconds) ** 2))
        new_look[near] *= 1 - _LOOK_WEIGHT * alike
        new_time[near] = np.minimum(new_time[near], 1 - close)
        current[near] = worth[near] * (kept[near] + (1 - kept[near]) * new_look[near] * new_time[near])
    return taken


def _liveliness(timeline: Timeline, pieces: list[Piece]) -> Floats:
    """A piece in which nothing moves repeats itself. The video's quietest tenth sets the mark."""
    if timeline.features is None:
        return np.ones(len(pieces))
    changes = np.sqrt(np.maximum(timeline.features.changes(), 0))
    # Each sample's change is from the one before, which for a piece's first may be of another shot.
    within = [changes[timeline.samples_in(piece.start_seconds, piece.end_seconds)][1:] for piece in pieces]
    motion = np.array([np.median(values) if len(values) else 1 for values in within]) + _MOTION_NOISE
    idle = np.quantile(motion, 0.1)
    return np.asarray(np.interp(motion, (idle, _LIVELY_OVER_IDLE * idle), (_IDLE_WORTH, 1)))


def _looks(timeline: Timeline, pieces: list[Piece]) -> NDArray[np.float32]:
    """What sets each piece apart from the video's usual picture, as a unit vector."""
    if timeline.features is None:
        return np.zeros((len(pieces), 1), np.float32)
    directions = timeline.features.directions
    looks = np.empty((len(pieces), directions.shape[1]), np.float32)
    for row, piece in zip(looks, pieces, strict=True):
        row[:] = directions[timeline.samples_in(piece.start_seconds, piece.end_seconds)].mean(
            axis=0, dtype=np.float32
        )
    looks -= looks.mean(axis=0)
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6
    return looks
