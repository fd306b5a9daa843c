"""Where torch runs, and on how many threads."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from vidsum_core.errors import VidsumError


def torch_device(name: str, gpu_slot: int = 0) -> str:
    """`name` is auto, cpu or cuda. Workers are dealt out over the GPUs by their slot."""
    if name != "cpu" and torch.cuda.is_available():
        return f"cuda:{gpu_slot % torch.cuda.device_count()}"
    if name == "cuda":
        raise VidsumError("torch finds no CUDA device here: use --device cpu")
    return "cpu"


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
