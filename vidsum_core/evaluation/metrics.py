"""The figures of one video: for a set of scores, for random scores and among its annotators."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.editing.keyshots import keyshots
from vidsum_core.evaluation.figures import Figures
from vidsum_core.evaluation.gain import gain, human_gain, mean_ratings
from vidsum_core.evaluation.product_selection import product_selection
from vidsum_core.models.ranks import Ratings, known_mean, rank_correlation

_FULLY_DRAWN_SAMPLES = 2000
_DRAWS_A_GAIN = 10  # the product's selection costs more than all the other figures

Mask = NDArray[np.bool_]
# The frames to keep, given a score for each. A frame that scores NaN is unlabelled.
Selection = Callable[[DatasetVideo, NDArray[np.float64]], Mask]


def mean_figures(figures: Iterable[Figures]) -> Figures:
    columns = np.array(list(figures), np.float64).reshape(-1, len(Figures._fields)).T
    return Figures(*map(known_mean, columns))


def papers_selection(video: DatasetVideo, frame_scores: NDArray[np.float64]) -> Mask:
    if video.shots is None:
        raise VidsumError(f"{video.name} has no shots")
    return keyshots(frame_scores, video.shots)


def video_tau(video: DatasetVideo, scores: NDArray[Any]) -> float:
    """Kendall's tau alone, for tuning: it needs no shots and no knapsack."""
    if video.annotations is None:
        return np.nan if video.targets is None else rank_correlation(scores, video.targets)[0]
    return rank_correlation(video.per_frame(scores), video.annotations)[0]


class Judge:
    """Compares scores with the annotators of a video that has shots and summaries.

    Each annotator judges the video as cut down to what they labelled, so scores elsewhere change nothing.
    """

    def __init__(self, video: DatasetVideo, selection: Selection = papers_selection) -> None:
        if video.summaries is None or video.annotations is None:
            raise VidsumError(f"{video.name} has no annotators' summaries")
        self._video, self._selection = video, selection
        self._ranked = video.annotations
        self._ratings, self._means = Ratings(self._ranked), mean_ratings(self._ranked)
        self._labelled = ~np.isnan(self._ranked)
        self._summaries = video.summaries & self._labelled
        self._sizes = self._summaries.sum(axis=1)
        # Annotators who labelled the same frames share one selection.
        self._panels: dict[bytes, list[int]] = {}
        for annotator, labelled in enumerate(self._labelled):
            self._panels.setdefault(labelled.tobytes(), []).append(annotator)

    def figures(self, scores: NDArray[Any], with_gain: bool = True) -> Figures:
        """`scores` has a value for each sample, or for each frame."""
        frame_scores = self._video.per_frame(np.asarray(scores, np.float64))
        f_scores = np.empty(len(self._summaries))
        for panel in self._panels.values():
            chosen = self._chosen(frame_scores, self._labelled[panel[0]])
            overlaps = self._summaries.take(np.flatnonzero(chosen), axis=1)[panel].sum(axis=1)
            f_scores[panel] = _f_scores(overlaps, chosen.sum(), self._sizes[panel])
        figures = _figures(f_scores, self._ratings.correlations(frame_scores))
        if not with_gain:
            return figures
        chosen = product_selection(self._video, np.where(np.isnan(self._means), np.nan, frame_scores))
        return figures._replace(gain=gain(chosen, self._means))

    def chosen(self, scores: NDArray[Any]) -> Mask:
        """The summary, out of the frames that anyone labelled."""
        return self._chosen(self._video.per_frame(np.asarray(scores, np.float64)), self._labelled.any(axis=0))

    def random(self, draws: int) -> Figures:
        """The mean over uniform random scores for each sample. A long video varies less, and gets fewer."""
        draws = min(draws, math.ceil(draws * _FULLY_DRAWN_SAMPLES / len(self._video.picks)))
        generator = np.random.default_rng(xxhash.xxh32_intdigest(self._video.identity.encode()))
        return mean_figures(
            self.figures(generator.random(len(self._video.picks)), draw % _DRAWS_A_GAIN == 0)
            for draw in range(draws)
        )

    def human(self) -> Figures:
        """The mean over annotators, each in the scorer's place against the others, where both labelled."""
        own = self._summaries
        if self._selection is not papers_selection and self._video.ratings is not None:
            # Summaries made of ratings are the papers' selection, so the ratings are put through this one.
            own = np.array([self._chosen(row, ~np.isnan(row)) for row in self._ranked.astype(np.float64)])
        overlaps, own_sizes = _shared(own, self._summaries), _shared(own, self._labelled)
        their_sizes = _shared(self._labelled, self._summaries)
        figures = []
        for annotator, ranked in enumerate(self._ranked):
            others = np.arange(len(own)) != annotator
            f_scores = _f_scores(overlaps[annotator], own_sizes[annotator], their_sizes[annotator])
            correlations = self._ratings.correlations(ranked)
            if np.isnan(correlations[annotator, 0]):  # an annotator who ranks nothing is no yardstick
                correlations[:] = np.nan
            figures.append(_figures(f_scores[others], correlations[others]))
        return mean_figures(figures)._replace(gain=human_gain(self._ranked))

    def _chosen(self, frame_scores: NDArray[np.float64], labelled: Mask) -> Mask:
        return self._selection(self._video, np.where(labelled, frame_scores, np.nan)) & labelled


def _shared(rows: Mask, columns: Mask) -> NDArray[np.float32]:
    """How many frames each of `rows` has in common with each of `columns`."""
    return rows.astype(np.float32) @ columns.T.astype(np.float32)


def _f_scores(overlaps: NDArray[Any], chosen_size: Any, summary_sizes: NDArray[Any]) -> NDArray[np.float64]:
    """2PR / (P + R), which is twice the overlap over the sum of both sizes. NaN against an empty summary."""
    return np.where(summary_sizes > 0, 200.0 * overlaps / np.maximum(chosen_size + summary_sizes, 1), np.nan)


def _figures(f_scores: NDArray[np.float64], correlations: NDArray[np.float64]) -> Figures:
    best = float(np.fmax.reduce(f_scores, initial=np.nan))
    return Figures(
        best, known_mean(f_scores), known_mean(correlations[:, 0]), known_mean(correlations[:, 1]), np.nan
    )
