"""What this machine has, and one video's share of it."""

import os
from dataclasses import dataclass, field


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Share:
    threads: int = field(default_factory=usable_cores)
    gpu_slot: int = 0
