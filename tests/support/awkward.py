"""The table of awkward videos. Each is run against both decoders and the renderers."""

import os
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from tests.support.clips import X264, Clip, write_clip

os.environ.setdefault("SVT_LOG", "0")

H264 = Clip()
OPEN_GOP = H264.but(options=X264 | {"x264-params": "open-gop=1:b-adapt=0:bframes=3:scenecut=0"})
HEVC = Clip(
    codec="libx265", options={"preset": "ultrafast", "x265-params": "keyint=30:log-level=none:pools=none"}
)
MPEG2 = Clip("mpg", "mpeg2video", {"bf": "2", "g": "12"}, sound="mp2")
VPX = {"deadline": "realtime", "cpu-used": "8", "g": "30"}
BT2020 = {"color_primaries": 9, "colorspace": 9}
TS = H264.but(suffix="ts")
FLV_HEADER_BYTES = 13
GAPS = tuple(
    round(t, 3) for t in (*np.arange(0, 2, 0.04), 2.5, 4.1, *np.arange(4.2, 5, 0.1), *np.arange(9, 11, 0.02))
)

CLIPS = {
    "h264": H264,
    "h264 without B-frames": H264.but(options=X264 | {"bf": "0"}, rate=Fraction(30000, 1001)),
    "h264 with one keyframe": H264.but(
        options=X264 | {"g": "9999", "sc_threshold": "0"}, seconds=16, sound=None
    ),
    "h264 open GOP": OPEN_GOP,
    "h264 open GOP in mkv": OPEN_GOP.but(suffix="mkv"),
    "h264 intra refresh": H264.but(options=X264 | {"intra-refresh": "1", "sc_threshold": "0"}),
    "h264 10-bit": H264.but(suffix="mkv", pixel_format="yuv420p10le", rate=Fraction(24000, 1001)),
    "h264 in ts": TS,
    "h264 in mts": OPEN_GOP.but(suffix="mts", sound="ac3"),
    "h264 in flv": H264.but(suffix="flv"),
    "h264 in avi": H264.but(suffix="avi", sound="pcm_s16le"),
    "h264 without B-frames in avi": H264.but(suffix="avi", options=X264 | {"bf": "0"}, sound="pcm_s16le"),
    "h263 with G.711": Clip(
        "mov", "h263", {}, size=(176, 144), pixel_aspect=Fraction(12, 11), sound="pcm_mulaw", layout="mono"
    ),
    "fragmented mp4": H264.but(container_options={"movflags": "frag_keyframe+delay_moov"}),
    "hevc": HEVC,
    "hevc in ts": HEVC.but(suffix="ts"),
    "av1": Clip("mkv", "libsvtav1", {"preset": "12", "g": "30", "svtav1-params": "lp=1"}, sound="libopus"),
    "vp8": Clip("webm", "libvpx", VPX, sound="libopus"),
    "vp9": Clip("webm", "libvpx-vp9", VPX, sound="libopus"),
    "mpeg2 in mpg": MPEG2,
    "mpeg2 in ts": MPEG2.but(suffix="ts"),
    "mpeg2 in mxf": MPEG2.but(suffix="mxf", sound="pcm_s16le"),
    "mpeg4 in avi": Clip("avi", "mpeg4", {"bf": "2"}, sound="pcm_s16le"),
    "wmv": Clip("wmv", "wmv2", {}, sound="wmav2"),
    "sorenson in flv": Clip("flv", "flv", {}, sound="aac"),
    "prores": Clip("mov", "prores", {}, "yuv422p10le", sound="pcm_s16le"),
    "mjpeg": Clip("avi", "mjpeg", {}, "yuvj420p", sound="pcm_s16le"),
    "dv": Clip(
        "avi", "dvvideo", {}, size=(720, 576), seconds=3, sound="pcm_s16le", pixel_aspect=Fraction(16, 15)
    ),
    "variable rate with gaps": H264.but(times=GAPS),
    "variable rate in mkv": H264.but(suffix="mkv", times=GAPS),
    "late start in ts": TS.but(start_seconds=50_000),
    "late start in mkv": H264.but(suffix="mkv", start_seconds=3600),
    "no duration": H264.but(suffix="mkv", container_options={"live": "1"}),
    "1 frame a second": H264.but(rate=Fraction(1), seconds=12),
    "240 frames a second": H264.but(rate=Fraction(240), seconds=3),
    "turned 90": H264.but(rotation=90),
    "turned 180": H264.but(rotation=180),
    "turned 270": HEVC.but(suffix="mov", rotation=270),
    "turned and mirrored": H264.but(rotation=90, mirrored=True),
    "wide pixels": H264.but(pixel_aspect=Fraction(3, 2)),
    "odd size": H264.but(size=(191, 97), pixel_format="yuv444p"),
    "interlaced": TS.but(options=X264 | {"x264-params": "tff=1"}),
    "full range": H264.but(colours={"color_range": 2}, levels=(0, 255)),
    # Diffuse white lies at 75% of HLG's signal, and at 58% of PQ's.
    "hlg": H264.but(pixel_format="yuv420p10le", colours=BT2020 | {"color_trc": 18}, levels=(16, 190)),
    "pq": H264.but(pixel_format="yuv420p10le", colours=BT2020 | {"color_trc": 16}, levels=(16, 152)),
    "no sound": H264.but(sound=None),
    "mono": H264.but(layout="mono"),
    "5.1": H264.but(layout="5.1", sound="ac3"),
    "two sound tracks": H264.but(second_sound=True),
    "sound in the second track": H264.but(suffix="mkv", second_sound=True, sounding_track=1),
    "motion photo": H264.but(stills=True),
    "display p3": H264.but(colours={"color_primaries": 12, "color_trc": 1, "colorspace": 1}),
    "late sound": H264.but(suffix="mkv", sound_span=(2, 6)),
    "early end of sound": H264.but(sound_span=(0, 2.5)),
    "cover art first": H264.but(suffix="mkv", cover=True),
}
HALF = TS.but(seconds=3)
JOINED = {
    "timestamps restart": (HALF.but(start_seconds=10), HALF.but(first_number=75)),
    "timestamps leap": (HALF, HALF.but(first_number=75, start_seconds=1000)),
    "size changes": (HALF.but(start_seconds=10), HALF.but(first_number=75, start_seconds=13, size=(128, 64))),
}
TRIMMED = "trimmed by stream copy"
NEW_HEADERS = "encoding changes in flv"
NAMES = [*CLIPS, *JOINED, TRIMMED, NEW_HEADERS]


