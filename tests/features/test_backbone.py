import numpy as np
import pytest
import torch
import torchvision
from safetensors.torch import save_file

from vidsum_core import VidsumError
from vidsum_core.features.backbone import Backbone, load_backbone
from vidsum_core.features.networks import build_network
from vidsum_core.features.space import FeatureSpace
from vidsum_core.settings import FeatureOptions
from vidsum_core.torch_setup import torch_device
from vidsum_core.video.samples import SampledVideo
from vidsum_core.video.source import SourceFile

DEFAULT = FeatureOptions().feature_space()
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def blotches(count, side):
    cells = np.random.default_rng(0).integers(0, 256, (count, 8, 8, 3), np.uint8)
    return list(cells.repeat(side // 8, axis=1).repeat(side // 8, axis=2))


def least_cosine(first, second):
    return float(torch.cosine_similarity(torch.as_tensor(first), torch.as_tensor(second)).min())


def test_the_fast_path_keeps_to_float32_on_real_pictures(real_data):
    backbone = load_backbone(DEFAULT, None, "cpu")
    videos = [
        SampledVideo(SourceFile.of(path), "keyframes", backbone.side)
        for path in (real_data / "videos").iterdir()
    ]
    pictures = [sample.pixels for video in videos for sample in video]
    exact = build_network(DEFAULT, None)(torch.from_numpy(np.stack(pictures)))
    assert least_cosine(backbone.vectors(pictures), exact) >= 0.99


def test_the_default_backbone_is_built_once_an_installation(tmp_path, monkeypatch):
    monkeypatch.setattr("vidsum_core.features.backbone.user_cache_path", lambda _: tmp_path)
    load, pictures = load_backbone.__wrapped__, blotches(3, DEFAULT.input_size)
    first = load(DEFAULT, None, "cpu").vectors(pictures)
    monkeypatch.delattr("vidsum_core.features.backbone.build_network")
    assert np.array_equal(load(DEFAULT, None, "cpu").vectors(pictures), first)


def test_googlenet_from_a_local_file_equals_torchvisions(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    torch.manual_seed(0)
    reference = torchvision.models.googlenet(aux_logits=False, init_weights=False, transform_input=True)
    pictures = blotches(3, 64)
    batch = torchvision.transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])(
        torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 255
    )
    save_file(reference.state_dict(), tmp_path / "googlenet.safetensors")
    options = FeatureOptions(backbone="googlenet", weights=tmp_path / "googlenet.safetensors", input_size=64)
    reference.fc = torch.nn.Identity()
    expected = reference.eval()(batch).detach()
    assert torch.allclose(
        build_network(options.feature_space(), options.weights)(torch.from_numpy(np.stack(pictures))),
        expected,
        atol=1e-5,
    )
    vectors = load_backbone(options.feature_space(), options.weights, "cpu").vectors(pictures)
    assert vectors.shape == (3, 1024) and least_cosine(vectors, expected) >= 0.99


def test_weights_that_cannot_be_had_are_an_error(tmp_path, monkeypatch):
    torch.save({"weight": torch.ones(1)}, tmp_path / "pickled.pth")
    save_file({"weight": torch.ones(1)}, tmp_path / "other.safetensors")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for backbone, weights, message in [
        ("no_such_net", None, "there is no backbone 'no_such_net'"),
        ("test_resnet.r160_in1k", None, "cannot get the weights of test_resnet.*--weights"),
        ("test_resnet", tmp_path / "pickled.pth", "unpickles nothing"),
        ("test_resnet", tmp_path / "other.safetensors", "is not for test_resnet"),
    ]:
        with pytest.raises(VidsumError, match=message):
            build_network(FeatureSpace(backbone=backbone), weights)


def test_running_out_of_memory_halves_the_batch():
    def small_device(batch):
        if len(batch) > 5:
            raise torch.OutOfMemoryError
        return batch.float().mean(dim=(1, 2))

    backbone, pictures = Backbone(small_device, 128, torch.device("cpu")), blotches(20, 128)
    assert backbone.vectors(pictures) == pytest.approx(np.mean(pictures, axis=(1, 2)))
    assert backbone.batch_size == 4


def test_workers_are_dealt_out_over_the_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert [torch_device("auto", slot) for slot in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    assert torch_device("cpu") == "cpu"


@needs_cuda
def test_cuda_features_equal_the_cpus():
    pictures = blotches(300, DEFAULT.input_size)
    on_gpu, on_cpu = (load_backbone(DEFAULT, None, device).vectors(pictures) for device in ("cuda:0", "cpu"))
    assert least_cosine(on_gpu, on_cpu) >= 0.99
    assert np.linalg.norm(on_gpu, axis=1) == pytest.approx(np.linalg.norm(on_cpu, axis=1), rel=0.03)
