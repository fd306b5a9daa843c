from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.training.planted import brief, planted, tau_of, videos
from vidsum_core.base.errors import VidsumError
from vidsum_core.models.settings import KINDS
from vidsum_core.store.space import FeatureSpace
from vidsum_core.training.fit import fit

NETWORKS = [kind for kind in KINDS if kind != "linear"]
ADAM = {"recipe": "default", "batch_size": 2, "epochs": 3}


class Interrupted(Exception):
    pass


def stop_after(last):
    def on_epoch(epoch, figures):
        if epoch == last:
            raise Interrupted

    return on_epoch


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_seed_repeats_exactly_and_leaves_torch_as_it_was(kind):
    def fingerprint(seed):
        return fit(videos(2), videos(1, first=5), brief(kind, seed=seed, epochs=1)).card.fingerprint

    first = fingerprint(1)
    torch.rand(3)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert fingerprint(1) == first != fingerprint(2)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize(
    ("kind", "settings"), [("adsum-m", ADAM), ("adsum-a", {"epochs": 3}), ("acgan", {"epochs": 3})]
)
def test_an_interrupted_fit_resumes_exactly(kind, settings, tmp_path):
    data, options = (videos(3, width=80), videos(2, first=5, width=80)), brief(kind, **settings)
    whole, resumed, checkpoint = [], [], tmp_path / "run" / "checkpoint"
    expected = fit(*data, options, on_epoch=lambda *report: whole.append(report))
    with pytest.raises(Interrupted):
        fit(*data, options, on_epoch=stop_after(1), checkpoint=checkpoint)
    model = fit(*data, options, on_epoch=lambda *report: resumed.append(report), checkpoint=checkpoint)
    assert resumed == whole[1:]
    assert model.card == expected.card
    assert fit(*data, options, on_epoch=pytest.fail, checkpoint=checkpoint).card == expected.card


def test_a_checkpoint_of_other_labels_is_not_resumed(tmp_path):
    fit(videos(2), [], brief("adsum-m"), checkpoint=tmp_path / "checkpoint")
    relabelled = [replace(each, targets=1 - each.targets) for each in videos(2)]
    model = fit(relabelled, [], brief("adsum-m"), checkpoint=tmp_path / "checkpoint")
    assert model.card == fit(relabelled, [], brief("adsum-m")).card


def test_a_file_that_is_no_checkpoint_is_refused_and_kept(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(VidsumError, match="is no checkpoint"):
        fit(videos(2), [], brief("adsum-m"), checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_the_best_validation_epoch_is_the_one_kept():
    # Against reversed labels, more training is worse.
    validation, taus = [replace(each, targets=1 - each.targets) for each in videos(2, first=5)], []
    model = fit(
        videos(4),
        validation,
        brief("acgan-sup", epochs=3, learning_rate=0.02, batch_size=1),
        on_epoch=lambda _, figures: taus.append(figures["validation_tau"]),
    )
    assert model.card.epoch == np.argmax(taus) + 1 < 3
    assert model.card.validation_tau == max(taus) == pytest.approx(tau_of(model, validation))


@pytest.mark.parametrize("validation", [[], [replace(planted(5), targets=np.ones(40, np.float32))]])
def test_with_nothing_to_rank_the_last_epoch_is_kept(validation):
    card = fit(videos(2), validation, brief("adsum-m")).card
    assert (card.epoch, card.validation_tau) == (2, None)


def test_no_label_reaches_acgan():
    labelled = fit(videos(2), videos(2, first=5), brief("acgan")).card
    unlabelled = fit([replace(each, targets=None) for each in videos(2)], [], brief("acgan")).card
    assert (labelled.fingerprint, labelled.validation_tau) == (unlabelled.fingerprint, None)


@pytest.mark.parametrize("kind", ["linear", "adsum-m", "acgan-sup"])
def test_unlabelled_videos_change_no_supervised_model(kind):
    extra = [replace(planted(8), targets=None), replace(planted(9), targets=np.full(40, np.nan, np.float32))]
    assert fit(videos(2) + extra, [], brief(kind)).card.fingerprint == (
        fit(videos(2), [], brief(kind)).card.fingerprint
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [1, 13])
def test_any_feature_width_and_videos_of_one_sample(kind, width):
    train = [planted(0, length=1, width=width), planted(1, length=5, width=width)]
    model = fit(
        train, [planted(2, length=1, width=width)], brief(kind, epochs=1) if kind != "linear" else brief(kind)
    )
    for length in (0, 1, 2, 30):
        scores = model.score(planted(3, length=length, width=width).features)
        assert (scores.shape, scores.dtype) == ((length,), np.float32)
        assert ((scores >= 0) & (scores <= 1)).all()


def test_the_card_names_every_example():
    assert fit(videos(2), videos(1, first=5), brief("linear")).card.trained_on == (
        ("video 0", "video 1", "video 5")
    )


OTHER_SPACE = replace(planted(1).features, space=FeatureSpace(backbone="resnet18"))


@pytest.mark.parametrize(
    ("kind", "train", "message"),
    [
        ("acgan", [], "no video to train on"),
        ("adsum-m", [replace(planted(0), targets=None)], "no training video has labels"),
        ("linear", [replace(planted(0), targets=np.ones(40, np.float32))], "the same score"),
        ("linear", [replace(planted(0), targets=np.linspace(1, 5, 40))], "video 0 has labels from 1 to 5"),
        (
            "linear",
            [planted(0), replace(planted(1), features=OTHER_SPACE)],
            r"planted \(12 wide\); video 1 has resnet18",
        ),
    ],
)
def test_data_that_cannot_be_learned_is_refused(kind, train, message):
    with pytest.raises(VidsumError, match=message):
        fit(train, [], brief(kind))


def test_a_loss_that_is_no_number_stops_training():
    broken = [
        replace(each, features=replace(each.features, lengths=np.full(40, np.nan, "f4")))
        for each in videos(2)
    ]
    with pytest.raises(VidsumError, match="diverged in epoch 1"):
        fit(broken, [], brief("adsum-m"))
