import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from tests.datasets.made import FRAMES, SAMPLES, STEP, field_file, field_video, write_groups
from vidsum_core.base.errors import VidsumError
from vidsum_core.datasets.folds import Fold, disjoint_folds
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.evaluation import cross_validation
from vidsum_core.evaluation.evaluate import compare, evaluate
from vidsum_core.evaluation.judging import judge, predictions
from vidsum_core.evaluation.options import EvaluateOptions
from vidsum_core.models.salience import Salience
from vidsum_core.scoring.choice import FoundModel
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions

LINEAR = TrainingOptions(model="linear")


@pytest.fixture
def dataset(tmp_path):
    return field_file(tmp_path / "first.h5")


def evaluated(dataset, registry=None, **settings):
    options = EvaluateOptions.checked(dataset=dataset, random_draws=3, **settings)
    return evaluate(options, registry=registry)


def true_scores(count=10):
    return {f"video_{index + 1}": field_video(index)["gtscore"] for index in range(count)}


@pytest.mark.parametrize(
    ("settings", "fits", "tested", "trained_on"),
    [
        ({}, 5, 10, 8),
        ({"splits": "random", "folds": 3}, 3, 6, 8),
        ({"setting": "augmented"}, 5, 10, None),
        ({"setting": "combined"}, 5, 16, None),
        ({"setting": "transfer"}, 1, 10, 4),
        ({"setting": "one-to-one"}, 1, 10, 4),
    ],
)
def test_no_test_video_reaches_training(dataset, tmp_path, monkeypatch, settings, fits, tested, trained_on):
    if "setting" in settings:
        # Its first two videos are the last two of the first data set, under other keys.
        settings = settings | {"other": field_file(tmp_path / "second.h5", 6, first_seed=8), "space": "made"}
    seen = []

    def watched_fit(train, validation, *args, **kwargs):
        parts = [{example.features.directions.tobytes() for example in part} for part in (train, validation)]
        assert parts[1] and not parts[0] & parts[1]
        seen.append(parts[0] | parts[1])
        return fit(train, validation, *args, **kwargs)

    monkeypatch.setattr(cross_validation, "fit", watched_fit)
    evaluation = evaluated(dataset, model="linear", **settings)
    assert (len(seen), len(evaluation.results)) == (fits, tested)
    for result in evaluation.results:
        assert result.video.features.directions.tobytes() not in seen[result.fold - 1]
    assert all(len(videos) == trained_on if trained_on else len(videos) > 8 for videos in seen)
    assert evaluation.figures().kendall_tau > 0.7
    assert evaluation.gain_over("random").low > 0.5


def test_disjoint_folds_test_each_video_once_and_refuse_a_leak(dataset):
    videos = read_dataset(dataset).videos
    folds = disjoint_folds(videos)
    assert Counter(video for fold in folds for video in fold.test) == Counter(videos)
    with pytest.raises(VidsumError, match="video_2 is both a training and a test video"):
        Fold(videos[:1], videos[1:2], videos[1:])
    with pytest.raises(VidsumError, match="need 11 labelled videos and there are 10"):
        disjoint_folds(videos, 11)


def test_files_without_a_space_mix_only_under_one_name(dataset, tmp_path):
    other = field_file(tmp_path / "second.h5", first_seed=20)
    with pytest.raises(VidsumError, match=r"external:first.*external:second.*--space"):
        evaluated(dataset, model="linear", setting="augmented", other=other)


def test_a_saved_model_names_the_videos_it_saw_and_refuses_another_space(dataset, tmp_path):
    examples = [video.example() for video in read_dataset(dataset).videos]
    fit(examples[:2], examples[2:3], LINEAR).save(tmp_path / "model")
    folder = str(tmp_path / "model")
    assert "trained on 3 of these 10 videos" in evaluated(dataset, model=folder).notes[0]
    fresh = field_file(tmp_path / "fresh.h5", first_seed=20)
    assert evaluated(fresh, model=folder, space="first").notes == ()
    with pytest.raises(VidsumError, match=r"external:first.*external:fresh"):
        evaluated(fresh, model=folder)
    registry = {"models:/vidsum@champion": FoundModel(folder=tmp_path / "model", label="vidsum/3")}
    registered = evaluated(dataset, registry.get, model="models:/vidsum@champion")
    assert (registered.label, registered.figures()) == (
        "vidsum/3",
        evaluated(dataset, model=folder).figures(),
    )


def test_two_scorers_are_compared_video_by_video(dataset):
    videos = read_dataset(dataset).videos[:4]
    backwards = SimpleNamespace(score=lambda features: 1 - Salience().score(features))
    better, worse = (
        judge(predictions(Salience(), videos), "a"),
        judge(predictions(backwards, videos[::-1]), "b"),
    )
    assert better.gain_over(worse).mean == pytest.approx(2 * better.figures().kendall_tau)
    assert better.gain_over(worse).low > 0
    assert better.gain_over(better) == (0, 0, 0, 4)


def test_several_models_meet_the_same_videos_and_take_the_settings_that_they_have(dataset):
    settings = {"model": ["adsum-m", "salience", "linear"], "epochs": 1, "ridge": 3, "folds": 2}
    adsum, salience, linear = compare(EvaluateOptions.checked(dataset=dataset, random_draws=3, **settings))
    assert linear.figures() == evaluated(dataset, model="linear", ridge=3, folds=2).figures()
    assert adsum.protocol["training"]["epochs"] == 1
    assert adsum.figures("salience") == pytest.approx(salience.figures())
    assert linear.gain_over("salience") == linear.gain_over(salience)


