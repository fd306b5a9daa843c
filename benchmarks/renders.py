"""Rendering from stored analysis, against ffmpeg with x264's veryfast on the same clips."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.commands import Figure
from benchmarks.measure import Vidsum, run
from benchmarks.sets import Sets
from vidsum_core import Summary

Clip = tuple[str, float, float]  # a source, a start and an end


def again(sets: Sets) -> Iterator[Figure]:
    vidsum, videos = Vidsum(sets.work / "scratch"), sets.half_hour()
    vidsum.summarize(*videos, "--no-video")
    ours = vidsum.reel(*videos).wall_seconds
    clips = json.loads((vidsum.out / "reel.json").read_text())["clips"]
    yield _figure(
        "a reel from stored videos",
        ours,
        [(c["source"], c["start_seconds"], c["end_seconds"]) for c in clips],
        sets,
    )

    video, marks = sets.ten_minutes(), sets.work / "marks.csv"
    vidsum.summarize(video)
    for verdict, work in (
        ("drop", "dropping a part"),
        ("keep", "keeping a range that starts at no keyframe"),
    ):
        part = Summary.read(vidsum.out / video.name / "summary.json").segments[0]
        start, end = (part.start_seconds, part.end_seconds) if verdict == "drop" else (300.5, 304.5)
        marks.write_text(f"video,start,end,score\n{video.name},{start},{end},{verdict}\n")
        ours = vidsum.summarize(video, "--marks", marks).wall_seconds
        parts = Summary.read(vidsum.out / video.name / "summary.json").segments
        yield _figure(
            work, ours, [(str(video), part.start_seconds, part.end_seconds) for part in parts], sets
        )


def _figure(work: str, ours: float, clips: Sequence[Clip], sets: Sets) -> Figure:
    usual = _ffmpeg_seconds(clips, sets.work / "ffmpeg.mp4")
    return Figure(
        f"{work}, against ffmpeg", "≥ 2×", f"{usual / ours:.1f}×", f"{ours:.1f} s and {usual:.1f} s"
    )


def _ffmpeg_seconds(clips: Sequence[Clip], target: Path) -> float:
    inputs = [
        word for source, start, end in clips for word in ("-ss", start, "-t", end - start, "-i", source)
    ]
    joining = "".join(f"[{index}:v][{index}:a]" for index in range(len(clips))) + f"concat={len(clips)}:1:1"
    coding = "-c:v", "libx264", "-preset", "veryfast", "-c:a", "aac"
    return run(
        "ffmpeg", "-v", "error", "-y", *inputs, "-filter_complex", joining, *coding, target
    ).wall_seconds
