"""`vidsum evaluate`, from its settings to its result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.options import listed
from vidsum_core.base.text import some_of
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.datasets.split_files import coverage_notes
from vidsum_core.datasets.values import Dataset, DatasetVideo, check_mixable, identity_in
from vidsum_core.evaluation.judging import Prediction, judge, predictions
from vidsum_core.evaluation.options import DRAWN_SPLITS, EvaluateOptions
from vidsum_core.evaluation.protocols import plan_folds, plan_tests
from vidsum_core.evaluation.results import Evaluation
from vidsum_core.evaluation.score_files import read_scores
from vidsum_core.models.card import read_card
from vidsum_core.models.settings import KINDS
from vidsum_core.scoring.choice import Registry, find_model, meaning_of
from vidsum_core.settings import IMAGE_TEXT_SCORER
from vidsum_core.training.options import TrainingOptions

Tests = Sequence[Sequence[DatasetVideo]]


def evaluate(
    options: EvaluateOptions,
    *,
    registry: Registry | None = None,
    on_progress: Callable[[str], None] = lambda _: None,
) -> Evaluation:
    """`registry` looks up a models:/ URI. `on_progress` gets a line of text after each epoch."""
    datasets = [read_dataset(path, options.space) for path in (options.dataset, *listed(options.other))]
    if not any(video.is_labelled for video in datasets[0].videos):
        raise VidsumError(f"{options.dataset} has no labels to evaluate against: build it with --labels")
    label = options.model or some_of([path.name for path in listed(options.scores)], 1)
    notes: list[str] = []
    predicted: Iterable[Prediction]
    if options.model in KINDS:
        tests, predicted = _cross_validated(options, datasets, on_progress)
    elif options.model is None:
        tests, predicted = _given(options, datasets, notes)
    else:
        tests = plan_tests(options, datasets)
        found = find_model(options.model, registry)
        if found.label == IMAGE_TEXT_SCORER:
            raise VidsumError(
                f"{found.label} needs a video's pictures, which a data set lacks: evaluate salience"
            )
        if found.folder:
            notes += _check_trained(found.folder, tests)
        scorer = found.load(options.device)
        label = label if meaning_of(label) == "folder" else found.label
        predicted = (
            prediction for fold, test in _numbered(tests) for prediction in predictions(scorer, test, fold)
        )
    if options.model or options.splits != "disjoint":
        notes += coverage_notes(tests, datasets)
    evaluation = judge(predicted, label, options.selection, options.random_draws)
    return replace(
        evaluation, notes=(*notes, *evaluation.notes), protocol=_protocol(options, datasets, tests)
    )


def _cross_validated(
    options: EvaluateOptions, datasets: Sequence[Dataset], on_progress: Callable[[str], None]
) -> tuple[Tests, Iterator[Prediction]]:
    from vidsum_core.evaluation.cross_validation import cross_validate

    check_mixable(datasets)
    folds = plan_folds(options, datasets)

    def on_epoch(fold: int, epoch: int, _: dict[str, float]) -> None:
        on_progress(f"fold {fold + 1} of {len(folds)}, epoch {epoch}")

    trained = enumerate(cross_validate(folds, options.training(), on_epoch), 1)
    return [fold.test for fold in folds], (
        prediction
        for number, (fold, model) in trained
        for prediction in predictions(model, fold.test, number)
    )


def _given(
    options: EvaluateOptions, datasets: Sequence[Dataset], notes: list[str]
) -> tuple[Tests, list[Prediction]]:
    scores, remarks = read_scores(listed(options.scores), datasets[0])
    tests = plan_tests(options, datasets)
    wanted = dict.fromkeys(video for test in tests for video in test)
    notes += remarks
    if missing := [video.key for video in wanted if video not in scores]:
        notes.append(f"No scores for {len(missing)} of {len(wanted)} videos, left out: {some_of(missing)}.")
    return tests, [
        (video, fold, scores[video]) for fold, test in _numbered(tests) for video in test if video in scores
    ]


def _check_trained(folder: Path, tests: Tests) -> list[str]:
    """Refuses other features, and notes test videos that the model has seen."""
    card = read_card(folder)
    videos = {video.identity: video for test in tests for video in test}
    for video in videos.values():
        card.check_space(video.example().features.space)
    trained_on = set(map(identity_in, card.trained_on))
    if seen := [video.name for identity, video in videos.items() if identity in trained_on]:
        return [
            f"The model was trained on {len(seen)} of these {len(videos)} videos ({some_of(seen)}), so the "
            f"figures flatter it. Cross-validate with --model {card.kind}, or test on other videos."
        ]
    return []


def _numbered(tests: Tests) -> list[tuple[int | None, Sequence[DatasetVideo]]]:
    return [(number if len(tests) > 1 else None, test) for number, test in enumerate(tests, 1)]


def _protocol(options: EvaluateOptions, datasets: Sequence[Dataset], tests: Tests) -> dict[str, Any]:
    trained = options.model in KINDS
    return {
        "datasets": [
            {
                "name": item.name,
                "fingerprint": item.fingerprint,
                "feature_space": item.space and str(item.space),
            }
            for item in datasets
        ],
        "setting": options.setting,
        "splits": options.splits if options.splits in DRAWN_SPLITS else Path(options.splits).name,
        "folds": len(tests),
        "split_seed": options.split_seed,
        "selection": options.selection,
        "training": options.model_dump(include=set(TrainingOptions.model_fields), exclude_none=True)
        if trained
        else None,
    }