@dataclass
class Awkward:
    path: object
    clip: Clip
    frame_seconds: np.ndarray  # by frame number, from the first frame shown
    first_shown: int = 0


def make(name, folder):
    if name in CLIPS:
        clip = CLIPS[name]
        return Awkward(write_clip(folder / f"clip.{clip.suffix}", clip), clip, clip.frame_seconds)
    if name in JOINED:
        halves = [
            write_clip(folder / f"half{i}.ts", half).read_bytes() for i, half in enumerate(JOINED[name])
        ]
        (folder / "clip.ts").write_bytes(b"".join(halves))
        return Awkward(folder / "clip.ts", TS, TS.frame_seconds)
    if name == NEW_HEADERS:
        half = H264.but(suffix="flv", seconds=3, sound=None, options=X264 | {"bf": "0", "g": "10"})
        other = half.but(first_number=75, start_seconds=3, options=half.options | {"coder": "cavlc"})
        first, second = (
            write_clip(folder / f"half{i}.flv", c).read_bytes() for i, c in enumerate((half, other))
        )
        (folder / "clip.flv").write_bytes(first + second[FLV_HEADER_BYTES:])
        return Awkward(folder / "clip.flv", half, H264.frame_seconds)
    with av.open(write_clip(folder / "whole.mp4")) as whole, av.open(folder / "clip.mp4", "w") as trimmed:
        streams = [trimmed.add_stream_from_template(stream) for stream in whole.streams]
        for packet in whole.demux():
            if packet.size:
                shift = round(Fraction(20, 25) / packet.time_base)
                packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
                packet.stream = streams[packet.stream_index]
                trimmed.mux(packet)
    return Awkward(folder / "clip.mp4", H264, H264.frame_seconds - 20 / 25, first_shown=20)
