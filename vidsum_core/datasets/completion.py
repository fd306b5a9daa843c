"""Deriving what a video lacks (shots, summaries, training targets) from what it has."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vidsum_core.analysis.kts import kts
from vidsum_core.datasets.values import DatasetVideo, Frames
from vidsum_core.editing.keyshots import PAPERS_SHARE, keyshots

_PLAIN_SHOT_SECONDS = 2.0
_LONGEST_SHOT_SAMPLES = 240  # keeps KTS linear in the video's length


def completed(video: DatasetVideo) -> DatasetVideo:
    """The video with every field that evaluation and the field's code need."""
    shots = shots_of(video)
    if not video.is_labelled:
        return replace(video, shots=shots)
    ratings, summaries, key_samples = video.ratings, video.summaries, video.key_samples
    if summaries is None and ratings is None and video.targets is not None:
        if np.isin(video.targets, (0, 1)).all():  # keyframes, as in OVP's and YouTube's files
            summaries = keyshots(video.per_frame(video.targets), shots)[None]
        else:
            ratings = video.per_frame(video.targets)[None]
    if summaries is None and ratings is not None:
        summaries = np.array([_summary_of(row, shots) for row in ratings])
    if key_samples is None and video.targets is not None:
        chosen = keyshots(video.per_frame(video.targets), shots)
        key_samples = chosen[np.minimum(video.picks, video.frame_count - 1)]
    return replace(video, shots=shots, ratings=ratings, summaries=summaries, key_samples=key_samples)


def shots_starting_at(first_frames: ArrayLike, frame_count: int) -> Frames:
    """A shot longer than the whole summary could never be chosen, so it is cut into even pieces."""
    edges = np.unique(np.clip(np.append(first_frames, [0, frame_count]), 0, frame_count).astype(np.int64))
    budget = max(int(frame_count * PAPERS_SHARE), 3)
    pieces = [
        np.linspace(first, first + length, 1 if length <= budget else -(-3 * length // budget), False)
        for first, length in zip(edges, np.diff(edges), strict=False)
    ]
    firsts = np.unique(np.concatenate(pieces).astype(np.int64))
    return np.stack([firsts, np.append(firsts[1:], frame_count) - 1], axis=1)


def shots_of(video: DatasetVideo) -> Frames:
    """Its own, else KTS on its features, else plain ones of two seconds."""
    if video.shots is not None:
        return video.shots
    if video.features is None:
        step = max(round(_PLAIN_SHOT_SECONDS * video.frame_rate), 1)
        return shots_starting_at(np.arange(0, video.frame_count, step), video.frame_count)
    change_points = kts(video.features.directions, longest=_LONGEST_SHOT_SAMPLES)
    return shots_starting_at(video.picks[change_points], video.frame_count)


def _summary_of(ratings: NDArray[Any], shots: Frames) -> NDArray[np.bool_]:
    """Keep-or-drop labels are a summary already. Graded ones go through the knapsack, as TVSum's do."""
    if np.isin(ratings[~np.isnan(ratings)], (0, 1)).all():
        return np.asarray(ratings == 1)
    return keyshots(ratings, shots)
