import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import torchvision
from safetensors.torch import save_file

from tests.support.clips import Clip, write_clip
from vidsum_core import VidsumError
from vidsum_core.analysis.backbone import load_backbone
from vidsum_core.analysis.graph_backbone import GraphBackbone
from vidsum_core.analysis.networks import build_network
from vidsum_core.analysis.precision import least_cosine
from vidsum_core.analysis.torch_backbone import TorchBackbone
from vidsum_core.base import devices
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.settings import FeatureOptions
from vidsum_core.store.space import FeatureSpace

DEFAULT = FeatureOptions().feature_space()
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def blotches(count, side):
    cells = np.random.default_rng(0).integers(0, 256, (count, 8, 8, 3), np.uint8)
    return list(cells.repeat(side // 8, axis=1).repeat(side // 8, axis=2))


def test_the_fast_path_keeps_to_float32_on_real_pictures(real_data):
    backbone, _ = load_backbone(DEFAULT, None, "cpu")
    videos = [
        SampledVideo(SourceFile.of(path), "keyframes", backbone.side)
        for path in (real_data / "videos").iterdir()
    ]
    pictures = [sample.pixels for video in videos for sample in video]
    exact = build_network(DEFAULT, None).vectors(np.stack(pictures))
    assert least_cosine(backbone.vectors(pictures), exact) >= 0.99


@pytest.fixture
def load(tmp_path, monkeypatch):
    """With nothing cached."""
    monkeypatch.setattr("vidsum_core.analysis.graph_backbone.user_cache_path", lambda _: tmp_path)
    return lambda device="cpu": load_backbone.__wrapped__(DEFAULT, None, device)


def test_the_backbone_is_exported_once_and_again_if_damaged(load, tmp_path, monkeypatch):
    pictures = blotches(3, DEFAULT.input_size)
    first = load()[0].vectors(pictures)
    with monkeypatch.context() as patch:
        patch.delattr("vidsum_core.analysis.networks.build_network")
        assert np.array_equal(load()[0].vectors(pictures), first)
    [graph] = tmp_path.glob("*.onnx")
    graph.write_bytes(graph.read_bytes()[:1000])
    assert np.array_equal(load()[0].vectors(pictures), first)


def test_torch_runs_a_backbone_that_does_not_export(load, monkeypatch):
    pictures, tries = blotches(3, DEFAULT.input_size), []
    monkeypatch.setattr(torch.onnx, "export", lambda *_, **__: tries.append(1) or 1 / 0)
    backbone, _ = load()
    assert isinstance(backbone, TorchBackbone) and isinstance(load()[0], TorchBackbone) and tries == [1]
    assert (
        least_cosine(backbone.vectors(pictures), load_backbone(DEFAULT, None, "cpu")[0].vectors(pictures))
        > 0.99
    )


def test_a_summary_on_the_cpu_imports_neither_torch_nor_any_telemetry(tmp_path):
    load_backbone(DEFAULT, None, "cpu")
    code = "import sys, vidsum_core; vidsum_core.summarize(sys.argv[1], device='cpu'); print(*sys.modules)"
    video = write_clip(tmp_path / "a.mp4", Clip(seconds=2, seed=77))
    modules = subprocess.run(
        [sys.executable, "-c", code, video], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "openvino" in modules and not {"torch", "timm", "openvino_telemetry"} & set(modules)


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
    vectors = load_backbone(options.feature_space(), options.weights, "cpu")[0].vectors(pictures)
    assert vectors.shape == (3, 1024) and least_cosine(vectors, expected.numpy()) >= 0.99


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

    backbone, pictures = TorchBackbone(small_device, 128, "cpu"), blotches(20, 128)
    assert backbone.vectors(pictures) == pytest.approx(np.mean(pictures, axis=(1, 2)))
    assert backbone.batch_size == 4


@pytest.fixture
def with_gpus(monkeypatch):
    """Stand-ins with the given compute capabilities, for a torch that is built for sm_75 and later."""

    def install(*capabilities):
        monkeypatch.setattr(devices, "_has_gpu_driver", lambda: True)
        monkeypatch.setattr(devices, "_gpus", devices._gpus.__wrapped__)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])
        monkeypatch.setattr(torch.cuda, "get_device_capability", capabilities.__getitem__)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda index: f"number {index}")

    return install


def test_workers_are_dealt_out_over_the_gpus_that_torch_can_use(with_gpus):
    with_gpus((8, 6), (7, 0), (12, 0))
    assert [devices.choose_device("auto", slot) for slot in range(3)] == ["cuda:0", "cuda:2", "cuda:0"]
    assert devices.choose_device("cpu") == "cpu"


def test_a_gpu_that_is_too_old_leaves_the_work_to_the_cpu_with_a_note(with_gpus):
    with_gpus((6, 1))
    backbone, [note] = load_backbone.__wrapped__(DEFAULT, None, "auto")
    assert isinstance(backbone, GraphBackbone) and "cannot run on the GPU number 0, so the CPU" in note
    with pytest.raises(VidsumError, match="number 0: use --device cpu"):
        load_backbone.__wrapped__(DEFAULT, None, "cuda")


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (torch.OutOfMemoryError("CUDA out of memory"), "no memory"),
        (RuntimeError("no kernel image"), "no kernel"),
    ],
)
def test_a_worker_that_its_gpu_fails_uses_the_cpu(with_gpus, monkeypatch, error, cause):
    with_gpus((8, 6))
    monkeypatch.setattr(torch.cuda, "set_device", Mock(side_effect=error))
    backbone, [note] = load_backbone.__wrapped__(DEFAULT, None, "auto")
    assert isinstance(backbone, GraphBackbone) and cause in note
    with pytest.raises(VidsumError, match=cause):
        load_backbone.__wrapped__(DEFAULT, None, "cuda")


@needs_cuda
def test_cuda_features_equal_the_cpus():
    pictures = blotches(300, DEFAULT.input_size)
    on_gpu, on_cpu = (load_backbone(DEFAULT, None, device)[0].vectors(pictures) for device in ("cuda", "cpu"))
    assert least_cosine(on_gpu, on_cpu) >= 0.99
    assert np.linalg.norm(on_gpu, axis=1) == pytest.approx(np.linalg.norm(on_cpu, axis=1), rel=0.03)
