"""Training once for each fold. `fit` is given no test video, so none can pick an epoch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from vidsum_core.datasets.folds import Fold
from vidsum_core.evaluation.metrics import video_tau
from vidsum_core.models.ranks import known_mean
from vidsum_core.scoring.choice import Scorer
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions

# Called with the fold's index, the epoch and that epoch's figures.
OnEpoch = Callable[[int, int, dict[str, float]], None]


def cross_validate(
    folds: Sequence[Fold], options: TrainingOptions, on_epoch: OnEpoch | None = None
) -> Iterator[tuple[Fold, Scorer]]:
    """Each fold with its model, trained only when it is asked for."""
    for index, fold in enumerate(folds):
        train = [video.example() for video in fold.train]
        validation = [video.example() for video in fold.validation]
        yield fold, fit(train, validation, options, on_epoch=partial(on_epoch, index) if on_epoch else None)


def validation_tau(folds: Sequence[Fold], options: TrainingOptions, on_epoch: OnEpoch | None = None) -> float:
    """The figure to tune a recipe by: mean tau against each annotator of the validation videos."""
    return known_mean(
        [
            video_tau(video, model.score(video.example().features))
            for fold, model in cross_validate(folds, options, on_epoch)
            for video in fold.validation
        ]
    )
