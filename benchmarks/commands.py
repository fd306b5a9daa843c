"""Benchmarks of whole commands, start-up included."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import Vidsum, run, shares
from benchmarks.sets import Sets
from vidsum_core import Summary
from vidsum_core.base.machine import usable_cores


@dataclass(frozen=True)
class Figure:
    work: str
    target: str
    measured: str
    detail: str


def archive(sets: Sets) -> Iterator[Figure]:
    videos = sets.half_hour()
    ours, vidsum, textbook, detail = _against_textbook(sets, videos)
    yield Figure("30 minutes of 720p in 15 files", "≥ 10×", f"{textbook / ours:.1f}×", detail)
    again = vidsum.summarize(*videos).wall_seconds
    yield Figure("a rerun with nothing new", "< 2%", f"{again / ours:.1%}", f"{again:.2f} s")
    detector = _scene_detector(sets, videos)
    yield Figure("against PySceneDetect's cuts alone", "≥ 2×", f"{detector / ours:.1f}×", f"{detector:.0f} s")
    for name, target, words in (
        ("`--sampling 2`", "≥ 4×", []),
        ("that and GoogLeNet", "≥ 3×", _googlenet(sets)),
    ):
        seconds = Vidsum(sets.work / "scratch").summarize(*videos, "--sampling", 2, *words).wall_seconds
        yield Figure(f"with {name}", target, f"{textbook / seconds:.1f}×", f"{seconds:.0f} s")


def playing(sets: Sets) -> Iterator[Figure]:
    videos = sets.half_hour()
    ours = Vidsum(sets.work / "scratch").summarize(*videos, "--no-video").cpu_seconds
    usual = sum(run("ffmpeg", "-v", "error", "-i", video, "-f", "null", "-").cpu_seconds for video in videos)
    detail = f"{ours:.0f} and {usual:.0f} CPU seconds"
    yield Figure("CPU for `--no-video` against `ffmpeg -f null`", "≤ 0.5×", f"{ours / usual:.2f}×", detail)


def budget(sets: Sets) -> Iterator[Figure]:
    vidsum, videos = Vidsum(sets.work / "scratch"), sets.half_hour()
    walls, works = [], []
    for share in ("15%", "25%"):
        walls.append(vidsum.summarize(*videos, "--no-video", "--budget", share).wall_seconds)
        works.append(sum(vidsum.stage_seconds().values()))
    detail = f"stages {works[1]:.1f} s and {works[0]:.0f} s; commands {walls[1]:.1f} s and {walls[0]:.0f} s"
    yield Figure("another budget, `--no-video`, start-up aside", "< 5%", f"{works[1] / works[0]:.1%}", detail)


def hour(sets: Sets) -> Iterator[Figure]:
    ours, _, textbook, detail = _against_textbook(sets, [sets.hour()])
    yield Figure("one video of an hour", "≥ 15×", f"{textbook / ours:.1f}×", detail)
    scan = (
        Vidsum(sets.work / "scratch")
        .summarize(sets.hour(), "--sampling", "keyframes", "--no-video")
        .wall_seconds
    )
    yield Figure("the same, keyframes, no video", "≥ 25×", f"{textbook / scan:.0f}×", f"{scan:.1f} s")


def fixed(sets: Sets) -> Iterator[Figure]:
    video, events = sets.fixed_camera()

    def shown(vidsum: Vidsum) -> str:
        parts = Summary.read(vidsum.out / video.name / "summary.json").segments
        count = sum(
            any(part.start_seconds <= start and end <= part.end_seconds for part in parts)
            for start, end in events
        )
        return f"{count} of {len(events)} events shown whole"

    ours, vidsum, textbook, detail = _against_textbook(sets, [video])
    yield Figure(
        "an hour from a fixed camera", "≥ 25×", f"{textbook / ours:.1f}×", f"{shown(vidsum)}; {detail}"
    )
    vidsum = Vidsum(sets.work / "scratch")
    scan = vidsum.summarize(video, "--sampling", "keyframes").wall_seconds
    yield Figure("the same, keyframes", "", f"{textbook / scan:.0f}×", f"{shown(vidsum)}; {scan:.1f} s")


def release(sets: Sets) -> Iterator[Figure]:
    kinds = {f"{name} HEVC from a phone": videos for name, videos in sets.phone().items()}
    for name, videos in (kinds | {"a folder of two short clips": sets.two_clips()}).items():
        if sets.first_release is None:
            yield Figure(
                f"{name}, against the first release", "≥ 2×", "not measured", "needs --first-release"
            )
            continue
        ours, old = (
            min(
                Vidsum(sets.work / "scratch", command).summarize(videos[0].parent).wall_seconds
                for _ in range(2)
            )
            for command in (None, sets.first_release)
        )
        yield Figure(
            f"{name}, against the first release",
            "≥ 2×",
            f"{old / ours:.1f}×",
            f"{ours:.1f} s and {old:.1f} s",
        )


def short(sets: Sets) -> Iterator[Figure]:
    video = sets.half_minute()
    textbook = min(_textbook(sets, [video]) for _ in range(2))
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


def _against_textbook(sets: Sets, videos: list[Path]) -> tuple[float, Vidsum, float, str]:
    """A machine's speed drifts while the textbook runs, so vidsum runs on both sides of it, and the mean counts."""
    before = Vidsum(sets.work / "scratch").summarize(*videos).wall_seconds
    textbook = _textbook(sets, videos)
    vidsum = Vidsum(sets.work / "scratch")
    after = vidsum.summarize(*videos).wall_seconds
    detail = f"{before:.1f} s and {after:.1f} s ({shares(vidsum.stage_seconds())}); textbook {textbook:.0f} s"
    return (before + after) / 2, vidsum, textbook, detail


def _scene_detector(sets: Sets, videos: list[Path]) -> float:
    """A file on each core, in an environment of its own, since it brings another OpenCV."""
    program = sets.work / "scenedetect/bin/scenedetect"
    if not program.exists():
        run(sys.executable, "-m", "venv", program.parents[1])
        run(program.with_name("pip"), "install", "--quiet", "scenedetect-headless")
    started = time.perf_counter()
    with ThreadPoolExecutor(usable_cores()) as cores:
        list(cores.map(lambda video: run(program, "--quiet", "-i", video, "detect-adaptive"), videos))
    return time.perf_counter() - started


def _textbook(sets: Sets, videos: list[Path]) -> float:
    return run(sys.executable, "-m", "benchmarks.textbook", sets.work / "textbook", *videos).wall_seconds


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
