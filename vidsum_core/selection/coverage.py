"""More of what is already shown is worth less."""

import numpy as np
from numpy.typing import NDArray

from vidsum_core.features.values import Floats
from vidsum_core.selection.pieces import Piece
from vidsum_core.selection.timeline import Timeline

# A repeat keeps this share of its score, so a score four times another's always wins.
_REPEAT_WORTH = 0.3
_LOOK_WEIGHT = 0.6
_TIME_WEIGHT = 0.95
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
    worth = worth.astype(np.float64) + 1e-9
    looks = _looks(timeline, pieces)
    middles = np.array([piece.start_seconds + piece.duration_seconds / 2 for piece in pieces])
    # The distance between the pieces taken, if they were spread evenly, and a little more.
    usual_seconds = np.mean([piece.duration_seconds for piece in pieces])
    spread_seconds = 1.3 * usual_seconds * timeline.duration_seconds / enough_seconds
    freshness, taken = np.ones(len(pieces)), np.zeros(len(pieces))
    current = worth.copy()
    while enough_seconds > 0 and current.max() > 0:
        best = int(current.argmax())
        taken[best], worth[best] = current[best], 0
        enough_seconds -= pieces[best].duration_seconds
        near = slice(max(0, best - _REACH), best + _REACH)
        alike = np.clip(looks[near] @ looks[best], 0, 1) ** 2
        close = np.exp(-(((middles[near] - middles[best]) / spread_seconds) ** 2))
        freshness[near] *= (1 - _LOOK_WEIGHT * alike) * (1 - _TIME_WEIGHT * close)
        current[near] = worth[near] * (_REPEAT_WORTH + (1 - _REPEAT_WORTH) * freshness[near])
    return taken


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
