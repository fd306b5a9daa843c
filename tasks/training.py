"""Training, logging and registering a model. It needs no Prefect, so `vidsum train` starts no server."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from vidsum.tasks.challenge import weigh
from vidsum.tasks.registry import version_uri
from vidsum.tasks.run_log import logged_run
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.keys import key_of
from vidsum_core.base.machine import vidsum_home
from vidsum_core.base.options import listed
from vidsum_core.base.progress import Progress, unseen
from vidsum_core.base.text import counted
from vidsum_core.datasets.folds import Fold
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.datasets.values import Dataset, check_mixable
from vidsum_core.evaluation.figures import shown
from vidsum_core.evaluation.judging import judge
from vidsum_core.evaluation.promotion import Verdict, fair_predictions
from vidsum_core.evaluation.results import Evaluation
from vidsum_core.models.card import CARD_FILE, read_card
from vidsum_core.models.saved import WEIGHTS_FILE, TrainedModel
from vidsum_core.training.fit import fit
from vidsum_core.training.held_out import held_out_fold
from vidsum_core.training.outcome import OnEpoch
from vidsum_core.training.recipes import epochs_of, settings_for
from vidsum_core.training.run_options import RegisterOptions, TrainOptions


@dataclass(frozen=True, eq=False)
class Trained:
    model: TrainedModel
    label: str  # its version in the registry
    fold: Fold
    evaluation: Evaluation | None  # on the held-out videos, and on the others by cross-validation
    verdict: Verdict
    earlier: Path | None = None  # where the model that was in `out` is now

    @property
    def tested_on(self) -> str:
        folds = [result.fold for result in self.evaluation.results] if self.evaluation else []
        held_out = folds.count(None)
        return f"{counted(len(folds), 'video')} ({held_out} held out, {len(folds) - held_out} by cross-validation)"


def read_training_data(options: TrainOptions) -> list[Dataset]:
    """Refuses first whatever would otherwise come to light only after the training."""
    settings_for(options.training())
    if options.out and options.out.exists():
        if not options.out.is_dir():
            raise VidsumError(f"{options.out} is a file: give --out a folder")
        if (options.out / CARD_FILE).exists():
            _check_replaceable(options.out)
    if not options.dataset:
        raise VidsumError("dataset must name at least one file")
    datasets = [read_dataset(path.expanduser(), options.space) for path in listed(options.dataset)]
    check_mixable(datasets)
    return datasets


def train_and_register(
    datasets: Sequence[Dataset],
    options: RegisterOptions,
    on_epoch: OnEpoch,
    out: Path | None = None,
    progress: Progress = unseen,
) -> Trained:
    """The same data and settings resume an interrupted training from its last epoch."""
    videos = [video for dataset in datasets for video in dataset.videos]
    fold = held_out_fold(
        videos, options.held_out_share, supervised=options.model != "acgan", least=options.least_videos
    )
    train, validation = ([video.example() for video in part] for part in (fold.train, fold.validation))
    data = _data_facts(datasets, fold)
    key = key_of(data, options.shaping())
    checkpoint = vidsum_home() / "checkpoints" / f"{key}.safetensors"
    with (
        locked(checkpoint.with_suffix(".lock")),
        logged_run(options.name, options.model, key, resuming=checkpoint.exists()) as log,
    ):
        log.settings(options.shaping() | data)

        epochs = epochs_of(options.training())
        with progress(f"training {options.model}") as show:

            def report(epoch: int, figures: dict[str, float]) -> None:
                log.figures(figures, epoch)
                on_epoch(epoch, figures)
                show(epoch / epochs)

            model = fit(train, validation, options.training(), on_epoch=report, checkpoint=checkpoint)
        earlier = _save(model, out) if out else None
        log.settings({f"settings.{name}": value for name, value in model.card.settings.model_dump().items()})
        log.figures({"kept_epoch": model.card.epoch})
        predicted = fair_predictions(model, videos, options.folds, options.device, progress)
        verdict = weigh(predicted, videos, options, progress)
        facts = {
            "kind": options.model,
            "verdict": f"{'' if verdict.promote else 'not '}worth promoting: {verdict.reason}",
        }
        if evaluation := judge(predicted, options.model) if predicted else None:
            log.evaluation(evaluation)
            facts["held_out_tau"] = shown("kendall_tau", evaluation.figures().kendall_tau)
        version = log.register(model, options.name, facts | data)
        checkpoint.unlink(missing_ok=True)
    return Trained(model, version_uri(options.name, version), fold, evaluation, verdict, earlier)


def epoch_line(epoch: int, figures: dict[str, float]) -> str:
    return ", ".join(
        [f"epoch {epoch}", *(f"{name.replace('_', ' ')} {value:.3g}" for name, value in figures.items())]
    )


def _save(model: TrainedModel, out: Path) -> Path | None:
    """Another model that is there moves to a folder inside, which is returned."""
    earlier = None
    if (out / CARD_FILE).exists() and read_card(out).weights_hash != model.card.weights_hash:
        earlier = next(folder for number in count(1) if not (folder := out / f"earlier-{number}").exists())
        earlier.mkdir()
        for name in (CARD_FILE, WEIGHTS_FILE):
            with suppress(FileNotFoundError):
                (out / name).rename(earlier / name)
    model.save(out)
    return earlier


def _check_replaceable(folder: Path) -> None:
    try:
        read_card(folder)
    except VidsumError:
        raise VidsumError(f"{folder / CARD_FILE} is not a model of vidsum's: choose another --out") from None


def _data_facts(datasets: Sequence[Dataset], fold: Fold) -> dict[str, str]:
    return {
        "data": ", ".join(dataset.name for dataset in datasets),
        "data_fingerprint": ", ".join(dataset.fingerprint for dataset in datasets),
        "feature_space": str(datasets[0].space),
        "videos": f"{len(fold.train)} training, {len(fold.validation)} validation, {len(fold.test)} held out",
    }
