"""What the pages of a video and of a reel share: a player over a timeline, a storyboard and files to save."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import ArrayLike

from vidsum_core.media.info import VideoInfo
from vidsum_core.store.stills import Still

_CURVE_POINTS_A_SECOND = 2
_FEWEST_CURVE_POINTS, _MOST_CURVE_POINTS = 1000, 100_000
_DOWNLOAD_KINDS = {
    ".otio": "OpenTimelineIO",
    ".edl": "CMX 3600 EDL",
    ".xml": "Final Cut Pro 7 XML",
    ".fcpxml": "Final Cut Pro XML",
    ".vtt": "WebVTT",
    ".csv": "Table of parts",
    ".mp4": "Video",
    ".mkv": "Video",
    ".jpg": "Storyboard",
    ".json": "Parts and scores",
}


def download_links(files: Iterable[str], prefix: str = "") -> list[tuple[str, str, str]]:
    """Each file, the name under which it is saved, and what it is."""
    return [(file, prefix + file, _DOWNLOAD_KINDS.get(PurePosixPath(file).suffix, "")) for file in files]


def source_span(
    start_seconds: float, length_seconds: float, name: str, info: VideoInfo
) -> tuple[object, ...]:
    """A source on the timeline, as video.js unpacks it."""
    end_seconds = round(start_seconds + length_seconds, 6)
    return start_seconds, end_seconds, name, info.has_sound, info.first_frame_seconds


def inline_stills(stills: Sequence[Still]) -> list[tuple[float, str]]:
    return [(still.time_seconds, f"data:image/jpeg;base64,{_text(still.jpeg)}") for still in stills]


def inline_copies(files: Mapping[str, bytes]) -> dict[str, str]:
    """A page from disk can save only what it has been given."""
    return {name: _text(content) for name, content in files.items()}


def curve(times_seconds: ArrayLike, scores: ArrayLike, duration_seconds: float) -> str:
    """Importance at even steps from start to end, a byte each, stretched over the footage's own range."""
    count = int(np.clip(duration_seconds * _CURVE_POINTS_A_SECOND, _FEWEST_CURVE_POINTS, _MOST_CURVE_POINTS))
    steps_seconds = np.linspace(0, duration_seconds, count)
    values = np.interp(steps_seconds, np.asarray(times_seconds, float), np.asarray(scores, float))
    # The floor keeps a level curve level, at half height.
    spread = max(np.ptp(values), 0.02)
    heights = 0.5 + (values - (values.min() + values.max()) / 2) / spread
    return _text(np.round(heights * 255).astype(np.uint8).tobytes())


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
