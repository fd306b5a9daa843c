"""All that one pass over a video yields. Nothing after it needs the pictures, except to render."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidsum_core.features.values import Features
from vidsum_core.video.frame_table import FrameTable
from vidsum_core.video.info import VideoInfo

# One record a sample: the fields of `Look`, and what `JumpMeter` saw since the sample before.
MEASURES = np.dtype(
    [
        ("contrast", "f4"),
        ("flatness", "f4"),
        ("background", "f4"),
        ("sharpness", "f4"),
        ("jump", "f4"),
        ("jump_seconds", "f8"),
    ]
)


@dataclass(frozen=True)
class Analysis:
    content: str  # the hash of the file
    info: VideoInfo
    duration_seconds: float
    problem: str | None  # why only a part could be read
    features: Features
    measures: NDArray[np.void]
    frames: FrameTable
