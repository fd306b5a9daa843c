"""Cheap measures of a picture, from which cuts, cards and sharp stills are told later."""

from dataclasses import dataclass
from typing import Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Levels = NDArray[np.int16]

_SAME_LEVEL = 2  # of 255: what compression leaves of a flat colour


@dataclass(frozen=True, slots=True)
class PictureMeasures:
    contrast: float  # the spread of brightness, from 0 to 1
    flatness: float  # the share that is plain background, within the box that holds everything else
    background: float  # that share over the whole picture
    sharpness: float

    @classmethod
    def of(cls, picture: NDArray[np.uint8]) -> Self:
        grey = picture.astype(np.int16)
        counts = np.bincount(grey.ravel(), minlength=256)
        darkest, brightest = np.searchsorted(np.cumsum(counts), (0.002 * grey.size, 0.998 * grey.size))
        # A background is one colour, or a gradient from top to bottom or from side to side.
        candidates = (counts.argmax(), grey[:, 1:2], grey[1:2])
        plain = max((np.abs(grey - level) <= _SAME_LEVEL for level in candidates), key=np.count_nonzero)
        rows, columns = np.flatnonzero(~plain.all(axis=1)), np.flatnonzero(~plain.all(axis=0))
        box = plain[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) else plain
        sharpness = np.abs(np.diff(grey, 2, axis=1)).mean() / 255
        return cls(float(brightest - darkest) / 255, float(box.mean()), float(plain.mean()), float(sharpness))


def grey_of(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return ((rgb[..., 0].astype(np.int16) + 2 * rgb[..., 1].astype(np.int16) + rgb[..., 2]) >> 2).astype(
        np.uint8
    )


def levels_of(frame: av.VideoFrame, scaler: VideoReformatter) -> Levels:
    """Sorted within a few large blocks, levels change little with motion and much with a cut."""
    small = scaler.reformat(frame, 48, 28, "yuv420p", interpolation="POINT", threads=1)
    blocks = small.to_ndarray().reshape(6, 7, 2, 24).swapaxes(1, 2).reshape(12, -1)
    return np.sort(blocks.astype(np.int16))


class JumpMeter:
    """The largest change from one decoded picture to the next, since the last sample."""

    def __init__(self) -> None:
        self._previous: Levels | None = None
        self._largest = (0.0, 0.0)

    def see(self, levels: Levels, seconds: float) -> None:
        if self._previous is not None:
            self._largest = max(self._largest, (float(np.abs(levels - self._previous).mean()) / 255, seconds))
        self._previous = levels

    def take(self) -> tuple[float, float]:
        """Its size from 0 to 1, and the time of the picture after it."""
        largest, self._largest = self._largest, (0.0, 0.0)
        return largest
