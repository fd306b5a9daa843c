"""Training once for each fold. `fit` is given no test video, so none can pick an epoch."""

from collections.abc import Callable, Iterator, Sequence

from vidsum_core.base.progress import Progress, unseen
from vidsum_core.datasets.folds import Fold
from vidsum_core.evaluation.judging import Prediction, predictions
from vidsum_core.models.saved import TrainedModel
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.recipes import epochs_of


def cross_validate(
    folds: Sequence[Fold], options: TrainingOptions, progress: Progress = unseen
) -> Iterator[Prediction]:
    """The scores of each fold's test videos."""
    with progress(f"cross-validating {options.model}") as show:
        for done, fold in enumerate(folds):
            model = fit_fold(fold, options, lambda share, done=done: show((done + share) / len(folds)))  # type: ignore[misc]
            yield from predictions(model, fold.test, done + 1)


def fit_fold(fold: Fold, options: TrainingOptions, show: Callable[[float], None]) -> TrainedModel:
    train, validation = ([video.example() for video in part] for part in (fold.train, fold.validation))
    epochs = epochs_of(options)
    return fit(train, validation, options, on_epoch=lambda epoch, _: show(epoch / epochs))
