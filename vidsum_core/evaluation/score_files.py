"""Anyone's predictions: HDF5 with an array for each video key."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import some_of
from vidsum_core.datasets.untrusted_hdf5 import member, numbers_of, open_hdf5
from vidsum_core.datasets.values import Dataset, DatasetVideo

# The field's code writes a group for each video, with the scores under one of these names.
_ARRAY_NAMES = ("importance_scores", "scores", "score")

Scores = dict[DatasetVideo, NDArray[np.float64]]


def read_scores(path: Path, dataset: Dataset) -> tuple[Scores, list[str]]:
    """Each video's scores, per sample or per frame, and notes for the user."""
    videos = {video.name: video for video in dataset.videos} | {video.key: video for video in dataset.videos}
    with open_hdf5(path) as file:
        scores = {
            videos[key]: _scores_of(member(file, key), key, videos[key]) for key in file if key in videos
        }
        unknown = [key for key in file if key not in videos]
    if not scores:
        raise VidsumError(
            f"no scores in {path} are under a key of {dataset.name}, such as {dataset.videos[0].key}"
        )
    notes = [f"Not in {dataset.name}, and ignored: {some_of(unknown)}."] if unknown else []
    return scores, notes


def without_negatives(scores: Scores) -> tuple[Scores, list[str]]:
    """The knapsack never takes a shot whose value is negative."""
    if all((values >= 0).all() for values in scores.values()):
        return scores, []
    rescaled = {video: (values - values.min()) / (np.ptp(values) or 1) for video, values in scores.items()}
    return rescaled, ["Some scores are negative, so each video's were rescaled to run from 0 to 1."]


def _scores_of(node: Any, key: str, video: DatasetVideo) -> NDArray[np.float64]:
    if isinstance(node, h5py.Group):
        name = next((name for name in _ARRAY_NAMES if name in node), None)
        if name is None:
            raise VidsumError(f"{key} should be an array, or hold one called {' or '.join(_ARRAY_NAMES)}")
        node = member(node, name)
    values = np.atleast_1d(numbers_of(node).squeeze()).astype(np.float64)
    if values.shape not in ((len(video.picks),), (video.frame_count,)):
        raise VidsumError(
            f"{key} has shape {values.shape}, but the video has {len(video.picks)} samples and "
            f"{video.frame_count} frames: give a score for each sample or each frame"
        )
    if not np.isfinite(values).all():
        raise VidsumError(f"{key} has scores that are NaN or infinite")
    return values
