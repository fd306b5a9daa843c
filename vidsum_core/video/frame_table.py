"""When each frame of a video is shown, and where the video can be cut without encoding."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

KEY = 1  # decoding can start here
COPY_START = 2  # a copied part can start here
COPY_END = 4  # a copied part can end just before this frame


@dataclass(frozen=True)
class FrameTable:
    times_seconds: NDArray[np.float64]  # increasing
    flags: NDArray[np.uint8]

    def times_with(self, flag: int) -> NDArray[np.float64]:
        return self.times_seconds[np.flatnonzero(self.flags & flag)]
