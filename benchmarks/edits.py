"""Edits spliced from real footage at known times, with black and title cards among the shots."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from vidsum_core.editing.summary import Summary

WIDTH, HEIGHT, FRAME_RATE = 640, 360, 25  # large enough for adaptive sampling to skip frames
_STRAY_SECONDS = 0.5
# Three have no keyframe at a cut to give it away, and a steady bit rate hides it in the packets' sizes too.
_ENCODINGS = (
    {"crf": "24"},
    {"crf": "24", "bf": "0", "g": "25", "sc_threshold": "0"},
    {"b": "800k", "g": "50", "sc_threshold": "0"},
    {"b": "800k", "g": "50"},
    {"b": "800k", "g": "125", "sc_threshold": "0"},
)


@dataclass(frozen=True)
class Edit:
    path: Path
    edges_seconds: list[float]  # where each spliced shot starts, and the end
    is_card: list[bool]

    def cuts_found(self, starts_seconds: Sequence[float]) -> list[bool]:
        """For each splice: does a shot start within a sample's distance of it?"""
        return [min(abs(start - cut) for start in starts_seconds) < 0.55 for cut in self.edges_seconds[1:-1]]

    def card_seconds(self, summary: Summary) -> float:
        return float(
            sum(self._overlaps(s.start_seconds, s.end_seconds) @ self.is_card for s in summary.segments)
        )

    def stray_edges(self, summary: Summary) -> int:
        """Parts' edges that hold a flash of another shot."""
        strays = 0
        for segment in summary.segments:
            overlaps = self._overlaps(segment.start_seconds, segment.end_seconds)
            shown = overlaps[overlaps > 1e-4]
            strays += int((shown[[0, -1]] < _STRAY_SECONDS).sum()) if len(shown) > 1 else 0
        return strays

    def _overlaps(self, start_seconds: float, end_seconds: float) -> NDArray[np.float64]:
        return np.diff(np.clip(self.edges_seconds, start_seconds, end_seconds))


def splice(target: Path, sources: Sequence[Path], shots: int, seed: int) -> Edit:
    """The seed also picks one of the encodings, in turn."""
    random = np.random.default_rng(seed)
    options = {"preset": "superfast"} | _ENCODINGS[seed % len(_ENCODINGS)]
    edges, count, previous = [0.0], 0, -1
    is_card: list[bool] = []
    with av.open(str(target), "w") as output:
        stream = output.add_stream("libx264", FRAME_RATE, options)
        stream.width, stream.height, stream.thread_count = WIDTH, HEIGHT, 1
        for shot in range(shots):
            length = int(random.uniform(1, 6) * FRAME_RATE)
            is_card.append(shot % 4 == 0)
            if is_card[-1]:
                pictures = [_card(shot // 4, random)] * min(length, 3 * FRAME_RATE)
            else:
                previous = random.choice([index for index in range(len(sources)) if index != previous])
                frames = _frames(sources[previous])
                first = random.integers(max(1, len(frames) - length))
                pictures = frames[first : first + length]
            for frame in pictures:
                frame.pts, frame.time_base, frame.pict_type = count, Fraction(1, FRAME_RATE), 0
                output.mux(stream.encode(frame))
                count += 1
            edges.append(count / FRAME_RATE)
        output.mux(stream.encode(None))
    return Edit(target, edges, is_card)


@cache
def _frames(source: Path) -> list[av.VideoFrame]:
    with av.open(str(source)) as container:
        return [frame.reformat(WIDTH, HEIGHT, "yuv420p", threads=1) for frame in container.decode(video=0)]


def _card(kind: int, random: np.random.Generator) -> av.VideoFrame:
    """Black, white on black, dark on a colour, and white on a gradient, in turn."""
    colour = random.integers(60, 256, 3)
    shade = np.linspace(*[(0, 0), (0, 0), (1, 1), (0.1, 0.6)][kind % 4], num=HEIGHT)[:, None, None]
    image = Image.fromarray((np.ones((HEIGHT, WIDTH, 3)) * colour * shade).astype(np.uint8))
    if kind % 4:
        font = ImageFont.load_default(int(random.integers(14, 56)))
        text = f"Chapter {kind}" + "\nThe long way home" * int(random.integers(3))
        ink = "black" if kind % 4 == 2 else "white"
        ImageDraw.Draw(image).text((WIDTH / 2, HEIGHT / 2), text, ink, font, "mm", align="center")
    return av.VideoFrame.from_ndarray(np.asarray(image), format="rgb24").reformat(format="yuv420p")
