"""Benchmark footage: real pictures, spliced, filmed again by a virtual camera, and encoded.

Every source frame is shown once and fresh grain is added, so no picture is frozen or repeated.
"""

import itertools
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
_PHRASES = (
    ("The river", "Our neighbour", "A small boat", "The old engine", "Nobody in the village"),
    ("never reached", "slowly passed", "had always needed", "will soon replace"),
    ("the harbour", "the second bridge", "a narrow garden", "the road to the station"),
    ("", "before the winter", "although the weather had turned", "while the others were still asleep"),
)


@dataclass(frozen=True)
class Encoding:
    height: int
    bit_rate: int
    codec: str = "libx264"
    options: dict[str, str] = field(default_factory=dict)
    frame_rate: int = 30
    sound: bool = True
    speech: bool = False

    @property
    def width(self) -> int:
        return self.height * 16 // 9 // 2 * 2

    def without_keys_at_cuts(self) -> "Encoding":
        return replace(self, options=self.options | {"sc_threshold": "0"})


def site_h264(height: int, bit_rate: int, keyframe_interval: int = 150) -> Encoding:
    """High profile with B-frames, as video sites encode."""
    return Encoding(height, bit_rate, options={"preset": "superfast", "g": str(keyframe_interval)})


def camera_h264(height: int, bit_rate: int) -> Encoding:
    """No B-frames and a keyframe every second, as phones encode."""
    return Encoding(height, bit_rate, options={"preset": "superfast", "g": "30", "bf": "0"})


def film(target: Path, sources: Sequence[Path], seconds: float, encoding: Encoding, seed: int) -> Path:
    """Write one edited video, unless it is there already."""
    random = np.random.default_rng(seed)
    return _written(target, _pictures(sources, encoding, random), seconds, encoding, random)


def watch(
    target: Path,
    source: Path,
    seconds: float,
    encoding: Encoding,
    seed: int,
    event: tuple[float, float] | None,
) -> Path:
    """Write a fixed camera's view of the source's first picture. In `event`, something small crosses it."""
    random = np.random.default_rng(seed)
    return _written(target, _fixed_view(source, encoding, random, event), seconds, encoding, random)


def _written(
    target: Path,
    pictures: Iterator[NDArray[np.uint8]],
    seconds: float,
    encoding: Encoding,
    random: np.random.Generator,
) -> Path:
    if target.exists():
        return target
    voice = _talk(seconds, random) if encoding.speech else None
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
                second = index // encoding.frame_rate
                spoken = None if voice is None else voice[second * SOUND_RATE :][:SOUND_RATE]
                output.mux(sound.encode(second_of_sound(second, random, spoken)))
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


def _fixed_view(
    source: Path, encoding: Encoding, random: np.random.Generator, event: tuple[float, float] | None
) -> Iterator[NDArray[np.uint8]]:
    width, height, side = encoding.width, encoding.height, encoding.width // 16
    with av.open(str(source)) as container:
        room = next(container.decode(video=0)).to_ndarray(width=width, height=height, format="yuv420p")
    grain = random.integers(0, 4, (height + 64, width + 64), np.uint8)
    thing = np.kron(random.integers(16, 90, (4, 4)), np.ones((side // 4, side // 4))).astype(np.uint8)
    top, (start, end) = random.integers(height // 4, 3 * height // 4), event or (0, 0)
    for index in itertools.count():
        picture, seconds = np.minimum(room, 250).astype(np.uint8), index / encoding.frame_rate
        if start <= seconds < end:
            left = round(width * (0.3 + 0.1 * (seconds - start)))
            picture[top : top + len(thing), left : left + len(thing)] = thing
        down, right = random.integers(64, size=2)
        picture[:height] += grain[down : down + height, right : right + width]
        yield picture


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


def _talk(seconds: float, random: np.random.Generator) -> NDArray[np.float32]:
    """Sentences from espeak-ng, with pauses between them."""
    pieces: list[NDArray[np.float32]] = []
    while sum(map(len, pieces)) < (seconds + 1) * SOUND_RATE:
        sentence = " ".join(random.choice(choices) for choices in _PHRASES)
        wave = subprocess.check_output(["espeak-ng", "--stdout", sentence])
        raw = subprocess.check_output(
            ["ffmpeg", "-v", "error", "-i", "-", "-ar", str(SOUND_RATE), "-f", "f32le", "-"], input=wave
        )
        pause = np.zeros(round(random.uniform(0.2, 0.8) * SOUND_RATE), np.float32)
        pieces += [np.frombuffer(raw, np.float32), pause]
    return np.concatenate(pieces)


def second_of_sound(
    second: int, random: np.random.Generator, spoken: NDArray[np.float32] | None = None
) -> av.AudioFrame:
    tone = 0.1 * np.sin(2 * np.pi * random.integers(200, 800) * np.arange(SOUND_RATE) / SOUND_RATE)
    samples = ((tone if spoken is None else spoken) + random.normal(0, 0.01, (2, SOUND_RATE))).astype(
        np.float32
    )
    frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="stereo")
    frame.sample_rate, frame.pts, frame.time_base = (
        SOUND_RATE,
        second * SOUND_RATE,
        Fraction(1, SOUND_RATE),
    )
    return frame
