"""Training once for each fold. `fit` is given no test video, so none can pick an epoch."""

from collections.abc import Iterator, Sequence
from functools import partial

from vidsum_core.base.progress import Progress, unseen
from vidsum_core.datasets.folds import Fold
from vidsum_core.evaluation.judging import Prediction, predictions
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.recipes import epochs_of


def cross_validate(
    folds: Sequence[Fold], options: TrainingOptions, progress: Progress = unseen
) -> Iterator[Prediction]:
    """The scores of each fold's test videos."""
    epochs = epochs_of(options)
    with progress(f"cross-validating {options.model}") as show:

        def on_epoch(done: int, epoch: int, _: dict[str, float]) -> None:
            show((done + epoch / epochs) / len(folds))

        for done, fold in enumerate(folds):
            train, validation = (
                [video.example() for video in part] for part in (fold.train, fold.validation)
            )
            model = fit(train, validation, options, on_epoch=partial(on_epoch, done))
            yield from predictions(model, fold.test, done + 1)
