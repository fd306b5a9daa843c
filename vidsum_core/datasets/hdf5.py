"""The field's HDF5 layout: one group per video. What vidsum adds is ignored by the field's code."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from vidsum_core.base.atomic import atomic_path
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.text import natural_order
from vidsum_core.datasets.untrusted_hdf5 import member, numbers_in, open_hdf5, text_in
from vidsum_core.datasets.values import (
    MOST_FRAMES,
    USUAL_FRAME_RATE,
    USUAL_FRAMES_PER_SAMPLE,
    Dataset,
    DatasetVideo,
    Frames,
    check_mixable,
    usual_picks,
)
from vidsum_core.models.viewed import PROMPTS, ViewedFeatures, Viewer
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace

FORMAT_VERSION = 1
_VIEW_FIELDS = "view_of", "view_vectors", "prompt_logits"


def read_dataset(path: str | Path, space_name: str | None = None) -> Dataset:
    """A file that declares no feature space gets `external:` and `space_name`, or else its own name."""
    path = Path(path)
    if path.is_file() and (path.suffix.lower() == ".mat" or not h5py.is_hdf5(path)):
        raise VidsumError(
            f"{path} is not an HDF5 data set: make one of your labels with `vidsum dataset build`, "
            "or of public annotations with `vidsum dataset import`"
        )
    with open_hdf5(path) as file:
        space = _declared_space(file) or FeatureSpace.external(
            (space_name or path.stem).removeprefix("external:")
        )
        groups = {key: member(file, key) for key in sorted(file, key=natural_order)}
        videos = [
            _read_video(key, group, space) for key, group in groups.items() if isinstance(group, h5py.Group)
        ]
        if not videos:
            raise VidsumError("it holds no videos: a data set has a group for each, such as video_1")
        dataset = Dataset(path.stem, tuple(_with_unit_targets(videos)))
        check_mixable([dataset])
    return dataset


def write_dataset(dataset: Dataset, path: Path) -> None:
    # Put together in memory, since the HDF5 library crashes when a write of its own fails.
    with h5py.File(image := io.BytesIO(), "w") as file:
        # Attributes, because the field's code takes every member of the root for a video.
        file.attrs["format_version"] = FORMAT_VERSION
        if dataset.space:
            file.attrs["feature_space"] = dataset.space.model_dump_json()
        if dataset.viewer:
            file.attrs["image_text_model"] = dataset.viewer.model_dump_json()
        for video in dataset.videos:
            group = file.create_group(video.key)
            for name, value in _fields(video).items():
                if value is not None:
                    group.create_dataset(name, data=value, compression="gzip" if "user_" in name else None)
    try:
        with atomic_path(path) as unfinished:
            unfinished.write_bytes(image.getbuffer())
    except OSError as error:
        raise VidsumError(
            f"cannot write {path} ({error.strerror}): make room, or choose another --out"
        ) from None


def check_replaceable(path: Path) -> None:
    """Only a data set that vidsum wrote is ever written over."""
    if not path.exists():
        return
    if path.is_file() and h5py.is_hdf5(path):
        with open_hdf5(path) as file:
            if "format_version" in file.attrs:
                return
    raise VidsumError(f"{path} exists, and is not a data set that vidsum wrote: choose another --out")


def checked_shots(change_points: NDArray[Any], frame_count: int) -> Frames:
    """Shots inside the video, with no overlap. Some files end a shot on the next one's first frame."""
    if change_points.ndim != 2 or change_points.shape[1] != 2:
        raise VidsumError(f"change_points has shape {change_points.shape}, not (shots, 2)")
    first, last = change_points.astype(np.int64).T
    limit = np.append(first[1:], frame_count)
    if first[0] < 0 or (last < first - 1).any() or (last[:-1] > first[1:]).any() or first[-1] > frame_count:
        raise VidsumError(f"change_points should be first and last frames, in order, below {frame_count}")
    last = np.minimum(last, limit - 1)
    return np.stack([first, last], axis=1).compress(last >= first, axis=0)


