"""A model of a default recipe starts from the untrained scores, and leaves them as far as the labels justify."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.planted import SPACE, planted, tau_of, videos, with_views
from vidsum_core.base.errors import VidsumError
from vidsum_core.models.example import Example
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.ranks import rank_correlation
from vidsum_core.models.salience import Salience
from vidsum_core.models.saved import load_model
from vidsum_core.models.viewed import Viewer
from vidsum_core.store.features import Features
from vidsum_core.training.caution import justified_choice
from vidsum_core.training.fit import fit
from vidsum_core.training.lessons import lessons_of
from vidsum_core.training.options import TrainingOptions

MODELS = [TrainingOptions(), TrainingOptions(model="adsum-m", epochs=2, batch_size=8, device="cpu")]
each_model = pytest.mark.parametrize("options", MODELS, ids=lambda options: options.model)


def scenes(seed, times=None):
    """Thirty scenes of four seconds. People like the first feature."""
    times = np.arange(240) / 2 if times is None else times
    looks = np.abs(np.random.default_rng(seed).normal(size=(30, 32)))[(times // 4).astype(int)]
    return Example(str(seed), Features.from_vectors(times, looks, SPACE), np.tanh(looks[:, 0]).astype("f4"))


def at_random(example, generator):
    """Six marks that have nothing to do with the pictures."""
    marks = generator.permutation([0, 0, 0, 1, 1, 1, *[np.nan] * 24])
    return replace(example, targets=marks.repeat(8).astype("f4"))


@each_model
@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_few_meaningless_marks_leave_salience_almost_as_it_is(options, count):
    features = scenes(99).features
    for seed in range(3):
        generator = np.random.default_rng(seed)
        marked = [at_random(scenes(10 * seed + number), generator) for number in range(count)]
        model = fit(marked[:4], marked[4:], options)
        assert rank_correlation(model.score(features), Salience().score(features))[1] > 0.9


@each_model
def test_many_labels_lead_it_away_from_salience(options):
    model = fit(
        videos(8, make=scenes),
        videos(2, 8, scenes),
        options.model_copy(update={"epochs": options.epochs and 8}),
    )
    unseen = videos(4, 20, scenes)
    assert tau_of(model, unseen) > max(tau_of(Salience(), unseen) + 0.3, 0.5)


def test_the_best_of_many_random_choices_is_seldom_taken():
    taken = 0
    for seed in range(40):
        generator = np.random.default_rng(seed)
        lessons = lessons_of([at_random(scenes(number), generator) for number in range(5)], reads_views=False)
        taken += (
            justified_choice(lessons, [generator.normal(size=(48, 30)).repeat(8, 1) for _ in lessons]) > 0
        )
    assert taken <= 1


def test_a_videos_only_mark_counts_by_its_score_and_its_full_ratings_by_their_order():
    only = [replace(planted(0), targets=np.where(np.arange(40) < 3, score, np.nan)) for score in (0.0, 1.0)]
    assert [lesson.labels[0] for lesson in lessons_of(only, False)] == pytest.approx([-1, 1])
    stern, generous = lessons_of(
        [replace(planted(0), targets=planted(0).targets ** n) for n in (4, 1)], False
    )
    assert stern.labels == pytest.approx(generous.labels)


@each_model
def test_scores_go_by_time_and_not_by_the_number_of_samples(options):
    model = fit(videos(4, make=scenes), [], options)
    even = np.arange(240) / 2
    uneven = even[(even < 40) | (even % 2 == 0)]  # the first third has two thirds of the samples
    expected = model.score(scenes(20).features)[np.isin(even, uneven)]
    assert np.corrcoef(model.score(scenes(20, uneven).features), expected)[0, 1] > 0.93


@given(st.lists(st.sampled_from([0.5, 1, 2, 3]), min_size=2, max_size=30))
def test_a_sample_fills_a_row_for_each_step_that_it_lasts_and_gets_its_score_back(gaps):
    features = Features.from_vectors(np.cumsum(gaps), np.arange(1, len(gaps) + 1)[:, None], SPACE)
    inputs = Inputs(features, "raw", step_seconds=0.5)
    assert np.bincount(inputs.samples) * 0.5 == pytest.approx(features.durations_seconds(), abs=0.25)
    assert inputs.by_sample(inputs.rows(slice(None))[:, 0]) == pytest.approx(features.lengths)


@each_model
def test_it_learns_what_only_the_image_text_track_shows(options, tmp_path):
    train, unseen = [with_views(each) for each in videos(8)], [with_views(each) for each in videos(3, 20)]
    options = options.model_copy(update={"epochs": options.epochs and 6})
    fit(train, [], options).save(tmp_path)
    model = load_model(tmp_path)
    assert tau_of(model, unseen) > 0.5
    assert tau_of(fit(train, [], options.model_copy(update={"image_text": False})), unseen) < 0.2
    with pytest.raises(VidsumError, match="make the data set with --image-text"):
        model.score(planted(0).features)
    with pytest.raises(VidsumError, match="track of made/siglip, and not of other/siglip"):
        model.score(replace(unseen[0].features, viewer=Viewer(name="other/siglip", key="2")))


def test_the_track_is_not_silently_missing_or_ignored():
    with pytest.raises(VidsumError, match="make the data set with --image-text"):
        fit([with_views(planted(0)), planted(1)], [], TrainingOptions(image_text=True))
    with pytest.raises(VidsumError, match="with its default recipe"):
        fit([with_views(planted(0))], [], TrainingOptions(model="acgan", image_text=True))
