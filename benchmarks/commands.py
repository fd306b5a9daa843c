"""Benchmarks of whole commands, start-up included."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import Vidsum, run, shares
from benchmarks.sets import Sets


@dataclass(frozen=True)
class Figure:
    work: str
    target: str
    measured: str
    detail: str


def archive(sets: Sets) -> Iterator[Figure]:
    videos = sets.half_hour()
    textbook, stages = _textbook(sets, videos)
    for name, target, words in (("defaults", "4", []), ("GoogLeNet", "3", _googlenet(sets))):
        vidsum = Vidsum(sets.work / "scratch")
        ours = vidsum.summarize(*videos, *words).wall_seconds
        detail = f"{ours:.0f} s ({shares(vidsum.stage_seconds())}); textbook {textbook:.0f} s ({stages})"
        yield Figure(
            f"30 minutes of 720p in 15 files, {name}", f"≥ {target}×", f"{textbook / ours:.2f}×", detail
        )
        if not words:
            again = vidsum.summarize(*videos).wall_seconds
            yield Figure("a rerun with nothing new", "< 2%", f"{again / ours:.1%}", f"{again:.2f} s")


def budget(sets: Sets) -> Iterator[Figure]:
    vidsum, videos = Vidsum(sets.work / "scratch"), sets.half_hour()
    walls, works = [], []
    for share in ("15%", "25%"):
        walls.append(vidsum.summarize(*videos, "--no-video", "--budget", share).wall_seconds)
        works.append(sum(vidsum.stage_seconds().values()))
    detail = f"stages {works[1]:.1f} s and {works[0]:.0f} s; commands {walls[1]:.1f} s and {walls[0]:.0f} s"
    yield Figure("another budget, `--no-video`, start-up aside", "< 5%", f"{works[1] / works[0]:.1%}", detail)


def hour(sets: Sets) -> Iterator[Figure]:
    def timed(*words: str) -> tuple[float, str]:
        vidsum = Vidsum(sets.work / "scratch")
        return vidsum.summarize(sets.hour(), *words).wall_seconds, shares(vidsum.stage_seconds())

    # A machine's speed drifts while the textbook runs, so vidsum runs on both sides of it.
    before, _ = timed()
    textbook, textbook_stages = _textbook(sets, [sets.hour()])
    after, stages = timed()
    detail = f"{before:.0f} s and {after:.0f} s ({stages}); textbook {textbook:.0f} s ({textbook_stages})"
    yield Figure("one video of an hour", "≥ 6×", f"{2 * textbook / (before + after):.2f}×", detail)
    scan, stages = timed("--sampling", "keyframes", "--no-video")
    yield Figure(
        "the same, keyframes, no video", "≥ 25×", f"{textbook / scan:.1f}×", f"{scan:.1f} s ({stages})"
    )


def short(sets: Sets) -> Iterator[Figure]:
    video = sets.half_minute()
    textbook = min(_textbook(sets, [video])[0] for _ in range(2))
    ours = min(Vidsum(sets.work / "scratch").summarize(video).wall_seconds for _ in range(2))
    yield Figure(
        "one 30-second file", "≥ 1×", f"{textbook / ours:.2f}×", f"{ours:.1f} s; textbook {textbook:.1f} s"
    )
    helped = min(run(sys.executable, "-m", "vidsum.cli", "--help").wall_seconds for _ in range(3))
    yield Figure("`vidsum --help`", "", f"{helped:.2f} s", "")


def clips(sets: Sets) -> Iterator[Figure]:
    folder, vidsum = sets.ten_second_clips(), Vidsum(sets.work / "scratch")
    bare = run(
        sys.executable, "-m", "benchmarks.without_orchestration", folder, vidsum.out, vidsum.store
    ).wall_seconds
    ours = Vidsum(sets.work / "scratch").summarize(folder).wall_seconds
    detail = f"{ours:.0f} s; the same work in a bare process pool {bare:.0f} s"
    yield Figure("orchestration of 500 ten-second clips", "< 15%", f"{1 - bare / ours:.0%}", detail)


def many(sets: Sets) -> Iterator[Figure]:
    folders = {count: sets.small_videos(count) for count in (500, 5000)}
    few, more = (
        Vidsum(sets.work / "scratch").summarize(path).wall_seconds / count for count, path in folders.items()
    )
    detail = f"{1000 * more:.0f} ms and {1000 * few:.0f} ms"
    yield Figure("time a video, 5,000 small ones against 500", "≤ 1.2×", f"{more / few:.2f}×", detail)


def workers(sets: Sets) -> Iterator[Figure]:
    videos = sets.site(8)
    one = Vidsum(sets.work / "scratch").summarize(*videos, "--workers", 1, one_core=True).wall_seconds
    two = Vidsum(sets.work / "scratch").summarize(*videos, "--workers", 2).wall_seconds
    yield Figure(
        "two workers against one on one core", "≥ 1.8×", f"{one / two:.2f}×", f"{two:.0f} s and {one:.0f} s"
    )


def memory(sets: Sets) -> Iterator[Figure]:
    # A small input leaves the features as wide and the fixed memory lower, so it flatters nothing.
    Vidsum(sets.work / "scratch").summarize(
        sets.thin_video(1), "--input-size", 32
    )  # exporting would set the peak
    one, ten = (
        Vidsum(sets.work / "scratch")
        .summarize(sets.thin_video(hours), "--input-size", 32, watch_memory=True)
        .peak_bytes
        for hours in (1, 10)
    )
    detail = f"{ten / 1e6:.0f} MB and {one / 1e6:.0f} MB"
    yield Figure("the worker's peak memory, ten hours against one", "≤ 1.3×", f"{ten / one:.2f}×", detail)


def _textbook(sets: Sets, videos: list[Path]) -> tuple[float, str]:
    out = sets.work / "textbook"
    cost = run(sys.executable, "-m", "benchmarks.textbook", out, *videos)
    return cost.wall_seconds, shares(json.loads((out / "milliseconds.json").read_text()))


def _googlenet(sets: Sets) -> list[object]:
    """Untrained weights, as on the other side, so that no download is needed."""
    path = sets.work / "googlenet.safetensors"
    if not path.exists():
        from safetensors.torch import save_file
        from torchvision.models import googlenet

        save_file(googlenet(aux_logits=False, init_weights=False).state_dict(), path)
    words: list[object] = ["--backbone", "googlenet", "--weights", path]
    Vidsum(sets.work / "scratch").summarize(
        sets.half_minute(), *words, "--sampling", "keyframes", "--no-video"
    )
    return words
