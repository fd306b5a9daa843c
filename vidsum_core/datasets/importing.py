"""A data set from public annotations, with features from the videos or from a file of the field's."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.archive.discovery import find_videos
from vidsum_core.base.errors import UnreadableVideoError, VidsumError
from vidsum_core.base.progress import Progress, unseen
from vidsum_core.base.table import read_text
from vidsum_core.base.text import natural_order, some_of
from vidsum_core.datasets.annotations import TVSUM_HIGHEST, TVSUM_LOWEST, Annotation, read_annotations
from vidsum_core.datasets.building import analysed_video
from vidsum_core.datasets.completion import completed, shots_of
from vidsum_core.datasets.extraction import Extraction, extract_videos
from vidsum_core.datasets.hdf5 import checked_shots, read_dataset
from vidsum_core.datasets.options import ImportOptions
from vidsum_core.datasets.values import MOST_FRAMES, USUAL_FRAME_RATE, Dataset, DatasetVideo, usual_picks
from vidsum_core.editing.keyshots import keyshots
from vidsum_core.media.source import FoundVideo

_LENGTH_TOLERANCE = 0.05


def import_dataset(options: ImportOptions, progress: Progress = unseen) -> Dataset:
    if options.image_text and not options.videos:
        raise VidsumError("--image-text needs the pictures: add --videos FOLDER")
    annotations = read_annotations(options.annotations)
    known = _read_like(options.like, options.space) if options.like else ()
    files = _files_for(annotations, options.videos) if options.videos else {}
    extraction = extract_videos(list(files.values()), options, progress) if files else Extraction({})
    videos, failures = [], []
    for number, annotation in enumerate(annotations, 1):
        key = f"video_{number}"
        like = _counterpart(annotation, key, known) if known else None
        if not options.videos:
            video = like or _bare(annotation, key)
        else:
            try:
                video = _extracted(
                    annotation, key, like, files.get(annotation.name), options, extraction.errors
                )
            except UnreadableVideoError as error:
                failures.append(f"{annotation.name}: {error}")
                continue
        videos.append(completed(_annotated(video, annotation, like)))
    if not videos:
        raise VidsumError(f"none of the videos could be read: {some_of(failures)}")
    if len({video.key for video in videos}) < len(videos):
        raise VidsumError(f"several annotations match one video of {options.like}: give each its own name")
    notes = list(extraction.notes)
    if not options.videos and not known:
        notes.append(
            "Without --videos or --like there are no features, and the shots are plain 2-second ones."
        )
    videos.sort(key=lambda video: natural_order(video.key))
    return Dataset(options.out.stem, tuple(videos), tuple(notes), tuple(failures))


def _read_like(path: Path, space_name: str | None) -> Sequence[DatasetVideo]:
    """JSON holds shots alone: {key: {video_name, n_frames, change_points}}."""
    if path.suffix.lower() != ".json":
        return read_dataset(path, space_name).videos
    try:
        return [
            replace(
                _plain_video(key, str(fields.get("video_name", key)), int(fields["n_frames"]), None),
                shots=checked_shots(np.array(fields["change_points"]), int(fields["n_frames"])),
            )
            for key, fields in json.loads(read_text(path)).items()
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise VidsumError(f"{path} should map each key to its n_frames and change_points") from None


def _files_for(annotations: Sequence[Annotation], folder: str) -> dict[str, FoundVideo]:
    """SumMe ships each video as .mp4 and as .webm, and the field uses the first."""
    found = sorted(find_videos([folder]), key=lambda video: not video.name.lower().endswith(".mp4"))
    by_name: dict[str, FoundVideo] = {}
    for video in found:
        path = Path(video.name)
        for name in (video.name, path.name, path.stem):
            other = by_name.setdefault(_loose(name), video)
            if Path(other.name).parent != path.parent and any(
                _loose(a.name) == _loose(name) for a in annotations
            ):
                raise VidsumError(f"{name!r} could be {other.name} or {video.name}: give the folder of one")
    return {item.name: by_name[_loose(item.name)] for item in annotations if _loose(item.name) in by_name}


def _counterpart(annotation: Annotation, key: str, known: Sequence[DatasetVideo]) -> DatasetVideo:
    """By name. The public TVSum file has no names, so there by length, and among equals by position."""
    found = [video for video in known if _loose(annotation.name) in (_loose(video.name), _loose(video.key))]
    if not found:
        found = [v for v in known if v.name == v.key and v.frame_count == annotation.frame_count]
        found = [video for video in found if video.key == key] or found
    if len(found) != 1:
        raise VidsumError(f"--like should have one video with the name or the length of {annotation.name}")
    if annotation.frame_count not in (None, found[0].frame_count):
        raise VidsumError(
            f"{annotation.name} has {annotation.frame_count} annotated frames, but {found[0].frame_count} "
            "frames in --like"
        )
    return found[0]


def _bare(annotation: Annotation, key: str) -> DatasetVideo:
    if annotation.frame_count is None:
        raise VidsumError("keyframes say nothing of a video's length or shots: add --videos FOLDER")
    return _plain_video(key, annotation.name, annotation.frame_count, annotation.frame_rate)


def _plain_video(key: str, name: str, frame_count: int, frame_rate: float | None) -> DatasetVideo:
    if not 0 < frame_count <= MOST_FRAMES:
        raise VidsumError(f"{name} has {frame_count} frames, and the limit is {MOST_FRAMES}")
    return DatasetVideo(key, name, frame_count, frame_rate or USUAL_FRAME_RATE, usual_picks(frame_count))


def _extracted(
    annotation: Annotation,
    key: str,
    like: DatasetVideo | None,
    found: FoundVideo | None,
    options: ImportOptions,
    errors: dict[str, str],
) -> DatasetVideo:
    if found is None:
        raise UnreadableVideoError(f"no video in {options.videos} has this name")
    if found.source in errors:
        raise UnreadableVideoError(errors[found.source])
    tracks = tracks_of(found.file, options)
    analysis = tracks.analysis
    frame_rate = annotation.frame_rate or float(analysis.info.frame_rate)
    frame_count = annotation.frame_count or (like.frame_count if like else None)
    annotated_seconds = frame_count / frame_rate if frame_count else analysis.duration_seconds
    if abs(annotated_seconds - analysis.duration_seconds) > max(_LENGTH_TOLERANCE * annotated_seconds, 1):
        raise UnreadableVideoError(
            f"the annotations cover {annotated_seconds:.1f} s, and {found.name} lasts "
            f"{analysis.duration_seconds:.1f} s: it is another cut of the video"
        )
    video = analysed_video(tracks, options, key, annotation.name, frame_rate, frame_count)
    return (
        replace(video, key=like.key, shots=video.shots if like.shots is None else like.shots)
        if like
        else video
    )


def _annotated(video: DatasetVideo, annotation: Annotation, like: DatasetVideo | None) -> DatasetVideo:
    video = replace(video, name=annotation.name, frame_rate=annotation.frame_rate or video.frame_rate)
    if annotation.summaries is not None:
        summaries = annotation.summaries
        return replace(video, summaries=summaries, ratings=None, targets=video.at_samples(summaries))
    if annotation.ratings is not None:
        ratings = annotation.ratings
        targets = video.at_samples((ratings - TVSUM_LOWEST) / (TVSUM_HIGHEST - TVSUM_LOWEST))
        # The public file's summaries are what published F-scores were measured against.
        public = like.summaries if like else None
        kept = public if public is not None and len(public) == len(ratings) else None
        return replace(video, ratings=ratings, summaries=kept, targets=targets)
    return _with_keyframes(video, annotation)


def _with_keyframes(video: DatasetVideo, annotation: Annotation) -> DatasetVideo:
    """A shot is worth its keyframes over its length, and the knapsack picks each annotator's keyshots."""
    last = max(map(max, annotation.keyframes))
    if last > video.frame_count + video.frame_rate:
        raise VidsumError(f"{video.name} has {video.frame_count} frames, so {last} cannot be a keyframe")
    marks = np.zeros((len(annotation.keyframes), video.frame_count), np.float32)
    for row, frames in zip(marks, annotation.keyframes, strict=True):
        row[np.minimum(frames, video.frame_count - 1)] = 1
    shots = shots_of(video)
    marked = np.array([video.per_sample(row[None]) > 0 for row in marks])
    return replace(
        video,
        shots=shots,
        ratings=None,
        summaries=np.array([keyshots(row, shots) for row in marks]),
        targets=marked.mean(axis=0, dtype=np.float32),
        key_samples=marked.sum(axis=0) > 0,
    )


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", "_", name.strip().casefold())
