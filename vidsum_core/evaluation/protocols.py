"""The papers' settings: which videos are tested, and which may be trained on."""

from collections.abc import Sequence
from pathlib import Path

from vidsum_core.datasets.folds import Fold, disjoint_folds, fold_for, random_splits
from vidsum_core.datasets.split_files import read_splits
from vidsum_core.datasets.values import Dataset, DatasetVideo
from vidsum_core.evaluation.options import DRAWN_SPLITS, EvaluateOptions


def plan_folds(options: EvaluateOptions, datasets: Sequence[Dataset]) -> list[Fold]:
    """The first data set is the one to test on."""
    seed = options.split_seed
    if options.splits not in DRAWN_SPLITS:
        splits = read_splits(Path(options.splits), datasets)
        return [fold_for(split.test, split.train, seed=seed + index) for index, split in enumerate(splits)]
    others = [video for dataset in datasets[1:] for video in dataset.videos]
    if options.setting in ("transfer", "one-to-one"):
        return [fold_for(_testable(options, datasets), others, seed=seed)]
    divide = disjoint_folds if options.splits == "disjoint" else random_splits
    if options.setting == "combined":
        return divide([*datasets[0].videos, *others], options.folds, seed=seed)
    return divide(datasets[0].videos, options.folds, extra=others, seed=seed)


def plan_tests(options: EvaluateOptions, datasets: Sequence[Dataset]) -> list[Sequence[DatasetVideo]]:
    """The test parts for what is not trained here: the same videos that a trained model would meet."""
    if options.splits not in DRAWN_SPLITS:
        return [split.test for split in read_splits(Path(options.splits), datasets, ["test"])]
    if options.splits == "random":
        return [fold.test for fold in plan_folds(options, datasets)]
    return [_testable(options, datasets)]


def _testable(options: EvaluateOptions, datasets: Sequence[Dataset]) -> list[DatasetVideo]:
    tested = datasets if options.setting == "combined" else datasets[:1]
    return [video for dataset in tested for video in dataset.videos if video.is_labelled]