def _declared_space(file: h5py.File) -> FeatureSpace | None:
    if "feature_space" not in file.attrs and "format_version" not in file.attrs:
        return None
    check_format_version(np.asarray(file.attrs.get("format_version")).tolist(), FORMAT_VERSION, "it")
    try:
        declared = file.attrs.get("feature_space")
        return None if declared is None else FeatureSpace.model_validate_json(declared)
    except ValidationError:
        raise VidsumError("its feature_space attribute is damaged: build the data set again") from None


def _read_video(key: str, group: h5py.Group, space: FeatureSpace) -> DatasetVideo:
    try:
        video = _video_of(key, group, space)
    except VidsumError as error:
        raise VidsumError(f"{key}: {error}") from None
    if video.targets is None and video.annotations is not None:
        return replace(video, targets=video.at_samples(video.annotations))
    return video


def _video_of(key: str, group: h5py.Group, space: FeatureSpace) -> DatasetVideo:
    vectors, targets = numbers_in(group, "features"), numbers_in(group, "gtscore", allow_nan=True)
    summaries, ratings = numbers_in(group, "user_summary"), numbers_in(group, "user_scores", allow_nan=True)
    if vectors is not None and vectors.ndim != 2:
        raise VidsumError("features should have shape (steps, width)")
    frame_count, picks = _sampling(
        group, vectors if vectors is not None else targets, summaries if summaries is not None else ratings
    )
    frame_rate = _positive_number(group, "fps") or USUAL_FRAME_RATE

    def per_sample(name: str, values: NDArray[Any] | None, dtype: type) -> NDArray[Any] | None:
        if values is None:
            return None
        if values.size != len(picks):
            raise VidsumError(f"{name} should have one value for each of the {len(picks)} samples")
        return values.ravel().astype(dtype)

    features = None
    if vectors is not None:
        per_sample("features", vectors[:, 0], float)
        times = per_sample("times_seconds", numbers_in(group, "times_seconds"), float)
        features = Features.from_vectors(picks / frame_rate if times is None else times, vectors, space)
        features = _with_views(features, group)
    if summaries is not None:
        summaries = _per_annotator("user_summary", summaries > 0, frame_count)
    if ratings is not None:
        ratings = _per_annotator("user_scores", ratings.astype(np.float32), frame_count)
    if summaries is not None and ratings is not None and len(summaries) != len(ratings):
        raise VidsumError(f"user_summary has {len(summaries)} annotators and user_scores {len(ratings)}")
    change_points = numbers_in(group, "change_points")
    return DatasetVideo(
        key=key,
        name=text_in(group, "video_name") or key,
        frame_count=frame_count,
        frame_rate=frame_rate,
        picks=picks,
        features=features,
        targets=per_sample("gtscore", targets, np.float32),
        key_samples=per_sample("gtsummary", numbers_in(group, "gtsummary"), bool),
        shots=None if change_points is None else checked_shots(change_points, frame_count),
        summaries=summaries,
        ratings=ratings,
        content=text_in(group, "content"),
    )


def _with_views(features: Features, group: h5py.Group) -> Features:
    view_of, vectors, logits = (numbers_in(group, name) for name in _VIEW_FIELDS)
    if view_of is None or vectors is None or logits is None:
        return features
    try:
        viewer = Viewer.model_validate_json(group.file.attrs.get("image_text_model", ""))
    except ValidationError:
        viewer = None
    shapes_fit = vectors.ndim == 2 and (view_of.shape, logits.shape) == (
        (len(features),),
        (len(vectors), len(PROMPTS)),
    )
    if not (viewer and shapes_fit and np.isin(view_of, np.arange(len(vectors))).all()):
        raise VidsumError("its image-text track is damaged: build the data set again")
    return ViewedFeatures(
        **vars(features),
        viewer=viewer,
        view_of=view_of.astype(np.intp),
        view_vectors=vectors,
        prompt_logits=logits,
    )


