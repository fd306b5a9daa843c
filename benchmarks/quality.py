"""The evidence for the default backbone, input size and KTS penalty: `python -m benchmarks.quality VIDEOS`.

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

from benchmarks.edits import Edit, splice
from vidsum_core import Summary, kts, summarize
from vidsum_core.analysis.backbone import load_backbone
from vidsum_core.analysis.networks import build_network
from vidsum_core.analysis.precision import least_cosine
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.archive.discovery import find_videos
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile
from vidsum_core.settings import FeatureOptions

PEOPLE_CLIP = "one-by-one-person-detection.mp4"
# When each person is in view, model-labelled from stills two seconds apart. The room is empty otherwise.
PEOPLE_SECONDS = np.array([(5, 19), (22, 44), (49, 69), (73, 86), (91, 119), (123, 135)])
CANDIDATES = [
    ("mobilenetv4_conv_small.e2400_r224_in1k", 128),
    ("resnet18.a1_in1k", 96),
    ("resnet18.a1_in1k", 128),
    ("resnet18.a1_in1k", 160),
]
PENALTIES = (0.25, 0.5, 1.0)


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


def _row(
    options: FeatureOptions, videos: list[Path], people: dict[str, Path], edits: list[Edit]
) -> list[str]:
    settings = options.model_dump()
    milliseconds, cosine = speed_and_cosine(options, videos)
    shown = [people_and_empty_share(summarize(path, **settings), version) for version, path in people.items()]
    summaries = [
        (edit, summarize(edit.path, budget, **settings)) for edit in edits for budget in ("15%", "40%")
    ]
    found = [
        hit for edit, s in summaries for hit in edit.cuts_found([shot.start_seconds for shot in s.shots])
    ]
    features = [tracks_of(edit.path, options).analysis.features for edit in edits]
    alone = [
        np.mean(
            [
                edit.cuts_found(f.times_seconds[kts(f.directions, penalty=penalty)].tolist())
                for edit, f in zip(edits, features, strict=True)
            ]
        )
        for penalty in PENALTIES
    ]
    take = tracks_of(people["original"], options).analysis.features.directions
    return [
        f"{options.backbone} at {options.input_size}",
        f"{milliseconds:.1f}",
        f"{cosine:.4f}",
        ", ".join(str(count) for count, _ in shown),
        f"{max(empty for _, empty in shown):.0%}",
        f"{np.mean(found):.0%}",
        f"{sum(edit.card_seconds(s) for edit, s in summaries):.1f} s",
        str(sum(edit.stray_edges(s) for edit, s in summaries)),
        ", ".join(f"{share:.0%}" for share in alone),
        ", ".join(str(len(kts(take, penalty=penalty)) + 1) for penalty in PENALTIES),
    ]


def main(folder: Path) -> None:
    videos = [Path(video.source) for video in find_videos([folder])]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        people = people_versions(folder / PEOPLE_CLIP, scratch)
        edits = [splice(scratch / f"edit{seed}.mp4", videos, 24, seed) for seed in range(10, 14)]
        print(
            "| backbone | ms a picture | cosine to fp32 | people of 6 | empty room | cuts found | cards | stray edges "
            f"| cuts by KTS alone at penalty {PENALTIES} | its shots in one take |\n" + "|---" * 10 + "|"
        )
        for backbone, side in CANDIDATES:
            options = FeatureOptions(backbone=backbone, input_size=side, store=scratch / "store")
            print("| " + " | ".join(_row(options, videos, people, edits)) + " |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
