import numpy as np
import pytest
import torch

from tests.training.planted import brief, planted, videos
from vidsum_core.models.saved import load_model
from vidsum_core.models.settings import KINDS
from vidsum_core.training.clips import Clips
from vidsum_core.training.fit import fit
from vidsum_core.training.learners import learner_for
from vidsum_core.training.recipes import settings_for

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
NETWORKS = [kind for kind in KINDS if kind != "linear"]


@pytest.fixture(autouse=True)
def _full_precision(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)


@pytest.mark.parametrize("kind", NETWORKS)
def test_scores_equal_the_cpus(kind, tmp_path):
    fit(videos(3), [], brief(kind, recipe="default")).save(tmp_path)
    features = planted(9, length=100).features
    on_cpu, on_cuda = (load_model(tmp_path, device).score(features) for device in ("cpu", "cuda"))
    assert on_cuda == pytest.approx(on_cpu, abs=2e-3)


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_training_step_equals_the_cpus(kind):
    settings = settings_for(brief(kind))
    clips = Clips([planted(0, length=7), planted(1)], settings, supervised=kind != "acgan")

    def step(device):
        torch.manual_seed(0)
        learner = learner_for(clips.inputs, settings, device)
        losses = learner.step(next(clips.epoch(np.random.default_rng(0), device)))
        return losses, [parameter.grad for parameter in learner.networks.parameters()]

    on_cpu, on_cuda = step(torch.device("cpu")), step(torch.device("cuda"))
    torch.testing.assert_close(on_cuda, on_cpu, check_device=False, rtol=1e-2, atol=1e-4)


@pytest.mark.parametrize("kind", ["adsum-m", "acgan-sup"])
def test_a_fit_on_cuda_resumes_and_then_scores_on_the_cpu(kind, tmp_path):
    data, options, epochs = (videos(3), videos(1, first=5)), brief(kind, recipe="default", device="cuda"), []
    with pytest.raises(ZeroDivisionError):
        fit(*data, options, on_epoch=lambda *_: 1 / 0, checkpoint=tmp_path / "checkpoint")
    model = fit(
        *data, options, on_epoch=lambda epoch, _: epochs.append(epoch), checkpoint=tmp_path / "checkpoint"
    )
    model.save(tmp_path)
    features = planted(9).features
    assert epochs == [2]
    assert load_model(tmp_path, "cpu").score(features) == pytest.approx(model.score(features), abs=2e-3)
