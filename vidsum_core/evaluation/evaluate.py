"""`vidsum evaluate`, from its settings to its results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.options import listed
from vidsum_core.base.progress import Progress, unseen
from vidsum_core.base.text import some_of
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.datasets.split_files import coverage_notes
from vidsum_core.datasets.values import Dataset, DatasetVideo, check_mixable, identity_in
from vidsum_core.evaluation.cross_validation import cross_validate
from vidsum_core.evaluation.judging import Baselines, Prediction, judge, predictions
from vidsum_core.evaluation.options import DRAWN_SPLITS, EvaluateOptions
from vidsum_core.evaluation.protocols import plan_folds, plan_tests
from vidsum_core.evaluation.results import Evaluation
from vidsum_core.evaluation.score_files import read_scores, without_negatives
from vidsum_core.models.card import read_card
from vidsum_core.models.viewed import viewed
from vidsum_core.scoring.choice import Registry, find_model, meaning_of
from vidsum_core.settings import IMAGE_TEXT_SCORER
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.recipes import settings_for

Tests = Sequence[Sequence[DatasetVideo]]


class _Entrant(NamedTuple):
    label: str
    tests: Tests
    predicted: Iterable[Prediction]  # made only when it is read
    notes: Sequence[str] = ()
    training: TrainingOptions | None = None


def evaluate(options: EvaluateOptions, *, registry: Registry | None = None) -> Evaluation:
    """Of one model. `registry` looks up a models:/ URI."""
    first, *others = compare(options, registry=registry)
    if others:
        raise VidsumError("evaluate takes one model, or one set of scores: call compare for several")
    return first


def compare(
    options: EvaluateOptions, *, registry: Registry | None = None, progress: Progress = unseen
) -> list[Evaluation]:
    """Each model, and then each set of scores, on the same videos. All are checked before any is trained."""
    datasets = [read_dataset(path, options.space) for path in (options.dataset, *listed(options.other))]
    if not any(video.is_labelled for video in datasets[0].videos):
        raise VidsumError(f"{options.dataset} has no labels to evaluate against: build it with --labels")
    trainings = {str(kind): options.training_of(kind) for kind in options.kinds}
    entrants = [
        _cross_validated(trainings[model], options, datasets, progress)
        if model in trainings
        else _ready(model, plan_tests(options, datasets), options, registry)
        for model in options.models
    ]
    known: dict[DatasetVideo, Baselines] = {}
    evaluations = []
    for entrant in [*entrants, *_given(options, datasets)]:
        predicted = _shown(list(entrant.predicted), f"judging {entrant.label}", progress)
        evaluation = judge(predicted, entrant.label, options.selection, options.random_draws, known)
        coverage = (
            coverage_notes(entrant.tests, datasets) if options.models or options.splits != "disjoint" else []
        )
        notes = *entrant.notes, *coverage, *evaluation.notes
        evaluations.append(replace(evaluation, notes=notes, protocol=_protocol(options, datasets, entrant)))
    return evaluations


def _cross_validated(
    training: TrainingOptions, options: EvaluateOptions, datasets: Sequence[Dataset], progress: Progress
) -> _Entrant:
    settings_for(training)
    check_mixable(datasets)
    folds = plan_folds(options, datasets)
    predicted = cross_validate(folds, training, progress)
    return _Entrant(training.model, [fold.test for fold in folds], predicted, training=training)


def _ready(model: str, tests: Tests, options: EvaluateOptions, registry: Registry | None) -> _Entrant:
    found = find_model(model, registry)
    if found.label == IMAGE_TEXT_SCORER:
        viewed(tests[0][0].example().features)
    notes = _check_trained(found.folder, tests) if found.folder else []
    scorer = found.load(options.device)
    predicted = (each for fold, test in _numbered(tests) for each in predictions(scorer, test, fold))
    return _Entrant(model if meaning_of(model) == "folder" else found.label, tests, predicted, notes)


def _given(options: EvaluateOptions, datasets: Sequence[Dataset]) -> Iterator[_Entrant]:
    """Files that share no video are the folds of one result. Otherwise each is a result of its own."""
    files = {path: read_scores(path, datasets[0]) for path in listed(options.scores)}
    if not files:
        return
    tests = plan_tests(options, datasets)
    wanted = dict.fromkeys(video for test in tests for video in test)
    scored = [video for scores, _ in files.values() for video in scores]
    are_folds = len(set(scored)) == len(scored)
    for paths in [list(files)] if are_folds else [[path] for path in files]:
        scores, notes = without_negatives(
            {video: own for path in paths for video, own in files[path][0].items()}
        )
        notes += [note for path in paths for note in files[path][1]]
        if missing := [video.key for video in wanted if video not in scores]:
            notes.append(
                f"No scores for {len(missing)} of {len(wanted)} videos, left out: {some_of(missing)}."
            )
        label = some_of([path.name for path in paths], 1) if are_folds else str(paths[0])
        predicted = [
            (video, fold, scores[video])
            for fold, test in _numbered(tests)
            for video in test
            if video in scores
        ]
        yield _Entrant(label, tests, predicted, notes)


def _shown(predicted: Sequence[Prediction], task: str, progress: Progress) -> Iterator[Prediction]:
    with progress(task) as show:
        for done, prediction in enumerate(predicted):
            show(done / len(predicted))
            yield prediction


def _check_trained(folder: Path, tests: Tests) -> list[str]:
    """Refuses other features, and notes test videos that the model has seen."""
    card = read_card(folder)
    videos = {video.identity: video for test in tests for video in test}
    for video in videos.values():
        card.check_features(video.example().features)
    trained_on = set(map(identity_in, card.trained_on))
    if seen := [video.name for identity, video in videos.items() if identity in trained_on]:
        return [
            f"The model was trained on {len(seen)} of these {len(videos)} videos ({some_of(seen)}), so the "
            f"figures flatter it. Cross-validate with --model {card.kind}, or test on other videos."
        ]
    return []


def _numbered(tests: Tests) -> list[tuple[int | None, Sequence[DatasetVideo]]]:
    return [(number if len(tests) > 1 else None, test) for number, test in enumerate(tests, 1)]


def _protocol(options: EvaluateOptions, datasets: Sequence[Dataset], entrant: _Entrant) -> dict[str, Any]:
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
        "folds": len(entrant.tests),
        "split_seed": options.split_seed,
        "selection": options.selection,
        "training": entrant.training and entrant.training.model_dump(exclude_none=True),
    }
