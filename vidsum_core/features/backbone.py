"""A backbone, ready to run fast on the device at hand."""

import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from platformdirs import user_cache_path
from torch import Tensor

from vidsum_core.atomic import atomic_path
from vidsum_core.features.networks import Network, build_network
from vidsum_core.features.space import FeatureSpace
from vidsum_core.heartbeat import locked
from vidsum_core.keys import key_of

_GRAPH_VERSION = 2
# Half precision must keep this cosine to float32 on the test pattern, so as to keep 0.99 on any picture.
_LEAST_COSINE = 0.999


class Backbone:
    def __init__(self, run: Callable[[Tensor], Tensor], side: int, device: torch.device) -> None:
        self._run, self.side, self._device = run, side, device
        # On a CPU, a batch whose activations stay in the cache is the fastest.
        self.batch_size = 256 if device.type == "cuda" else max(4, 16 * 128**2 // side**2)

    def vectors(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        """(n, side, side, 3) RGB to (n, width). Running out of memory halves the batch from then on."""
        on_gpu = self._device.type == "cuda"
        batch = torch.empty((len(pictures), *pictures[0].shape), dtype=torch.uint8, pin_memory=on_gpu)
        np.stack(pictures, out=batch.numpy())
        while True:
            try:
                with torch.inference_mode(), torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
                    parts = [
                        self._run(part.to(self._device, non_blocking=True))
                        for part in batch.split(self.batch_size)
                    ]
                    return np.asarray(torch.cat(parts).cpu().numpy(), np.float32)
            except torch.OutOfMemoryError:
                if self.batch_size == 1:
                    raise MemoryError("the GPU has no memory left: use fewer --workers") from None
                self.batch_size //= 2


@lru_cache(maxsize=2)
def load_backbone(space: FeatureSpace, weights: Path | None, device: str) -> Backbone:
    if device != "cpu":
        network = _at_best_precision(build_network(space, weights).to(device), torch.float16, device)
        return Backbone(network, network.side, torch.device(device))
    with warnings.catch_warnings(action="ignore"):
        return _cpu_backbone(space, weights)


def _cpu_backbone(space: FeatureSpace, weights: Path | None) -> Backbone:
    """A traced graph loads without the seconds that importing timm takes."""
    has_bf16 = torch.cpu._is_avx512_bf16_supported()
    key = key_of(_GRAPH_VERSION, space.backbone, space.weights, space.input_size, torch.__version__, has_bf16)
    path, cpu = user_cache_path("vidsum") / f"backbone-{key}.pt", torch.device("cpu")
    with locked(path.with_suffix(".lock")):
        try:
            extra = {"side": ""}
            return Backbone(torch.jit.load(path, _extra_files=extra), int(extra["side"]), cpu)
        except (ValueError, RuntimeError):  # not made yet, or damaged
            network = build_network(space, weights)
        if has_bf16:
            network = _at_best_precision(network, torch.bfloat16, "cpu")
        pattern = _test_pattern(network.side)
        try:
            traced = torch.jit.trace(network, pattern[:2], check_trace=False)
            graph = torch.jit.freeze(traced, optimize_numerics=network.precision == torch.float32)
            traced_well = _agree(graph(pattern), network(pattern))
        except RuntimeError:
            traced_well = False
        if not traced_well:  # a few architectures depend on the batch size
            return Backbone(network, network.side, cpu)
        with atomic_path(path) as unfinished:
            torch.jit.save(graph, unfinished, {"side": str(network.side)})
        return Backbone(graph, network.side, cpu)


def _at_best_precision(network: Network, half: torch.dtype, device: str) -> Network:
    halved = network.halved(half)
    pattern = _test_pattern(network.side).to(device)
    return halved if _agree(halved(pattern), network(pattern)) else network


def _agree(first: Tensor, second: Tensor) -> bool:
    return bool(torch.cosine_similarity(first, second).min() >= _LEAST_COSINE)


def _test_pattern(side: int) -> Tensor:
    """Coloured blotches, from coarse to fine."""
    random = torch.Generator().manual_seed(0)
    blotches = [
        torch.nn.functional.interpolate(
            torch.rand(1, 3, cells, cells, generator=random), side, mode="bilinear"
        )
        for cells in (2, 6, 16, 48)
    ]
    return (255 * torch.cat(blotches)).to(torch.uint8).permute(0, 2, 3, 1).contiguous()
