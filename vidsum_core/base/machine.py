"""This machine: where vidsum keeps its state, and how many cores one video may use."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

_CONTROL_GROUP = Path("/sys/fs/cgroup")
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_BYTES_A_WORKER = 1500 << 20  # ten hours of video peak near 1 GB
_BYTES_A_LARGE_MODEL = 1500 << 20  # with SigLIP or Whisper-small, a process peaks near 2.5 GB


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _container_limits("cpu.max") or _container_limits("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores


def usable_memory_bytes() -> int:
    import psutil

    limits = _container_limits("memory.max") or _container_limits("memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *limits])


def _container_limits(*names: str) -> list[int]:
    """The numbers in these files of the control group, in either of its layouts. Nothing if there is no limit."""
    try:
        words = [word for name in names for word in (_CONTROL_GROUP / name).read_text().split()]
    except OSError:
        return []
    return list(map(int, words)) if all(map(str.isdecimal, words)) else []


@dataclass(frozen=True)
class ThreadBudget:
    threads: int = field(default_factory=usable_cores)
    gpu_slot: int = 0


def vidsum_home() -> Path:
    """`VIDSUM_HOME`, or the platform's data folder."""
    return Path(os.environ.get("VIDSUM_HOME") or user_data_path("vidsum")).expanduser().absolute()


def fitting_workers(cores: int | None = None, memory_bytes: int | None = None, large_models: int = 0) -> int:
    """One a core, as far as memory allows."""
    each_bytes = _BYTES_A_WORKER + large_models * _BYTES_A_LARGE_MODEL
    by_memory = (memory_bytes or usable_memory_bytes()) // each_bytes
    return max(1, min(cores or usable_cores(), by_memory))


def limit_library_threads() -> list[str]:
    """For the processes that start from now on. Returns the variables that it set.

    Threads are dealt out to each video. Left alone, NumPy in every worker spins a thread on every core.
    """
    unset = [name for name in _THREAD_VARIABLES if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    return unset
