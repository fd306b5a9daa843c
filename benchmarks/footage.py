"""Benchmark footage: real pictures, spliced, filmed again by a virtual camera, and encoded.

Every source frame is shown once and fresh grain is added, so no picture is frozen or repeated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.atomic import atomic_path

Planes = tuple[NDArray[np.uint8], ...]
SOUND_RATE = 48_000
_MOVING_SHARE = 0.6
_MOST_SOURCE_FRAMES = 2000


@dataclass(frozen=True)
class Encoding:
    height: int
    bit_rate: int
    codec: str = "libx264"
    options: dict[str, str] = field(default_factory=dict)
    frame_rate: int = 30
    sound: bool = True

    @property
    def width(self) -> int:
        return self.height * 16 // 9 // 2 * 2


def site_h264(height: int, bit_rate: int, keyframe_interval: int = 150) -> Encoding:
    """High profile with B-frames, as video sites encode."""
    return Encoding(height, bit_rate, options={"preset": "superfast", "g": str(keyframe_interval)})


def camera_h264(height: int, bit_rate: int) -> Encoding:
    """No B-frames and a keyframe every second, as phones encode."""
    return Encoding(height, bit_rate, options={"preset": "superfast", "g": "30", "bf": "0"})


def film(target: Path, sources: Sequence[Path], seconds: float, encoding: Encoding, seed: int) -> Path:
    """Write one video, unless it is there already."""
    if target.exists():
        return target
    random = np.random.default_rng(seed)
    pictures = _pictures(sources, encoding, random)
    with atomic_path(target) as unfinished, av.open(str(unfinished), "w", format=target.suffix[1:]) as output:
        video = output.add_stream(encoding.codec, encoding.frame_rate, dict(encoding.options))
        assert isinstance(video, av.VideoStream)
        video.width, video.height, video.bit_rate = encoding.width, encoding.height, encoding.bit_rate
        video.pix_fmt = "yuvj420p" if encoding.codec == "mjpeg" else "yuv420p"
        video.thread_count = 1
        sound = output.add_stream("aac", SOUND_RATE, {"aac_coder": "fast"}) if encoding.sound else None
        for index in range(round(seconds * encoding.frame_rate)):
            frame = av.VideoFrame.from_ndarray(next(pictures), format="yuv420p")
            frame.pts, frame.time_base = index, Fraction(1, encoding.frame_rate)
            output.mux(video.encode(frame))
            if sound and index % encoding.frame_rate == 0:
                output.mux(sound.encode(second_of_sound(index // encoding.frame_rate, random)))
        output.mux(video.encode(None))
        if sound:
            output.mux(sound.encode(None))
    return target


def _pictures(
    sources: Sequence[Path], encoding: Encoding, random: np.random.Generator
) -> Iterator[NDArray[np.uint8]]:
    import cv2  # a development tool, which `make summarize` and its sample videos do without

    width, height = encoding.width, encoding.height
    grain = random.integers(0, 4, (height + 64, width + 64), np.uint8)
    while True:
        frames = _frames(sources[int(random.integers(len(sources)))])
        count = min(len(frames), int(random.uniform(3, 12) * encoding.frame_rate))
        first = random.integers(len(frames) - count + 1)
        source_height, source_width = frames[0][0].shape
        start = _view(source_width, source_height, width, height, random)
        moving = random.random() < _MOVING_SHARE
        end = _view(source_width, source_height, width, height, random) if moving else start
        for index, planes in enumerate(frames[first : first + count]):
            scale, left, top = start + (end - start) * index / count
            luma, *chroma = (
                cv2.warpAffine(
                    plane,
                    np.array([[scale, 0, left / shrink], [0, scale, top / shrink]]),
                    (width // shrink, height // shrink),
                    flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                    borderMode=cv2.BORDER_REPLICATE,
                )
                for plane, shrink in zip(planes, (1, 2, 2), strict=True)
            )
            down, right = random.integers(64, size=2)
            luma = cv2.add(luma, grain[down : down + height, right : right + width])
            yield np.concatenate([luma, *chroma], axis=None).astype(np.uint8, copy=False).reshape(-1, width)


def _view(
    source_width: int, source_height: int, width: int, height: int, random: np.random.Generator
) -> NDArray[np.float64]:
    """Source pixels per output pixel, and the top left corner."""
    scale = min(source_width / width, source_height / height) * random.uniform(0.65, 1)
    left = random.uniform(0, source_width - scale * width)
    return np.array([scale, left, random.uniform(0, source_height - scale * height)])


@cache
def _frames(source: Path) -> list[Planes]:
    frames: list[Planes] = []
    with av.open(str(source)) as container:
        for frame in container.decode(video=0):
            width, height = frame.width // 4 * 4, frame.height // 4 * 4
            packed = frame.to_ndarray(width=width, height=height, format="yuv420p").astype(np.uint8)
            frames.append((packed[:height], *packed[height:].reshape(2, height // 2, width // 2)))
            if len(frames) == _MOST_SOURCE_FRAMES:
                break
    return frames


def second_of_sound(second: int, random: np.random.Generator) -> av.AudioFrame:
    tone = np.sin(2 * np.pi * random.integers(200, 800) * np.arange(SOUND_RATE) / SOUND_RATE)
    samples = (0.1 * tone + random.normal(0, 0.01, (2, SOUND_RATE))).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="stereo")
    frame.sample_rate, frame.pts, frame.time_base = (
        SOUND_RATE,
        second * SOUND_RATE,
        Fraction(1, SOUND_RATE),
    )
    return frame
