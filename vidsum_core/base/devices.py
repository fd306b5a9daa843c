"""Where networks run. Importing torch takes seconds, so it is asked only if a GPU's driver is there."""

import ctypes
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from vidsum_core.base.errors import VidsumError


def choose_device(name: str, gpu_slot: int = 0) -> str:
    """`name` is auto, cpu or cuda. Workers are dealt out over the usable GPUs by their slot."""
    if name == "cpu":
        return "cpu"
    usable = [device for device, problem in _gpus().items() if problem is None]
    if usable:
        return usable[gpu_slot % len(usable)]
    if name == "cuda":
        problem = next(iter(_gpus().values()), "torch finds no CUDA device here")
        raise VidsumError(f"{problem}: use --device cpu")
    return "cpu"


def device_notes(name: str) -> list[str]:
    """What to tell the user about GPUs that are there and are not used."""
    problems = [problem for problem in _gpus().values() if problem] if name != "cpu" else []
    instead = "the CPU" if problems and choose_device(name) == "cpu" else "another GPU"
    return [f"{problem}, so {instead} does the work" for problem in problems]


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def _gpus() -> dict[str, str | None]:
    """Each GPU that torch lists, with the reason why it cannot be used, if there is one."""
    if not _has_gpu_driver():
        return {}
    import torch

    with warnings.catch_warnings(action="ignore"):
        count = torch.cuda.device_count() if torch.cuda.is_available() else 0
        return {f"cuda:{index}": _problem_with(index) for index in range(count)}


def _problem_with(index: int) -> str | None:
    """A GPU older than torch's kernels is listed as available, and fails at the first of them."""
    import torch

    # Running a kernel to find out would take memory on every GPU, in every worker.
    built_for = [int(digits) for digits in re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))]
    major, minor = torch.cuda.get_device_capability(index)
    if 10 * major + minor >= min(built_for, default=0):
        return None
    return f"torch {torch.__version__} cannot run on the GPU {torch.cuda.get_device_name(index)}"


def _has_gpu_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's, whose GPUs torch also calls cuda
    return True
