"""A backbone that torch runs: on a GPU, or on the CPU if it does not export."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from vidsum_core.analysis.networks import build_network
from vidsum_core.analysis.precision import Pictures, Vectors, agree, cpu_batch_size, pattern
from vidsum_core.base.devices import torch_threads
from vidsum_core.store.space import FeatureSpace

_GPU_BATCH_SIZE = 256


class TorchBackbone:
    def __init__(self, run: Callable[[torch.Tensor], torch.Tensor], side: int, device: str) -> None:
        self._run, self.side, self._device = run, side, device
        self.batch_size = cpu_batch_size(side) if device == "cpu" else _GPU_BATCH_SIZE

    def vectors(self, pictures: Sequence[Pictures], threads: int = 1) -> Vectors:
        """Running out of memory halves the batch from then on."""
        shape = len(pictures), *pictures[0].shape
        batch = torch.empty(shape, dtype=torch.uint8, pin_memory=self._device != "cpu")
        np.stack(pictures, out=batch.numpy())
        while True:
            try:
                with torch.inference_mode(), torch_threads(threads):
                    parts = batch.split(self.batch_size)
                    vectors = [self._run(part.to(self._device, non_blocking=True)) for part in parts]
                    return np.asarray(torch.cat(vectors).cpu().numpy(), np.float32)
            except torch.OutOfMemoryError:
                if self.batch_size == 1:
                    raise
                self.batch_size //= 2


def on_cpu(space: FeatureSpace, weights: Path | None) -> TorchBackbone:
    network = build_network(space, weights)
    return TorchBackbone(network, network.side, "cpu")


def on_gpu(space: FeatureSpace, weights: Path | None, device: str) -> TorchBackbone:
    """It has run a full batch, so torch already holds all the memory that it will need."""
    torch.cuda.set_device(device)  # or pinning memory would take room on the first GPU too
    network = build_network(space, weights).to(device)
    pictures, halved = pattern(network.side), network.halved(torch.float16)
    chosen = halved if agree(halved.vectors(pictures), network.vectors(pictures)) else network
    backbone = TorchBackbone(chosen, network.side, device)
    backbone.vectors([pictures[0]] * backbone.batch_size)
    return backbone
