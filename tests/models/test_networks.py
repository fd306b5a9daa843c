import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from tests.training.planted import brief, planted, videos
from vidsum_core.models.acgan import Discriminator, Generator
from vidsum_core.models.adsum import Adsum
from vidsum_core.models.inputs import Inputs
from vidsum_core.models.layers import BiLstm
from vidsum_core.models.networks import ACGAN_WHOLE_SAMPLES, network_scores
from vidsum_core.training.fit import fit
from vidsum_core.training.recipes import settings_for

VARIANTS = [
    ("adsum-a", {}),
    ("adsum-m", {}),
    ("adsum-m", {"self_attention": False}),
    ("acgan", {}),
    ("acgan", {"self_attention": False}),
    ("acgan", {"feature_selector": False}),
    ("acgan", {"self_attention": False, "feature_selector": False}),
    ("acgan", {"selector_scores": True}),
]


def assert_padding_changes_nothing(network):
    rows, lengths = torch.randn(3, 15, 8), [15, 8, 1]
    real = torch.arange(15) < torch.tensor(lengths)[:, None]
    together = network(torch.where(real[..., None], rows, 50), real)
    for clip, length in enumerate(lengths):
        alone = network(rows[None, clip, :length], real[None, clip, :length])
        torch.testing.assert_close(together[clip, :length], alone[0])


@pytest.mark.parametrize(("kind", "switches"), VARIANTS)
def test_padding_changes_no_score(kind, switches):
    torch.manual_seed(0)
    family = Generator if kind == "acgan" else Adsum
    assert_padding_changes_nothing(family(8, settings_for(brief(kind, **switches))).eval())


def test_padding_changes_no_verdict_of_the_discriminator():
    torch.manual_seed(0)
    discriminator = Discriminator(settings_for(brief("acgan"))).eval()
    assert_padding_changes_nothing(lambda rows, real: discriminator(rows, -rows, real))


def test_each_switch_trains_a_different_model():
    features, scores = planted(9).features, set()
    variants = [*VARIANTS, ("adsum-m", {"kl_weight": 0}), ("adsum-m", {"attention_scale": 3})]
    variants += [("acgan-sup", {}), ("acgan", {"heads": 2}), ("acgan", {"clip_length": 30})]
    for kind, switches in variants:
        scores.add(fit(videos(1), [], brief(kind, **switches)).score(features).tobytes())
    assert len(scores) == len(variants)


def test_selector_scores_are_1_for_15_percent_and_0_for_the_rest():
    scores = fit(videos(1), [], brief("acgan", selector_scores=True)).score(planted(9, length=100).features)
    assert sorted(scores) == [0] * 85 + [1] * 15


def test_the_bilstm_equals_torchs_own():
    torch.manual_seed(0)
    ours, theirs, rows = (
        BiLstm(3, 2),
        nn.LSTM(3, 2, batch_first=True, bidirectional=True),
        torch.randn(2, 5, 3),
    )
    backwards = {f"{name}_reverse": value for name, value in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    torch.testing.assert_close(ours(rows, torch.ones(2, 5, dtype=bool)), theirs(rows)[0])


class FirstFeature(nn.Linear):
    def __init__(self):
        super().__init__(1, 1)
        self.lengths = []

    def forward(self, rows, real):
        self.lengths += real.sum(1).tolist()
        return rows[..., 0]


@given(length=st.integers(1, 3000), window=st.integers(2, 90))
def test_windows_put_every_score_back_in_its_place(length, window):
    features, settings = (
        planted(0, length, width=1).features,
        settings_for(brief("adsum-m", clip_length=window)),
    )
    scores = network_scores(FirstFeature(), settings, Inputs(features, "raw"))
    np.testing.assert_allclose(scores, features.vectors()[:, 0], rtol=1e-6)


@pytest.mark.parametrize(("length", "windows"), [(ACGAN_WHOLE_SAMPLES, 1), (ACGAN_WHOLE_SAMPLES + 1, 2)])
def test_acgan_scores_a_video_whole_up_to_its_limit(length, windows):
    network = FirstFeature()
    network_scores(network, settings_for(brief("acgan")), Inputs(planted(0, length).features, "raw"))
    assert network.lengths == [ACGAN_WHOLE_SAMPLES] * windows
