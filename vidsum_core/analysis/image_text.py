"""An image-text model: pictures and texts to vectors of one space. Once exported, it needs no torch on a CPU."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from threading import Lock

import numpy as np
from PIL import Image
from platformdirs import user_cache_path

from vidsum_core.analysis.backbone import Backbone, load_backbone
from vidsum_core.analysis.downloads import named_image_text_model
from vidsum_core.analysis.precision import Vectors
from vidsum_core.analysis.runtime import compiled
from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked, pause
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.store.features import Floats, split_vectors
from vidsum_core.store.space import IMAGE_TEXT_PREFIX, FeatureSpace

_TEXT_GRAPH_VERSION = 1


class TextEncoder:
    def __init__(self, graph: Path, tokenizer: str, scale: float, bias: float) -> None:
        from tokenizers import Tokenizer

        self.scale, self.bias = scale, bias
        self._tokenizer, self._run, self._in_turn = Tokenizer.from_str(tokenizer), compiled(graph), Lock()

    def vector(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text.lower().encode(errors="replace").decode()).ids
        with self._in_turn:  # a server asks from several threads
            return np.asarray(split_vectors(self._run(np.array([tokens]))[0])[0][0], np.float32)


class ImageTextModel:
    """Each tower is loaded when it is first used."""

    def __init__(self, name: str) -> None:
        self.named = named_image_text_model(name)
        self._known: dict[str, Vectors] = {}

    def text_vector(self, text: str) -> Vectors:
        if text not in self._known:
            self._known[text] = self._texts.vector(text)
        return self._known[text]

    def logits(self, cosines: Floats) -> Floats:
        """The log of the odds that the text is the picture's own caption. It compares between videos."""
        return self._texts.scale * cosines + self._texts.bias

    def cosine(self, logit: float) -> float:
        return (logit - self._texts.bias) / self._texts.scale

    def picture_vectors(self, pictures: Iterable[Image.Image], device: str, budget: ThreadBudget) -> Vectors:
        tower = self.picture_tower(device, budget.gpu_slot)
        size = tower.side, tower.side
        pixels: Sequence[np.ndarray] = [
            np.asarray(each.convert("RGB").resize(size, Image.Resampling.BICUBIC)) for each in pictures
        ]
        return np.asarray(split_vectors(tower.vectors(pixels, budget.threads))[0], np.float32)

    def picture_tower(self, device: str, gpu_slot: int = 0) -> Backbone:
        name = self.named.name
        space = FeatureSpace(backbone=IMAGE_TEXT_PREFIX + name, weights=self.named.key)
        return load_backbone(space, None, device, gpu_slot)[0]

    @cached_property
    def _texts(self) -> TextEncoder:
        graph = user_cache_path("vidsum") / f"text-{_TEXT_GRAPH_VERSION}-{self.named.key}.onnx"
        beside = graph.with_suffix(".json")
        with locked(graph.with_suffix(".lock")):
            pause()
            with suppress(OSError, ValueError, TypeError, RuntimeError):  # not made yet, or damaged
                return TextEncoder(graph, **json.loads(beside.read_bytes()))
            from vidsum_core.analysis.networks import onnx_of
            from vidsum_core.analysis.siglip import text_tower

            tower, tokens, settings = text_tower(self.named)
            if (content := onnx_of(tower, tokens)) is None:
                raise VidsumError(f"{self.named.name} does not export: pass a smaller --image-text-model")
            write_atomically(graph, content)
            write_atomically(beside, json.dumps(settings))
            return TextEncoder(graph, **settings)


@cache
def image_text_model(name: str) -> ImageTextModel:
    return ImageTextModel(name)