def test_score_files_are_joined_if_they_share_no_video_and_else_compared(dataset, tmp_path):
    scores = list(true_scores().items())
    parts = {"first": scores[:4], "rest": scores[4:], "backwards": [(key, 1 - own) for key, own in scores]}
    first, rest, backwards = (
        write_groups(tmp_path / f"{name}-scores.h5", dict(part)) for name, part in parts.items()
    )
    assert len(evaluated(dataset, scores=[first, rest]).results) == 10
    found = compare(EvaluateOptions.checked(dataset=dataset, random_draws=3, scores=[first, backwards]))
    assert [(len(each.results), each.figures().kendall_tau > 0) for each in found] == [(4, True), (10, False)]


def test_scores_need_no_features_and_may_be_per_sample_per_frame_or_in_groups(tmp_path):
    dataset = field_file(tmp_path / "bare.h5", features=None)
    forms = [
        true_scores(),
        {key: np.repeat(scores, STEP) for key, scores in true_scores().items()},
        {key: {"score": scores[None]} for key, scores in true_scores().items()},
    ]
    found = [evaluated(dataset, scores=write_groups(tmp_path / "s.h5", form)).figures() for form in forms]
    assert found[0] == found[1] == found[2]
    assert found[0].kendall_tau > 0.8
    with pytest.raises(VidsumError, match="has no features"):
        evaluated(dataset, model="salience")


def test_negative_scores_still_choose_shots_and_missing_videos_are_named(dataset, tmp_path):
    logits = {key: scores - 5 for key, scores in true_scores(8).items()}
    evaluation = evaluated(dataset, scores=write_groups(tmp_path / "s.h5", logits))
    assert all(result.chosen.sum() == 90 for result in evaluation.results)
    assert "No scores for 2 of 10 videos, left out: video_9, video_10." in evaluation.notes


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ({"video_1": np.ones(7)}, f"has {SAMPLES} samples and {FRAMES} frames"),
        ({"video_1": np.full(SAMPLES, np.nan)}, "NaN or infinite"),
        ({"video_1": {"other": np.ones(SAMPLES)}}, "hold one called importance_scores"),
        ({"clip": np.ones(SAMPLES)}, "such as video_1"),
    ],
)
def test_bad_scores_are_refused(dataset, tmp_path, scores, message):
    with pytest.raises(VidsumError, match=message):
        evaluated(dataset, scores=write_groups(tmp_path / "s.h5", scores))


def test_a_split_file_decides_the_folds_and_its_faults_are_noted(dataset, tmp_path):
    split = {"train_keys": [f"video_{index}" for index in range(3, 11)], "test_keys": ["video_1", "video_2"]}
    (tmp_path / "splits.json").write_text(json.dumps([split, split]))
    for model in ("linear", "salience"):
        evaluation = evaluated(dataset, model=model, splits=str(tmp_path / "splits.json"))
        assert [(result.video.key[-1], result.fold) for result in evaluation.results] == [
            ("1", 1),
            ("2", 1),
            ("1", 2),
            ("2", 2),
        ]
        assert "2 of 10 are tested more than once" in evaluation.notes[0]
        assert "8 of 10 are never tested" in evaluation.notes[1]


def test_a_file_with_only_features_and_keyframes_can_be_evaluated(tmp_path):
    features = np.repeat(np.eye(10, dtype="f4"), 10, axis=0)
    keyframes = np.isin(np.arange(100), [43, 45, 71]).astype("f4")
    dataset = write_groups(
        tmp_path / "ovp.h5", {"video_1": {"features": features, "gtscore": keyframes, "gtsummary": keyframes}}
    )
    scores = write_groups(tmp_path / "s.h5", {"video_1": features[:, 4]})
    evaluation = evaluated(dataset, scores=scores)
    assert np.flatnonzero(evaluation.results[0].video.summaries[0]).tolist() == list(range(600, 750))
    assert evaluation.figures()[:4] == pytest.approx((100, 100, 1, 1))


def test_the_products_selection_changes_the_f_score_alone(dataset):
    papers, product = (evaluated(dataset, model="salience", selection=name) for name in ("papers", "product"))
    assert product.figures()[2:] == papers.figures()[2:]
    for who in ("model", "random", "human"):
        assert product.figures(who).f_score_mean != papers.figures(who).f_score_mean
    assert all(0 < result.chosen.sum() <= 0.15 * FRAMES for result in product.results)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "give --model"),
        ({"model": ["salience", "linear"]}, "call compare for several"),
        ({"model": ["linear", "adsum-m"], "heads": 2}, "has no setting --heads"),
        ({"model": "siglip"}, "make the data set with --image-text"),
        ({"model": "linear", "other": "b.h5"}, "say how to use --other"),
        ({"model": "linear", "setting": "transfer"}, "needs another data set"),
        ({"model": "salience", "epochs": 3}, "epochs is a training setting"),
        ({"model": "adsum"}, "there is no model 'adsum': give salience, .*linear"),
    ],
)
def test_settings_that_make_no_sense_are_refused(dataset, settings, message):
    with pytest.raises(VidsumError, match=message):
        evaluated(dataset, **settings)
