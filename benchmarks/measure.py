"""Timing whole processes."""

import os
import re
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.parquet as pq

_STAGES = ("analyse", "select", "render", "report")


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float  # of the process and the children that it waited for
    peak_bytes: int  # of the largest process, if asked for


def run(*words: object, watch_memory: bool = False) -> Cost:
    before, started, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    process = psutil.Popen([str(word) for word in words], stdout=subprocess.DEVNULL)
    while watch_memory and process.poll() is None:
        peak = max(peak, _largest_peak(process))
        time.sleep(0.1)
    if process.wait():
        raise RuntimeError(f"{words[:4]} failed")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(time.perf_counter() - started, cpu_seconds, peak)


def peak_bytes(pid: int) -> int:
    """Linux keeps each process's high-water mark. `ru_maxrss` will not do: a child inherits its parent's."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def _largest_peak(process: psutil.Process) -> int:
    try:
        return max((peak_bytes(each.pid) for each in process.children(recursive=True)), default=0)
    except (OSError, psutil.Error):
        return 0


class Vidsum:
    """The command, with a store and an output folder that start empty."""

    def __init__(self, scratch: Path, other: Path | None = None) -> None:
        """`other` is the command of another release, which gets a home of its own."""
        shutil.rmtree(scratch, ignore_errors=True)
        self.out, self.store = scratch / "out", scratch / "store"
        home = f"VIDSUM_HOME={scratch.with_name('other-home')}"
        self._command: list[object] = (
            ["env", "-C", other.parent, home, other] if other else [sys.executable, "-m", "vidsum.cli"]
        )

    def summarize(self, *words: object, one_core: bool = False, watch_memory: bool = False) -> Cost:
        pinned = ["taskset", "-c", min(os.sched_getaffinity(0))] if one_core else []
        return run(*pinned, *self._words("summarize"), *words, watch_memory=watch_memory)

    def reel(self, *words: object) -> Cost:
        return run(*self._words("reel"), *words)

    def _words(self, name: str) -> list[object]:
        return [*self._command, name, "--out", self.out, "--store", self.store]

    def stage_seconds(self) -> dict[str, float]:
        table = pq.read_table(self.out / "manifest.parquet")
        return {stage: sum(table[f"{stage}_seconds"].to_pylist()) for stage in _STAGES}


def shares(seconds: dict[str, float]) -> str:
    return ", ".join(f"{stage} {value / sum(seconds.values()):.0%}" for stage, value in seconds.items())
