"""A data set from an archive: its labelled videos, a capped sample of the others, or both."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import xxhash
from numpy.typing import NDArray

from vidsum_core.analysis.tracks import Tracks, tracks_of
from vidsum_core.archive.discovery import find_videos
from vidsum_core.archive.labels import (
    Label,
    LabelFiles,
    between_samples,
    frame_ratings,
    misplaced,
    on_one_scale,
    past_declared_end,
    score_range,
)
from vidsum_core.archive.marks_file import marks_as_labels
from vidsum_core.archive.matching import MissingVideoError, VideoIndex
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.options import listed
from vidsum_core.base.progress import Progress, unseen
from vidsum_core.base.table import refuse_rows
from vidsum_core.base.text import some_of
from vidsum_core.datasets.completion import completed, shots_starting_at
from vidsum_core.datasets.extraction import extract_videos, features_of
from vidsum_core.datasets.options import UNLABELLED_SAMPLE, DatasetOptions, TrackOptions
from vidsum_core.datasets.values import USUAL_FRAME_RATE, Dataset, DatasetVideo
from vidsum_core.media.source import FoundVideo
from vidsum_core.models.viewed import ViewedFeatures
from vidsum_core.store.features import Features
from vidsum_core.store.store import Store

_PLAUSIBLE_FRAME_RATES = (10, 61)
_SEEN_SECONDS = 1.0  # a shorter label between two samples may be about a picture that neither shows


@dataclass(frozen=True)
class Plan:
    """The videos to use. None has been opened, so their features can be extracted in parallel first."""

    labelled: dict[FoundVideo, list[Label]]
    unlabelled: list[FoundVideo]
    notes: tuple[str, ...]

    @property
    def videos(self) -> list[FoundVideo]:
        return [*self.labelled, *self.unlabelled]


def plan_dataset(options: DatasetOptions) -> Plan:
    files = LabelFiles.read(listed(options.labels))
    found = find_videos(listed(options.source))
    for folder in listed(options.labels):
        for label in marks_as_labels(folder, found, Store(options.store_folder)):
            files.labels.append(label)
            files.places.setdefault(label.video, label.place)
    if options.labels and not files.labels and not files.problems:
        raise VidsumError(f"there are no labels in {listed(options.labels)[0]}: fill in the score column")
    index = VideoIndex(found, files.places)
    matched, problems, missing = {}, files.problems, []
    for name, place in files.places.items():
        try:
            matched[name] = index.find(name)
        except VidsumError as error:
            if options.skip_missing and isinstance(error, MissingVideoError):
                missing.append(name)
            else:
                problems.append(f"{place}: {error}")
    labelled = defaultdict(list)
    for label in on_one_scale(files.labels):
        if label.video in matched:
            labelled[matched[label.video]].append(label)
    if problems:
        refuse_rows(problems + [each for item in labelled.items() for each in past_declared_end(*item)])
    count = options.unlabelled_videos
    if count is None:
        count = 0 if options.labels else UNLABELLED_SAMPLE
    # Ordered by a hash, so that a growing archive changes the sample as little as it can.
    others = sorted(set(found) - set(labelled), key=lambda video: (_shuffled(video.name), video.source))
    notes = (f"Labels were skipped for videos not in the archive: {some_of(missing)}.",) if missing else ()
    return Plan({video: labelled[video] for video in found if video in labelled}, others[:count], notes)


def build_dataset(options: DatasetOptions, name: str = "archive", progress: Progress = unseen) -> Dataset:
    """Features come through the store. Copies of one file count as one video, with the labels of both."""
    plan = plan_dataset(options)
    extraction = extract_videos(plan.videos, options, progress)
    return build_planned(replace(plan, notes=plan.notes + extraction.notes), options, extraction.errors, name)


def build_planned(
    plan: Plan,
    options: DatasetOptions,
    errors: Mapping[str, str],
    name: str = "archive",
) -> Dataset:
    """The store has the features of every video but those in `errors`, which says why not, by source."""
    scores = [label.score for labels in plan.labelled.values() for label in labels]
    rest = [] if options.rest_score is None else [options.rest_score]
    scale = score_range(scores + rest) if scores else (0.0, 1.0)
    videos: dict[str, DatasetVideo] = {}
    labels_of: dict[str, list[Label]] = defaultdict(list)
    problems, failures, missed = [], [], []
    for found in plan.videos:
        if found.source in errors:
            failures.append(f"{found.name}: {errors[found.source]}")
            continue
        tracks, labels = tracks_of(found.file, options), plan.labelled.get(found, [])
        video = analysed_video(tracks, options, f"video_{len(videos) + 1}", found.name)
        videos.setdefault(
            video.identity, video if labels else _middle(video, options.unlabelled_minutes * 60)
        )
        labels_of[video.identity] += labels
        problems += misplaced(labels, video.duration_seconds, video.frame_rate)
        missed += between_samples(
            [each for each in labels if each.end_seconds - each.start_seconds < _SEEN_SECONDS],
            tracks.analysis.features.times_seconds,
        )
    refuse_rows(problems)
    if not videos:
        raise VidsumError(f"there is no readable video to put in the data set. {some_of(failures)}".strip())
    notes, overriding = list(plan.notes), []
    for identity, labels in labels_of.items():
        if labels:
            videos[identity], rows = _labelled(videos[identity], labels, scale, options.rest_score)
            overriding += rows
    if overriding:
        notes.append(
            f"Rows overlap, and the later file or else the shorter row counts: {some_of(overriding)}."
        )
    if missed:
        notes.append(
            f"Training misses rows that lie between two samples: {some_of(missed)}. "
            "If 1.30 means a minute and a half, write 1:30."
        )
    if scale != (0, 1):
        has_verdicts = any(label.is_verdict for labels in plan.labelled.values() for label in labels)
        ends = (
            " Keep and drop, and a file of both 1 and 0 and nothing else, count as the best and the worst."
            * has_verdicts
        )
        notes.append(f"Scores from {scale[0]:g} to {scale[1]:g} were rescaled to run from 0 to 1.{ends}")
    return Dataset(name, tuple(videos.values()), tuple(notes), tuple(failures))


def analysed_video(
    tracks: Tracks,
    options: TrackOptions,
    key: str,
    name: str,
    frame_rate: float | None = None,
    frame_count: int | None = None,
) -> DatasetVideo:
    """The video on a grid of frames: the annotations' grid if they have one, else its nominal rate's."""
    analysis = tracks.analysis
    if frame_rate is None:
        frame_rate = float(analysis.info.frame_rate)
        if not _PLAUSIBLE_FRAME_RATES[0] <= frame_rate <= _PLAUSIBLE_FRAME_RATES[1]:
            frame_rate = USUAL_FRAME_RATE
    frame_count = frame_count or max(round(analysis.duration_seconds * frame_rate), 1)
    frames = np.rint(analysis.features.times_seconds * frame_rate).astype(np.int64)
    inside = slice(max(int(np.searchsorted(frames, frame_count)), 1))
    return DatasetVideo(
        key=key,
        name=name,
        frame_count=frame_count,
        frame_rate=frame_rate,
        picks=frames[inside].clip(0, frame_count - 1),
        features=_excerpt(features_of(tracks, options), inside),
        shots=shots_starting_at(frames[tracks.shot_starts[1:]], frame_count),
        content=analysis.content,
    )


def _labelled(
    video: DatasetVideo, labels: Sequence[Label], scale: tuple[float, float], rest_score: float | None
) -> tuple[DatasetVideo, list[str]]:
    ratings, overriding = frame_ratings(labels, video.frame_count, video.frame_rate)
    if rest_score is not None:
        ratings[np.isnan(ratings)] = rest_score
    ratings = ((ratings - scale[0]) / (scale[1] - scale[0])).clip(0, 1)
    return completed(replace(video, ratings=ratings, targets=_targets(video, ratings))), overriding


def _targets(video: DatasetVideo, ratings: NDArray[np.float32]) -> NDArray[np.float32]:
    """The label at each sample's moment. Where samples are sparse, one that falls between two counts too."""
    labelled = np.nan_to_num(video.per_sample(~np.isnan(np.fmax.reduce(ratings, keepdims=True))))
    seconds = labelled * np.diff(video.picks, append=video.frame_count) / video.frame_rate
    targets = video.at_samples(ratings)
    return np.where(
        np.isnan(targets) & (seconds > _SEEN_SECONDS - 0.5 / video.frame_rate),
        video.per_sample(ratings),
        targets,
    )


def _middle(video: DatasetVideo, seconds: float) -> DatasetVideo:
    frame_count = int(seconds * video.frame_rate)
    if video.frame_count <= frame_count or video.features is None or video.shots is None:
        return video
    first = min(
        int(np.searchsorted(video.picks, (video.frame_count - frame_count) // 2)), len(video.picks) - 1
    )
    offset = int(video.picks[first])
    rows = slice(first, int(np.searchsorted(video.picks, offset + frame_count)))
    return replace(
        video,
        frame_count=frame_count,
        picks=video.picks[rows] - offset,
        features=_excerpt(video.features, rows),
        shots=shots_starting_at(video.shots[:, 0] - offset, frame_count),
    )


def _excerpt(features: Features, rows: slice) -> Features:
    """A copy, since a view would keep the whole video in memory."""
    names = ["times_seconds", "directions", "lengths", *["view_of"] * isinstance(features, ViewedFeatures)]
    return replace(features, **{name: getattr(features, name)[rows].copy() for name in names})


def _shuffled(name: str) -> int:
    return xxhash.xxh3_64_intdigest(name.encode(errors="replace"))
