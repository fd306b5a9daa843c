"""Building a backbone with its trained weights. There is no fallback to untrained ones."""

import hashlib
import logging
import warnings
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from vidsum_core.analysis.downloads import named_image_text_model
from vidsum_core.analysis.precision import Pictures, Vectors
from vidsum_core.analysis.siglip import picture_tower
from vidsum_core.base.errors import VidsumError
from vidsum_core.store.space import IMAGE_TEXT_PREFIX, FeatureSpace

# torchvision names its weight files by the start of their SHA-256.
_GOOGLENET_SHA256_START = "1378be20"


class Network(nn.Module):
    """uint8 pictures (batch, side, side, 3) to float32 vectors (batch, width)."""

    def __init__(
        self, body: nn.Module, side: int, mean: tuple[float, ...], spread: tuple[float, ...]
    ) -> None:
        super().__init__()
        self.body, self.side, self.precision = body, side, torch.float32
        self.mean = nn.Buffer(255 * torch.tensor(mean).view(1, 3, 1, 1))
        self.spread = nn.Buffer(255 * torch.tensor(spread).view(1, 3, 1, 1))

    def halved(self, precision: torch.dtype) -> Self:
        """A copy in half precision. Its batch norms are folded in first: folding rounded weights drifts."""
        copy = deepcopy(self)
        with suppress(Exception):  # where torch has no such pass, or cannot trace, they stay unfolded
            from torch.fx.experimental.optimization import fuse

            copy.body = fuse(copy.body).requires_grad_(False)
        copy.body.to(dtype=precision, memory_format=torch.channels_last)  # type: ignore[call-overload]
        copy.precision = precision
        return copy

    def forward(self, pictures: Tensor) -> Tensor:
        # Permuting alone leaves the memory channels-last, which is the fast layout on both CPU and GPU.
        normalised = (pictures.permute(0, 3, 1, 2).float() - self.mean) / self.spread
        vectors: Tensor = self.body(normalised.to(self.precision))
        return vectors.float()

    def vectors(self, pictures: Pictures) -> Vectors:
        return np.asarray(self(torch.from_numpy(pictures).to(self.mean.device)).cpu().numpy())


def onnx_of(network: nn.Module, example: Tensor) -> bytes | None:
    """A graph that takes a batch of any size. None if the architecture does not export."""
    for library in ("torch.onnx", "torch.export", "onnxscript", "onnx_ir"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    any_size = ({0: torch.export.Dim.DYNAMIC},)
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # each fails in its own way
        if program := torch.onnx.export(network, (example,), dynamic_shapes=any_size, verbose=False):
            return bytes(program.model_proto.SerializeToString())
    return None


def build_network(space: FeatureSpace, weights: Path | None) -> Network:
    if space.backbone.startswith(IMAGE_TEXT_PREFIX):
        name = space.backbone.removeprefix(IMAGE_TEXT_PREFIX)
        network = Network(*picture_tower(named_image_text_model(name)))
    else:
        network = _googlenet(space, weights) if space.backbone == "googlenet" else _timm(space, weights)
    network.to(memory_format=torch.channels_last)
    return network.eval().requires_grad_(False)


def _googlenet(space: FeatureSpace, weights: Path | None) -> Network:
    from torchvision.models import GoogLeNet_Weights, googlenet

    body = googlenet(weights=None, aux_logits=False, init_weights=False)
    body.fc = nn.Identity()  # leaves pool5
    if weights is None:
        official = GoogLeNet_Weights.IMAGENET1K_V1
        try:
            state = official.get_state_dict(progress=False, check_hash=True, weights_only=True)
        except (OSError, RuntimeError) as error:
            raise VidsumError(
                f"cannot download GoogLeNet's weights ({error}): "
                f"fetch {official.url} elsewhere, and pass the file with --weights"
            ) from None
    else:
        state = _read_weights(weights)
    _load(body, state, space)
    # These weights expect -1 to 1, which torchvision reaches by undoing ImageNet's normalisation.
    return Network(body, space.input_size or 224, (0.5,) * 3, (0.5,) * 3)


def _timm(space: FeatureSpace, weights: Path | None) -> Network:
    import timm

    for library in ("timm", "huggingface_hub"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    name = space.backbone
    if ":" not in name and not timm.is_model(name):
        raise VidsumError(
            f"there is no backbone {name!r}: use googlenet, or a name from timm.list_pretrained()"
        )
    try:
        body = timm.create_model(name, pretrained=weights is None, num_classes=0)
    except Exception as error:
        reason = str(error).strip().splitlines()[0].split(". ")[0]
        raise VidsumError(
            f"cannot get the weights of {name} ({reason}): check the name and that huggingface.co "
            "can be reached, or pass a local .safetensors file with --weights"
        ) from None
    if weights is not None:
        _load(body, _read_weights(weights), space)
    config = vars(body)["pretrained_cfg"]
    own_side = config["input_size"][-1]
    if config.get("fixed_input_size") and space.input_size not in (None, own_side):
        raise VidsumError(f"{name} takes only {own_side} pixels a side: leave out --input-size")
    return Network(body, space.input_size or own_side, config["mean"], config["std"])


def _read_weights(path: Path) -> dict[str, Tensor]:
    if hashlib.sha256(path.read_bytes()).hexdigest().startswith(_GOOGLENET_SHA256_START):
        official: dict[str, Tensor] = torch.load(path, weights_only=True)
        return official
    try:
        return load_file(path)
    except SafetensorError:
        raise VidsumError(
            f"{path} is not a safetensors file, and vidsum unpickles nothing: if you trust it, convert it with "
            "safetensors.torch.save_file(torch.load(FILE), 'weights.safetensors')"
        ) from None


def _load(body: nn.Module, state: dict[str, Tensor], space: FeatureSpace) -> None:
    """Extra tensors, such as a classifier's, are fine. Missing ones would stay untrained."""
    try:
        missing = body.load_state_dict(state, strict=False).missing_keys
    except RuntimeError:
        missing = ["tensors of the right shape"]
    if missing:
        raise VidsumError(f"the weights file is not for {space.backbone}: it lacks {missing[0]}")
