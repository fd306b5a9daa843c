"""The tables of docs/models.md that `vidsum evaluate` does not print: `python -m benchmarks.models`."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.folds import Fold, disjoint_folds, fold_for
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.datasets.values import DatasetVideo
from vidsum_core.evaluation.cross_validation import cross_validate
from vidsum_core.evaluation.intervals import bootstrap
from vidsum_core.evaluation.judging import Prediction, predictions
from vidsum_core.evaluation.metrics import video_tau
from vidsum_core.models.salience import Salience
from vidsum_core.training.options import TrainingOptions

# How many of a fold's training videos have labels, and whether those are marks or all their ratings.
CURVE = ((1, True), (2, True), (5, True), (28, True), (7, False), (28, False))
ABLATIONS: dict[str, dict[str, Any]] = {
    "`linear`": {"model": "linear"},
    "`adsum-m`": {"model": "adsum-m"},
    "`adsum-m --no-self-attention`": {"model": "adsum-m", "self_attention": False},
}
_MARKS_OF_A_KIND, _MARK_SECONDS = 3, 5


def marked(video: DatasetVideo, generator: np.random.Generator, annotator: int) -> DatasetVideo:
    """Six marks by one annotator: three to keep, from their best sixth, and three to drop, from their worst half."""
    assert video.ratings is not None
    stretch_of = (video.picks / video.frame_rate // _MARK_SECONDS).astype(int)
    ratings = video.at_samples(video.ratings[annotator % len(video.ratings)][None])
    stretches = generator.permutation(np.unique(stretch_of))
    stretches = stretches[
        np.argsort([ratings[stretch_of == each].mean() for each in stretches], kind="stable")
    ]
    targets = np.full(len(ratings), np.nan, np.float32)
    for score, pool in ((0, stretches[: len(stretches) // 2]), (1, stretches[-len(stretches) // 6 :])):
        targets[np.isin(stretch_of, generator.permutation(pool)[:_MARKS_OF_A_KIND])] = score
    return replace(video, targets=targets)


def thinned(fold: Fold, count: int, has_marks: bool, generator: np.random.Generator) -> Fold:
    videos, annotator = fold.train + fold.validation, int(generator.integers(1000))
    chosen = [videos[index] for index in generator.permutation(len(videos))[:count]]
    return fold_for(
        fold.test, [marked(video, generator, annotator) if has_marks else video for video in chosen]
    )


def learning_curve(videos: Sequence[DatasetVideo], model: str, seeds: int) -> Iterator[str]:
    """Each seed draws other videos, marks and annotators. Every video is tested once, against all its ratings."""
    salience = np.mean(_taus(predictions(Salience(), videos)))
    yield f"| labels | `{model}` less `salience` ({salience:.3f}) | worst seed |\n|---|--:|--:|"
    for count, has_marks in CURVE:
        gains = []
        for seed in range(seeds):
            generator = np.random.default_rng([seed, count])
            folds = [thinned(fold, count, has_marks, generator) for fold in disjoint_folds(videos)]
            options = TrainingOptions.checked(model=model, seed=seed)
            gains.append(np.mean(_taus(cross_validate(folds, options))) - salience)
        labels = f"{2 * _MARKS_OF_A_KIND * count} marks" if has_marks else "every rating"
        yield f"| {labels} on {count} | {np.mean(gains):+z.4f} | {min(gains):+z.4f} |"


def ablations(videos: Sequence[DatasetVideo], seeds: int) -> Iterator[str]:
    yield "| model | tau | less the row above |\n|---|--:|--:|"
    folds, above = disjoint_folds(videos), None
    for label, settings in ABLATIONS.items():
        runs = [TrainingOptions.checked(**settings, seed=seed) for seed in range(seeds)]
        taus = np.mean([_taus(cross_validate(folds, options)) for options in runs], axis=0)
        gain = None if above is None else bootstrap(taus - above, list(map(str, range(len(taus)))))
        shown = f"{gain.mean:+z.3f} ({gain.low:+z.3f} to {gain.high:+z.3f})" if gain else ""
        yield f"| {label} | {taus.mean():.3f} | {shown} |"
        above = taus


def _taus(predicted: Iterable[Prediction]) -> list[float]:
    return [video_tau(video, scores) for video, _, scores in predicted]


def main() -> None:
    parser = argparse.ArgumentParser(description="Cross-validate in five folds, and print a Markdown table.")
    parser.add_argument("table", choices=["curve", "attention"])
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--model", default="linear", help="For the learning curve.")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    try:
        videos = read_dataset(given.dataset).videos
        is_curve = given.table == "curve"
        for line in (
            learning_curve(videos, given.model, given.seeds) if is_curve else ablations(videos, given.seeds)
        ):
            print(line, flush=True)
    except VidsumError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
