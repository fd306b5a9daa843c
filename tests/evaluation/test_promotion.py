from dataclasses import replace

import numpy as np
import pytest

from tests.datasets.made import field_file
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.datasets.values import identity_in
from vidsum_core.evaluation import cross_validation
from vidsum_core.evaluation.promotion import fair_predictions, judge_challenger, relation_in
from vidsum_core.training.fit import fit
from vidsum_core.training.options import TrainingOptions


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    return read_dataset(field_file(tmp_path_factory.mktemp("data") / "made.h5", 10)).videos


def noisy(videos, noise, seed=0):
    """Reads the feature that gives the ratings away, through noise."""
    random = np.random.default_rng(seed)
    return [(each, None, each.features.vectors()[:, 0] + random.normal(0, noise, 40)) for each in videos]


def verdict(challenger, *rivals):
    return judge_challenger(challenger, {f"rival {n}": rival for n, rival in enumerate(rivals, 1)}, 8)


def trained_on(videos, **settings):
    return fit([video.example() for video in videos], [], TrainingOptions(**settings))


def test_a_clearly_better_challenger_is_promoted_with_its_figures(videos):
    found = verdict(noisy(videos, 0), noisy(videos, 2))
    assert found.promote and found.gains["rival 1"].low > 0
    assert str(found).startswith("promoted: better than rival 1 on 10 videos (tau +0.")


@pytest.mark.parametrize(("noise", "relation"), [(2, "worse than"), (0, "not told apart from")])
def test_a_worse_or_equal_challenger_is_not(videos, noise, relation):
    found = verdict(noisy(videos, noise), noisy(videos, 0))
    assert not found.promote and relation_in(found.reason, "rival 1") == relation


def test_it_must_beat_every_rival(videos):
    found = verdict(noisy(videos, 1), noisy(videos, 9), noisy(videos, 0))
    relations = [relation_in(found.reason, rival) for rival in ("rival 1", "rival 2", "rival")]
    assert not found.promote and relations == ["better than", "worse than", None]


def test_luck_is_seldom_enough(videos):
    verdicts = [verdict(noisy(videos, 1, seed), noisy(videos, 1, 100 + seed)) for seed in range(40)]
    assert sum(found.gains["rival 1"].mean > 0 for found in verdicts) > 10
    assert sum(found.promote for found in verdicts) <= 4


def test_the_least_number_of_videos_is_exact(videos):
    assert verdict(noisy(videos[:8], 0), noisy(videos, 2)).promote
    found = verdict(noisy(videos, 0), noisy(videos[:7], 2))
    assert not found.promote and found.reason.endswith("but 8 videos are needed")


def test_too_few_videos_to_promote_still_warn_of_a_worse_model(videos):
    assert relation_in(verdict(noisy(videos[:5], 9), noisy(videos, 0)).reason, "rival 1") == "worse than"
    assert verdict(noisy(videos[:2], 9), noisy(videos, 0)).reason.startswith("only 2 videos can compare")


def test_copies_of_a_video_count_once(videos):
    assert not verdict(noisy(videos[:4] * 3, 0), noisy(videos, 2)).promote


def test_every_labelled_video_is_scored_by_a_model_that_never_saw_it(videos, monkeypatch):
    stand_ins = []

    def watched_fit(*args, **kwargs):
        stand_ins.append(fit(*args, **kwargs))
        return stand_ins[-1]

    monkeypatch.setattr(cross_validation, "fit", watched_fit)
    model = trained_on(videos[:7], ridge=5)
    predicted = fair_predictions(model, videos, 5)
    assert sorted(video.key for video, _, _ in predicted) == sorted(video.key for video in videos)
    for video, fold, scores in predicted:
        scorer = model if fold is None else stand_ins[fold - 1]
        seen = set(map(identity_in, scorer.card.trained_on))
        assert seen <= {each.identity for each in videos[:7]} - {video.identity}
        assert scorer.card.settings.ridge == 5 and np.array_equal(scores, scorer.score(video.features))


def test_a_training_that_cannot_be_repeated_is_judged_only_on_unseen_videos(videos):
    model = trained_on(videos[:7])
    relabelled = [replace(videos[0], targets=1 - videos[0].targets), *videos[1:]]
    for now, folds in ((relabelled, 5), (videos[1:], 5), (videos, 0)):
        assert [video for video, _, _ in fair_predictions(model, now, folds)] == list(videos[7:])


def test_without_labels_there_is_no_evidence():
    assert str(verdict([], [])).startswith("not promoted: no held-out video has labels")
