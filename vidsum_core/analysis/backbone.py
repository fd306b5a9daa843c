"""The interface of a backbone, and the choice of what runs it."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from platformdirs import user_cache_path

from vidsum_core.analysis.precision import Pictures, Vectors
from vidsum_core.base.devices import choose_device, device_notes
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked
from vidsum_core.store.space import FeatureSpace


class Backbone(Protocol):
    side: int
    batch_size: int

    def vectors(self, pictures: Sequence[Pictures], threads: int = 1) -> Vectors:
        """(n, side, side, 3) RGB to (n, width)."""
        ...


@lru_cache(maxsize=2)
def load_backbone(
    space: FeatureSpace, weights: Path | None, device: str, gpu_slot: int = 0
) -> tuple[Backbone, list[str]]:
    """`device` is auto, cpu or cuda. The notes tell the user why a GPU is not used."""
    chosen, notes = choose_device(device, gpu_slot), device_notes(device)
    if chosen != "cpu":
        from vidsum_core.analysis.torch_backbone import on_gpu

        try:
            # In turn, so that each worker takes its memory out of what the others have left.
            with locked(user_cache_path("vidsum") / "gpu.lock"):
                return on_gpu(space, weights, chosen), notes
        except RuntimeError as error:
            is_full = "memory" in str(error).lower() or "ALLOC_FAILED" in str(error)
            first_line = str(error).partition("\n")[0]
            problem = (
                "the GPU has no memory for another worker" if is_full else f"the GPU failed ({first_line})"
            )
        if device == "cuda":
            raise VidsumError(f"{problem}: use {'fewer --workers, or ' * is_full}--device auto")
        notes.append(f"{problem}, so the CPU does the work")
    from vidsum_core.analysis.graph_backbone import exported_backbone

    if backbone := exported_backbone(space, weights):
        return backbone, notes
    from vidsum_core.analysis.torch_backbone import on_cpu

    return on_cpu(space, weights), notes
