"""Checks of the defaults on real footage: `python -m benchmarks.quality VIDEOS`.

VIDEOS is a folder of real footage that holds one-by-one-person-detection.mp4 (intel-iot-devkit/sample-videos).
"""

import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from benchmarks.edits import splice
from vidsum_core import Summary, summarize
from vidsum_core.analysis.backbone import load_backbone
from vidsum_core.analysis.networks import build_network
from vidsum_core.analysis.precision import least_cosine
from vidsum_core.archive.discovery import find_videos
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.settings import FeatureOptions

PEOPLE_CLIP = "one-by-one-person-detection.mp4"
# When each person is in view, model-labelled from stills two seconds apart. The room is empty otherwise.
PEOPLE_SECONDS = np.array([(5, 19), (22, 44), (49, 69), (73, 86), (91, 119), (123, 135)])


def people_versions(clip: Path, folder: Path) -> dict[str, Path]:
    with av.open(str(clip)) as container:
        shrink = VideoReformatter()
        frames = [
            shrink.reformat(f, 512, 288, "yuv444p", threads=1).to_ndarray() for f in container.decode(video=0)
        ]
    for name, pictures in (("mirrored", [frame[..., ::-1] for frame in frames]), ("reversed", frames[::-1])):
        with av.open(str(folder / f"{name}.mp4"), "w") as output:
            options = {"preset": "ultrafast", "threads": "1"}
            stream = output.add_stream("libx264", 10, options, width=512, height=288, pix_fmt="yuv444p")
            for index, picture in enumerate(pictures):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture, np.uint8), format="yuv444p")
                frame.pts, frame.time_base = index, Fraction(1, 10)
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
    return {"original": clip, "mirrored": folder / "mirrored.mp4", "reversed": folder / "reversed.mp4"}


def people_and_empty_share(summary: Summary, version: str) -> tuple[int, float]:
    """How many people are shown for a second or more, and the share of the summary that shows nobody."""
    spans = summary.duration_seconds - PEOPLE_SECONDS[:, ::-1] if version == "reversed" else PEOPLE_SECONDS
    shown = sum(
        np.diff(np.clip(spans, part.start_seconds, part.end_seconds)).ravel() for part in summary.segments
    )
    return int(np.sum(shown >= 1)), 1 - float(np.sum(shown)) / summary.summary_seconds


def speed_and_cosine(options: FeatureOptions, videos: list[Path]) -> tuple[float, float]:
    """CPU milliseconds a picture, and the lowest cosine to plain float32."""
    space = options.feature_space()
    backbone, _ = load_backbone(space, None, "cpu")
    pictures = [
        s.pixels for video in videos for s in SampledVideo(SourceFile.of(video), "0.1", backbone.side)
    ]
    backbone.vectors(pictures)
    started = time.process_time()
    fast = backbone.vectors(pictures)
    milliseconds = 1000 * (time.process_time() - started) / len(pictures)
    exact = build_network(space, None).vectors(np.stack(pictures))
    return milliseconds, least_cosine(fast, exact)


def main(folder: Path) -> None:
    videos = [Path(video.source) for video in find_videos([folder])]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        store = scratch / "store"
        people = people_versions(folder / PEOPLE_CLIP, scratch)
        shown = [people_and_empty_share(summarize(path, store=store), name) for name, path in people.items()]
        edits = [splice(scratch / f"edit{seed}.mp4", videos, 24, seed) for seed in range(100, 110)]
        summaries = [
            (edit, summarize(edit.path, budget, store=store)) for edit in edits for budget in ("15%", "40%")
        ]
    found = [
        hit for edit, s in summaries for hit in edit.cuts_found([shot.start_seconds for shot in s.shots])
    ]
    milliseconds, cosine = speed_and_cosine(FeatureOptions(), videos)
    print(
        f"People shown, of 6: {[count for count, _ in shown]}; empty room {max(empty for _, empty in shown):.0%}"
    )
    print(f"Cuts found: {np.mean(found):.0%} of {len(found) // 2}")
    print(f"Cards shown: {sum(edit.card_seconds(s) for edit, s in summaries):.1f} s")
    print(f"Edges with stray frames: {sum(edit.stray_edges(s) for edit, s in summaries)}")
    print(f"The backbone: {milliseconds:.1f} ms a picture, and a cosine to fp32 of at least {cosine:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
