"""SigLIP's two towers, as transformers builds them."""

import json
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from vidsum_core.analysis.downloads import NamedModel

_FILES = "config.json", "preprocessor_config.json", "tokenizer.json", "tokenizer_config.json"


class Tower(nn.Module):
    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.body = body

    def forward(self, inputs: Tensor) -> Tensor:
        vectors: Tensor = self.body(inputs).pooler_output
        return vectors


def picture_tower(model: NamedModel) -> tuple[Tower, int, tuple[float, ...], tuple[float, ...]]:
    """With the side of its pictures, and the mean and spread of their colours."""
    with model.loading("SigLIP"):
        folder, whole = _loaded(model)
        colours = json.loads((folder / "preprocessor_config.json").read_bytes())
        side = whole.config.vision_config.image_size
        return Tower(whole.vision_model), side, colours["image_mean"], colours["image_std"]


def text_tower(model: NamedModel) -> tuple[Tower, Tensor, dict[str, Any]]:
    """With tokens to trace it on, and what `TextEncoder` needs beside the graph."""
    from tokenizers import Tokenizer

    with model.loading("SigLIP"):
        folder, whole = _loaded(model)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        pad = json.loads((folder / "tokenizer_config.json").read_bytes())["pad_token"]
        # The tower reads its last position, so every text must have the length that it was trained with.
        length = whole.config.text_config.max_position_embeddings
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length, pad_token=pad, pad_id=tokenizer.token_to_id(pad))
        settings = {
            "tokenizer": tokenizer.to_str(),
            "scale": float(whole.logit_scale.exp()),
            "bias": float(whole.logit_bias),
        }
        return Tower(whole.text_model).eval(), torch.zeros((2, length), dtype=torch.int64), settings


def _loaded(model: NamedModel) -> tuple[Path, Any]:
    from transformers import SiglipModel

    folder = model.folder(*_FILES)
    if (kind := json.loads((folder / "config.json").read_bytes())["model_type"]) != "siglip":
        raise ValueError(f"its type is {kind}")
    loaded: Any = SiglipModel.from_pretrained(
        folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True
    )
    whole, report = loaded
    if report["missing_keys"]:  # they would stay untrained
        raise ValueError(f"it lacks {min(report['missing_keys'])}")
    return folder, whole.requires_grad_(False)