def _sampling(
    group: h5py.Group, by_sample: NDArray[Any] | None, by_frame: NDArray[Any] | None
) -> tuple[int, Frames]:
    """The frame count and the picks. OVP's and YouTube's files may state neither."""
    picks = numbers_in(group, "picks")
    sample_count = 0 if by_sample is None else len(np.atleast_1d(by_sample))
    frame_count = int(
        _positive_number(group, "n_frames")
        or (0 if by_frame is None else np.atleast_2d(by_frame).shape[1])
        or (0 if picks is None else picks.max() + USUAL_FRAMES_PER_SAMPLE)
        or sample_count * USUAL_FRAMES_PER_SAMPLE
    )
    if not frame_count:
        raise VidsumError("it has none of features, gtscore, n_frames and user_summary")
    if not 0 < frame_count <= MOST_FRAMES:
        raise VidsumError(f"it has {frame_count} frames, and the limit is {MOST_FRAMES}")
    if picks is None:
        picks = usual_picks(frame_count)
        if sample_count not in (0, len(picks)):
            picks = np.arange(sample_count) * frame_count // sample_count
    picks = picks.ravel().astype(np.int64)
    if picks[0] < 0 or (np.diff(picks) < 0).any() or picks[-1] > frame_count:
        raise VidsumError(f"picks should be frame numbers in order, below {frame_count}")
    return frame_count, picks


def _positive_number(group: h5py.Group, name: str) -> float | None:
    values = numbers_in(group, name)
    if values is not None and not (values.size == 1 and values.item() > 0):
        raise VidsumError(f"{name} should be one number above 0")
    return None if values is None else float(values.item())


def _per_annotator(name: str, values: NDArray[Any], frame_count: int) -> NDArray[Any]:
    """Decoders disagree by a frame or two on a video's length, so a small difference is made up."""
    values = np.atleast_2d(values)
    missing = frame_count - values.shape[-1]
    if values.ndim != 2 or abs(missing) > USUAL_FRAMES_PER_SAMPLE:
        raise VidsumError(f"{name} has shape {values.shape}, not (annotators, {frame_count} frames)")
    padding = np.nan if values.dtype.kind == "f" else False
    return np.pad(values, ((0, 0), (0, max(missing, 0))), constant_values=padding)[:, :frame_count]


def _with_unit_targets(videos: list[DatasetVideo]) -> list[DatasetVideo]:
    """Some files keep gtscore on the annotators' scale, such as 1 to 5."""
    values = np.concatenate([[], *(video.targets for video in videos if video.targets is not None)])
    values = values[~np.isnan(values)]
    if ((values >= 0) & (values <= 1)).all():
        return videos
    low, span = float(values.min()), float(np.ptp(values)) or 1.0
    return [
        video if video.targets is None else replace(video, targets=(video.targets - low) / span)
        for video in videos
    ]


def _fields(video: DatasetVideo) -> dict[str, Any]:
    def as_floats(values: NDArray[np.bool_] | None) -> NDArray[np.float32] | None:
        return None if values is None else values.astype(np.float32)

    features = video.features
    return {
        "video_name": video.name.encode(errors="replace"),
        "n_frames": video.frame_count,
        "n_steps": len(video.picks),
        "picks": video.picks,
        "features": None if features is None else features.vectors(),
        "gtscore": video.targets,
        "gtsummary": as_floats(video.key_samples),
        "change_points": video.shots,
        "n_frame_per_seg": None if video.shots is None else video.shots[:, 1] - video.shots[:, 0] + 1,
        "user_summary": as_floats(video.summaries),
        "user_scores": video.ratings,
        "fps": video.frame_rate,
        "times_seconds": None if features is None else features.times_seconds,
        "content": video.identity,
    } | {name: getattr(features, name, None) for name in _VIEW_FIELDS}
