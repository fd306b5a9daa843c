"""A data set in memory. Frame numbers are the field's unit, and go no further than data sets and metrics."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError
from vidsum_core.models.example import Example
from vidsum_core.models.viewed import ViewedFeatures, Viewer
from vidsum_core.store.features import Features, check_one_space
from vidsum_core.store.space import FeatureSpace

Frames = NDArray[np.int64]

# The public files state no frame rate, and take every 15th frame.
USUAL_FRAME_RATE = 30.0
USUAL_FRAMES_PER_SAMPLE = 15
MOST_FRAMES = 20_000_000  # a week at 30 frames a second


@dataclass(frozen=True, eq=False)
class DatasetVideo:
    key: str  # its group in the file, such as "video_7"
    name: str
    frame_count: int
    frame_rate: float
    picks: Frames  # (samples,), the frame of each sample
    features: Features | None = None
    targets: NDArray[np.float32] | None = None  # (samples,), 0 to 1, NaN where unlabelled
    key_samples: NDArray[np.bool_] | None = None  # (samples,), the field's `gtsummary`
    shots: Frames | None = None  # (shots, 2), first and last frame
    summaries: NDArray[np.bool_] | None = None  # (annotators, frames)
    ratings: NDArray[np.float32] | None = None  # (annotators, frames), NaN where unlabelled
    content: str | None = None  # hash of the video file, or the identity that a data set's file states

    @cached_property
    def identity(self) -> str:
        """The same for one video under any key, in any file, however it is labelled."""
        if self.content:
            return self.content
        if self.features is not None:
            return _digest([self.features.directions.astype(np.float16)])
        return _digest([self.name, self.frame_count])

    @property
    def is_labelled(self) -> bool:
        return self.targets is not None or self.annotations is not None

    @property
    def annotations(self) -> NDArray[Any] | None:
        """What ranks the frames for each annotator: their ratings, or else their summary."""
        return self.summaries if self.ratings is None else self.ratings

    @property
    def duration_seconds(self) -> float:
        return self.frame_count / self.frame_rate

    def example(self) -> Example:
        """What training sees. Its name ends in the identity, so a model's card tells what it has seen."""
        if self.features is None:
            raise VidsumError(
                f"{self.name} has no features: import the data set with --videos, or evaluate --scores"
            )
        return Example(f"{self.name}@{self.identity}", self.features, self.targets)

    def per_frame(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each sample's value, held until the next sample. Values that are per frame already pass through."""
        if len(values) == self.frame_count != len(self.picks):
            return values
        return np.repeat(values, np.diff(self.picks[1:], prepend=0, append=self.frame_count))

    def at_samples(self, by_annotator: NDArray[Any]) -> NDArray[np.float32]:
        """The mean of (annotators, frames) at each sample's own frame. NaN where nobody labelled it."""
        values = by_annotator[:, np.minimum(self.picks, self.frame_count - 1)]
        return _means(np.nansum(values, axis=0), np.sum(~np.isnan(values), axis=0))

    def per_sample(self, by_annotator: NDArray[Any]) -> NDArray[np.float32]:
        """The mean of (annotators, frames) over each sample's frames. NaN only where nobody labelled any."""
        edges = np.concatenate([[0], self.picks[1:], [self.frame_count]])
        sums, counts = (
            np.diff(np.append(0, np.cumsum(np.nansum(values, axis=0, dtype=np.float64)))[edges])
            for values in (by_annotator, ~np.isnan(by_annotator))
        )
        return _means(sums, counts)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    videos: tuple[DatasetVideo, ...]
    notes: tuple[str, ...] = ()  # what whoever made it should be told
    failures: tuple[str, ...] = ()  # videos left out because they could not be read, each with the reason

    @property
    def space(self) -> FeatureSpace | None:
        return next((video.features.space for video in self.videos if video.features is not None), None)

    @property
    def viewer(self) -> Viewer | None:
        """Of the image-text track, if it has one."""
        viewed = (video.features for video in self.videos if isinstance(video.features, ViewedFeatures))
        return next((features.viewer for features in viewed), None)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the videos, their labels and what made the features, but not with names or order."""
        videos = [
            _digest([video.identity, video.targets, video.shots, video.summaries, video.ratings])
            for video in self.videos
        ]
        return _digest([str(self.space), *([self.viewer.key] if self.viewer else []), *sorted(videos)])


def usual_picks(frame_count: int) -> Frames:
    return np.arange(0, frame_count, USUAL_FRAMES_PER_SAMPLE)


def identity_in(example_name: str) -> str:
    return example_name.rpartition("@")[2]


def check_mixable(datasets: Sequence[Dataset]) -> None:
    check_one_space(
        (each.name, video.features) for each in datasets for video in each.videos if video.features
    )


def _means(sums: NDArray[Any], counts: NDArray[Any]) -> NDArray[np.float32]:
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan).astype(np.float32)


def _digest(parts: Iterable[object]) -> str:
    state = xxhash.xxh3_128()
    for part in parts:
        state.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        state.update(b"\0")
    return state.hexdigest()
