"""The defaults against people's ratings, and the choice of their constants: `python -m benchmarks.ratings TVSUM`.

TVSUM is a folder with ydata-tvsum50.mat, and with videos/ named by their ids.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import h5py
import numpy as np
from numpy.typing import NDArray

from vidsum_core.analysis.tracks import Tracks, tracks_of
from vidsum_core.datasets.annotations import read_annotations
from vidsum_core.editing import keyed, variety
from vidsum_core.editing.choose import choose
from vidsum_core.evaluation.gain import gain, human_gain
from vidsum_core.media import info
from vidsum_core.models.ranks import rank_correlation
from vidsum_core.models.salience import WEIGHTS, Salience
from vidsum_core.scoring.choice import Scorer
from vidsum_core.settings import DEFAULT_BACKBONE, SummaryOptions
from vidsum_core.store.features import Features, standardised

BACKBONES = [
    (DEFAULT_BACKBONE, 160),
    (DEFAULT_BACKBONE, 224),
    ("resnet18.a1_in1k", 96),
    ("resnet18.a1_in1k", 160),
]
ALIKE_SHARES = (0.3, 0.4, 0.5)
NEAR_WORTHS = (1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.5)  # mildest first
_LEAST_QUARTERS = 3.2  # three, and a standard error or so


@dataclass(frozen=True)
class Rated:
    topic: str
    tracks: Tracks
    ratings: NDArray[np.float32]  # (annotators, frames)

    @property
    def features(self) -> Features:
        return self.tracks.analysis.features

    @property
    def frame_seconds(self) -> NDArray[np.float64]:
        return np.linspace(0, self.tracks.analysis.duration_seconds, self.ratings.shape[1], endpoint=False)

    def tau(self, scorer: Scorer, features: Features | None = None) -> float:
        """Each sample's score holds until the next sample, as in `vidsum evaluate`."""
        features = features or self.features
        held = np.searchsorted(features.times_seconds, self.frame_seconds + 1e-6).clip(1) - 1
        return rank_correlation(scorer.score(features)[held], self.ratings)[0]

    def gain_and_quarters(self, scorer: Scorer) -> tuple[float, int]:
        """Of the summary that a user gets."""
        times, chosen = self.frame_seconds, np.zeros(self.ratings.shape[1], bool)
        for part in choose(self.tracks, scorer.score(self.features), SummaryOptions()).parts:
            chosen |= (part.start_seconds <= times) & (times < part.end_seconds)
        quarters = sum(bool(quarter.any()) for quarter in np.array_split(chosen, 4))
        return gain(chosen, self.ratings.mean(axis=0)), quarters


def rated_videos(folder: Path, options: SummaryOptions) -> list[Rated]:
    path = folder / "ydata-tvsum50.mat"
    with h5py.File(path) as file:
        topics = ["".join(map(chr, file[cell][()].ravel())) for cell in file["tvsum50/category"][:, 0]]
    return [
        Rated(topic, tracks_of(video, options), annotation.ratings)
        for topic, annotation in zip(topics, read_annotations(path), strict=True)
        for video in (folder / "videos").glob(f"{annotation.name}.*")
        if annotation.ratings is not None
    ]


def fitted(videos: Sequence[Rated]) -> Salience:
    """Least squares for the weights, at each share, and then the share with the best tau."""
    scorers = []
    for share in ALIKE_SHARES:
        rows, targets = [], []
        for video in videos:
            cues, times = Salience(alike_share=share).cues(video.features), video.features.times_seconds
            ratings = np.interp(times, video.frame_seconds, video.ratings.mean(axis=0))
            rows.append(np.stack([cues[name] for name in WEIGHTS], axis=1) / np.sqrt(len(times)))
            targets.append(standardised(ratings, 1e-6) / np.sqrt(len(times)))
        weights = np.linalg.lstsq(np.concatenate(rows), np.concatenate(targets))[0]
        scorers.append(Salience(dict(zip(WEIGHTS, weights.tolist(), strict=True)), share))
    return max(scorers, key=lambda scorer: sum(video.tau(scorer) for video in videos))


def delivered(videos: Sequence[Rated], scorer: Salience, near_worth: float) -> NDArray[np.float64]:
    with patch.object(variety, "NEAR_WORTH", near_worth):
        return np.array([video.gain_and_quarters(scorer) for video in videos])


def mildest_discount(videos: Sequence[Rated], scorer: Salience) -> float:
    spread = (
        worth for worth in NEAR_WORTHS if delivered(videos, scorer, worth)[:, 1].mean() >= _LEAST_QUARTERS
    )
    return next(spread, NEAR_WORTHS[-1])


def topic_left_out(videos: Sequence[Rated]) -> NDArray[np.float64]:
    """Tau, gain and quarters of each video, with constants that were chosen on the other topics."""
    figures = []
    for topic in sorted({video.topic for video in videos}):
        others, own = (
            [video for video in videos if (video.topic == topic) == is_own] for is_own in (False, True)
        )
        scorer = fitted(others)
        summaries = delivered(own, scorer, mildest_discount(others, scorer))
        figures += [(video.tau(scorer), *summary) for video, summary in zip(own, summaries, strict=True)]
    return np.array(figures)


def sparse(features: Features, share: float) -> Features:
    rows = np.flatnonzero(np.random.default_rng(0).random(len(features)) < share)
    kept = {name: getattr(features, name)[rows] for name in ("times_seconds", "directions", "lengths")}
    return replace(features, **kept)


def main(folder: Path, backbones: Sequence[tuple[str, int]]) -> None:
    def show(name: str, figures: NDArray[np.float64]) -> None:
        means, errors = figures.mean(axis=0), figures.std(axis=0, ddof=1) / np.sqrt(len(figures))
        print(
            f"| {name} | {means[0]:.3f} ± {errors[0]:.3f} | {means[1]:.2f} ± {errors[1]:.2f} | {means[2]:.1f} |",
            flush=True,
        )

    videos, default = rated_videos(folder, SummaryOptions()), Salience()
    print(
        f"{len(videos)} videos. One annotator's gain: {np.mean([human_gain(v.ratings) for v in videos]):.2f}"
    )
    print(f"Chosen on all of them: {(best := fitted(videos))}, near worth {mildest_discount(videos, best)}")
    for share in (0.25, 0.125):
        tau = np.mean([video.tau(default, sparse(video.features, share)) for video in videos])
        print(f"Tau from a random {share:.1%} of the samples: {tau:.3f}")
    print("\n| scorer | tau | gain | quarters |\n|---|---|---|---|")
    show(
        "the defaults",
        np.array([(video.tau(default), *video.gain_and_quarters(default)) for video in videos]),
    )
    with TemporaryDirectory() as store, patch.object(info, "LIGHT_PIXELS_A_SECOND", 0):
        as_hd = rated_videos(folder, SummaryOptions(store=Path(store)))
        for name, loss in (("sampled as HD is", -np.inf), ("and moved to keyframes", keyed.MOST_LOSS)):
            with patch.object(keyed, "MOST_LOSS", loss):
                show(
                    name,
                    np.array([(video.tau(default), *video.gain_and_quarters(default)) for video in as_hd]),
                )
    for backbone, side in backbones:
        others = rated_videos(folder, SummaryOptions(backbone=backbone, input_size=side))
        show(f"{backbone} at {side}, each topic left out", topic_left_out(others))


if __name__ == "__main__":
    main(Path(sys.argv[1]), BACKBONES)
