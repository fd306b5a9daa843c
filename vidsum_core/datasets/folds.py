"""Dividing videos into training, validation and test parts. Copies of one video always stay together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.values import DatasetVideo

Videos = Sequence[DatasetVideo]

VALIDATION_SHARE = 0.2  # ADSum's 4 to 1


@dataclass(frozen=True)
class Fold:
    train: tuple[DatasetVideo, ...]
    validation: tuple[DatasetVideo, ...]  # picks the epoch
    test: tuple[DatasetVideo, ...]

    def __post_init__(self) -> None:
        tested = {video.identity for video in self.test}
        for video in self.train + self.validation:
            if video.identity in tested:
                raise VidsumError(f"{video.name} is both a training and a test video: correct the split")


def fold_for(test: Videos, candidates: Videos, *, extra: Videos = (), seed: int = 0) -> Fold:
    """Train on the candidates and extras that are no test video, less a fifth of the labelled candidates."""
    rest = _without(candidates, test)
    groups = _shuffled_groups([video for video in rest if video.targets is not None], seed)
    count = max(round(len(groups) * VALIDATION_SHARE), 1) if len(groups) > 1 else 0
    validation = [video for group in groups[:count] for video in group]
    train = _without([*rest, *extra], [*test, *validation])
    if not train:
        raise VidsumError("no video is left to train on once the test videos are set aside")
    return Fold(tuple(train), tuple(validation), tuple(test))


def disjoint_folds(videos: Videos, count: int = 5, *, extra: Videos = (), seed: int = 0) -> list[Fold]:
    """Each labelled video is tested exactly once. Unlabelled videos and `extra` are only trained on."""
    groups = _testable_groups(videos, seed, least=count)
    tests = [[video for group in groups[index::count] for video in group] for index in range(count)]
    return [fold_for(test, videos, extra=extra, seed=seed + 1 + index) for index, test in enumerate(tests)]


def random_splits(videos: Videos, count: int = 5, *, extra: Videos = (), seed: int = 0) -> list[Fold]:
    """Each split draws its own fifth to test, so some videos are tested twice and some never."""
    folds = []
    for index in range(count):
        groups = _testable_groups(videos, seed + index, least=2)
        test = [video for group in groups[: max(round(len(groups) / 5), 1)] for video in group]
        folds.append(fold_for(test, videos, extra=extra, seed=seed + count + index))
    return folds


def _testable_groups(videos: Videos, seed: int, least: int) -> list[list[DatasetVideo]]:
    groups = _shuffled_groups([video for video in videos if video.is_labelled], seed)
    if len(groups) < least:
        raise VidsumError(
            f"these folds need {least} labelled videos and there are {len(groups)}: label more, "
            "or lower --folds"
        )
    return groups


def _shuffled_groups(videos: Videos, seed: int) -> list[list[DatasetVideo]]:
    by_identity: dict[str, list[DatasetVideo]] = {}
    for video in videos:
        by_identity.setdefault(video.identity, []).append(video)
    groups = list(by_identity.values())
    return [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]


def _without(videos: Videos, others: Videos) -> list[DatasetVideo]:
    taken = {video.identity for video in others}
    return [video for video in videos if video.identity not in taken]
