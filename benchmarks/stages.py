"""Benchmarks of single stages, in this process, start-up aside."""

import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.commands import Figure
from benchmarks.measure import Vidsum, run
from benchmarks.sets import Sets
from benchmarks.textbook import textbook_kts
from vidsum_core import Summary, kts, summarize
from vidsum_core.analysis.backbone import load_backbone
from vidsum_core.analysis.networks import build_network
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.archive.plan import plan_archive
from vidsum_core.base.machine import ThreadBudget, usable_cores
from vidsum_core.media.probe import probe
from vidsum_core.media.source import SourceFile
from vidsum_core.runner.work import work_on
from vidsum_core.settings import ArchiveOptions, FeatureOptions


def analysis(sets: Sets) -> Iterator[Figure]:
    def without_video(videos: list[Path]) -> None:
        """As a worker does it, on one thread."""
        place = Vidsum(sets.work / "scratch")
        options = ArchiveOptions(source=list(map(str, videos)), out=place.out, store=place.store, video=False)
        for job in plan_archive(options).jobs:
            if error := work_on(replace(job, thread_budget=ThreadBudget(1))).row.error:
                raise RuntimeError(error)

    without_video([sets.half_minute()])
    for name, videos in sets.kinds().items():
        ours = _seconds(partial(without_video, videos), time.process_time)
        playing = sum(
            run("ffmpeg", "-v", "error", "-i", video, "-f", "null", "-").cpu_seconds for video in videos
        )
        target = "≤ 1×" if name.startswith("H.264") and "no B" not in name else ""
        detail = f"{ours:.1f} and {playing:.1f} CPU seconds"
        yield Figure(
            f"CPU for analysis against `ffmpeg -f null`, {name}", target, f"{ours / playing:.2f}×", detail
        )


def sound(sets: Sets) -> Iterator[Figure]:
    videos, options = sets.site(3), FeatureOptions(store=Vidsum(sets.work / "scratch").store)

    def analysed() -> None:
        for video in videos:
            tracks_of(video, options, budget=ThreadBudget(1))

    tracks_of(sets.half_minute(), options)
    whole = _seconds(analysed, time.process_time)
    shutil.rmtree(options.store_folder / "derived/sound")
    alone = _seconds(analysed, time.process_time)
    detail = f"{alone:.2f} and {whole - alone:.1f} CPU seconds"
    yield Figure(
        "the sound's tracks against the picture's", "≤ 10%", f"{alone / (whole - alone):.0%}", detail
    )


def extraction(sets: Sets) -> Iterator[Figure]:
    import decord

    space, videos = FeatureOptions().feature_space(), sets.site(2)
    network = build_network(space, None).to(memory_format=torch.contiguous_format)

    def plain() -> None:
        torch.set_num_threads(usable_cores())
        for video in videos:
            reader = decord.VideoReader(str(video), width=network.side, height=network.side)
            picks = range(0, len(reader), 15)
            for first in range(0, len(picks), 32):
                pictures = torch.from_numpy(reader.get_batch(list(picks[first : first + 32])).asnumpy())
                network.body(((pictures.permute(0, 3, 1, 2) - network.mean) / network.spread).contiguous())

    options = FeatureOptions(store=Vidsum(sets.work / "scratch").store)
    tracks_of(sets.half_minute(), options)
    ours, usual = _seconds(lambda: [tracks_of(video, options).analysis for video in videos]), _seconds(plain)
    detail = f"{ours:.1f} s and {usual:.1f} s"
    yield Figure("feature extraction against decord and fp32", "≥ 2×", f"{usual / ours:.2f}×", detail)


def shots(sets: Sets) -> Iterator[Figure]:
    random = np.random.default_rng(0)
    means = random.normal(size=(4000, 512)).astype(np.float32)
    vectors = np.repeat(means, random.integers(4, 60, len(means)), axis=0)[:72_000]
    vectors += 0.7 * random.standard_normal(vectors.shape, np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    options = FeatureOptions(store=sets.work / "store", sampling="2")
    real = np.concatenate([tracks_of(video, options).analysis.features.vectors() for video in sets.site(5)])[
        :1200
    ]
    real /= np.linalg.norm(real, axis=1, keepdims=True)
    if kts(real).tolist() != textbook_kts(real):
        raise RuntimeError("the two differ")
    ours = min(_seconds(lambda: kts(real)) for _ in range(3))
    usual = _seconds(lambda: textbook_kts(real))
    yield Figure(
        "KTS at 1,200 samples", "≥ 100×", f"{usual / ours:.0f}×", f"{1000 * ours:.0f} ms and {usual:.1f} s"
    )
    stored = vectors.astype(np.float16)
    one, ten = (
        min(_seconds(partial(kts, stored[:n], longest=240)) for _ in range(3)) for n in (7200, 72_000)
    )
    yield Figure("KTS, ten hours against one", "≤ 12×", f"{ten / one:.1f}×", f"{ten:.2f} s and {one:.3f} s")


def fidelity(sets: Sets) -> Iterator[Figure]:
    place = Vidsum(sets.work / "scratch")
    # The footage is enlarged and so soft, which flatters an encoder. Its sources are sharp.
    for name, videos in (("kind", [each[0] for each in sets.kinds().values()]), ("source", sets.sources)):
        ssims, ratios = zip(*(_fidelity(video, place) for video in videos), strict=True)
        yield Figure(
            f"the summary's SSIM, worst {name}", "≥ 0.95", f"{min(ssims):.3f}", f"best {max(ssims):.3f}"
        )
        yield Figure(
            f"its bit rate over the video's, worst {name}",
            "≤ 2×",
            f"{max(ratios):.2f}×",
            f"best {min(ratios):.2f}×",
        )


def gpu(sets: Sets) -> Iterator[Figure]:
    if not torch.cuda.is_available():
        yield Figure("the network alone on a GPU", "≥ 10,000 a second", "not measured", "no GPU")
        return
    backbone, _ = load_backbone(FeatureOptions().feature_space(), None, "cuda")
    pictures = list(
        np.random.default_rng(0).integers(0, 256, (256, backbone.side, backbone.side, 3), np.uint8)
    )
    backbone.vectors(pictures)
    rate = 100 * len(pictures) / _seconds(lambda: [backbone.vectors(pictures) for _ in range(100)])
    yield Figure(
        "the network alone on a GPU", "≥ 10,000 a second", f"{rate:,.0f}", torch.cuda.get_device_name()
    )


def _fidelity(video: Path, place: Vidsum) -> tuple[float, float]:
    summary = summarize(video, out=place.out / video.parent.name, store=place.store)
    rendered = place.out / video.parent.name / video.name / "summary.mp4"
    share = summary.summary_seconds / summary.duration_seconds
    return _ssim(rendered, video, summary), rendered.stat().st_size / (share * video.stat().st_size)


def _ssim(rendered: Path, source: Path, summary: Summary) -> float:
    chosen = "+".join(
        f"between(t,{p.start_seconds - 0.002},{p.end_seconds - 0.002})" for p in summary.segments
    )
    info = probe(SourceFile.of(rendered))
    same_clock = f"settb=1/30,setpts=N,scale={info.width}:{info.height}:out_range=tv,format=yuv420p"
    graph = f"[0]{same_clock}[a];[1]setpts=PTS-STARTPTS,select='{chosen}',{same_clock}[b];[a][b]ssim"
    words = ["ffmpeg", "-i", str(rendered), "-i", str(source), "-an", "-lavfi", graph, "-f", "null", "-"]
    return float(
        re.findall(r"All:(\S+)", subprocess.run(words, capture_output=True, text=True, check=True).stderr)[0]
    )


def _seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started
