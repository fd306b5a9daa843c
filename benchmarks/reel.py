"""Choosing a reel from many stored videos.

The tracks are generated, and the sources are tiny files that differ only in a trailing number.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.commands import Figure
from benchmarks.measure import peak_bytes
from benchmarks.sets import Sets
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.media.source import SourceFile
from vidsum_core.runner.reel import ReelRun
from vidsum_core.settings import FeatureOptions, ReelOptions
from vidsum_core.store.analysis import write_analysis
from vidsum_core.store.features import Features

_COUNTS = (1_000, 10_000)


def reel(sets: Sets) -> Iterator[Figure]:
    yield from figures(sets.half_minute(), sets.work / "reel")


def figures(video: Path, work: Path) -> Iterator[Figure]:
    _store_generated(video, work, _COUNTS[-1])
    (few, small), (many, large) = (
        map(float, _output_of(sys.executable, "-m", "benchmarks.reel", work, count).split())
        for count in _COUNTS
    )
    detail = f"{1000 * many:.1f} ms and {1000 * few:.1f} ms of CPU"
    yield Figure(
        "a reel's choice, time a video, 10,000 against 1,000", "≤ 1.2×", f"{many / few:.2f}×", detail
    )
    detail = f"{large / 1e6:.0f} MB and {small / 1e6:.0f} MB"
    yield Figure(
        "a reel's choice, peak memory, 10,000 against 1,000", "≤ 1.2×", f"{large / small:.2f}×", detail
    )


def _store_generated(video: Path, work: Path, count: int) -> None:
    """Each gets the real video's frames and sound, and features of its own."""
    shutil.rmtree(work, ignore_errors=True)
    real = tracks_of(video, FeatureOptions(store=work / "store"))
    tiny = work / "tiny.mp4"
    _output_of("ffmpeg", "-v", "error", "-i", video, "-frames:v", 1, "-an", "-vf", "scale=32:18", tiny)
    features, store, random = real.analysis.features, real.entry.store, np.random.default_rng(0)
    derived = list(store.folder.glob(f"derived/*/{real.entry.content}.*"))
    for number in range(count):
        path = work / "videos" / str(number // _COUNTS[0]) / f"{number}.mp4"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(tiny.read_bytes() + f"\0\0\0\x10free{number:08}".encode())
        source = SourceFile.of(path)
        entry = replace(real.entry, content=store.content_of(source, source.stamp()))
        vectors = features.vectors()[:, random.permutation(features.directions.shape[1])] * random.uniform(
            0.8, 1.2
        )
        own = Features.from_vectors(features.times_seconds, vectors, features.space)
        own = replace(own, directions=own.directions.astype(np.float16))
        write_analysis(entry.features_path, replace(real.analysis, features=own), str(source))
        for track in derived:
            shutil.copy(track, track.with_name(track.name.replace(real.entry.content, entry.content)))


def _output_of(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def _time_choice(work: Path, count: int) -> None:
    """Prints the CPU seconds for each video, and the peak memory in bytes."""
    sources = [str(work / "videos" / str(folder)) for folder in range(count // _COUNTS[0])]
    started = time.process_time()
    ReelRun(ReelOptions(source=sources, out=work / "out", store=work / "store")).choose()
    print((time.process_time() - started) / count, peak_bytes(os.getpid()))


if __name__ == "__main__":
    _time_choice(Path(sys.argv[1]), int(sys.argv[2]))
