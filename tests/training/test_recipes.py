import pytest

from vidsum_core.base.errors import VidsumError
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.recipes import settings_for


def settings(model, **given):
    return settings_for(TrainingOptions.checked(model=model, **given))


def test_paper_recipes_hold_the_papers_values():
    adsum, acgan = settings("adsum-a", recipe="paper"), settings("acgan-sup", recipe="paper")
    assert (adsum.width, adsum.optimiser, adsum.learning_rate, adsum.batch_size) == (256, "sgd", 0.15, 16)
    assert (adsum.attention, adsum.attention_scale, adsum.kl_weight) == ("additive", 9, 1)
    assert (acgan.width, acgan.heads, acgan.clip_length, acgan.learning_rate) == (1024, 8, 320, 1e-5)
    assert (acgan.supervision_weight, acgan.reconstruction_weight) == (1, 0)


def test_settings_that_are_false_or_zero_override_the_recipe():
    avs = settings("adsum-m", self_attention=False, kl_weight=0)
    assert (avs.attention, avs.self_attention, avs.kl_weight) == ("multiplicative", False, 0)


def test_recipes_follow_the_data():
    adsum, acgan = TrainingOptions(model="adsum-m"), TrainingOptions(model="acgan", recipe="paper")
    assert [settings_for(adsum, sample_seconds=each).clip_length for each in (0.1, 0.5, 1, 9)] == [
        48,
        48,
        24,
        12,
    ]
    assert [settings_for(acgan, feature_width=each).width for each in (13, 512, 2048)] == [16, 512, 1024]


@pytest.mark.parametrize(
    ("model", "given", "message"),
    [
        ("linear", {"epochs": 3}, "linear has no setting --epochs"),
        ("linear", {"recipe": "paper"}, "no paper"),
        ("adsum-a", {"heads": 4}, "adsum-a has no setting --heads"),
        ("adsum-a", {"clip_length": 2048}, "too much memory"),
        ("acgan", {"kl_weight": 0}, "acgan has no setting --kl-weight"),
        ("acgan", {"width": 20}, "must be a multiple of 8"),
        ("acgan", {"selector_scores": True, "feature_selector": False}, "needs the feature selector"),
    ],
)
def test_settings_that_cannot_work_are_refused(model, given, message):
    with pytest.raises(VidsumError, match=message):
        settings(model, **given)
