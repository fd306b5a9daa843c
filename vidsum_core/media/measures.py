"""Cheap measures of a picture, from which cuts, cards and sharp stills are told later."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Levels = NDArray[np.int16]
Gap = Literal["cut", "same shot"]  # what adaptive sampling concluded of frames that it did not decode

_SAME_LEVEL = 2  # of 255: what compression leaves of a flat colour
# Set on the cards of `benchmarks/edits.py`, and on real footage at a twentieth of its brightness.
DIM_CONTRAST = 0.045  # the end of a fade, or a room with the lights off
PLAIN_BACKGROUND, PLAIN_FLATNESS = 0.7, 0.2
SAME_PLACE = 0.5  # the correlation of two pictures' brightness
CERTAIN_CUT = 1.0  # as a jump: no two pictures differ by more
_USUAL_STEP_SECONDS = 0.1  # from one decoded picture to the next


@dataclass(frozen=True, slots=True)
class PictureMeasures:
    contrast: float  # the spread of brightness, from 0 to 1
    flatness: float  # the share that is plain background, within the box that holds everything else
    background: float  # that share over the whole picture
    sharpness: float

    @property
    def may_be_card(self) -> bool:
        return self.contrast < DIM_CONTRAST or (
            self.background > PLAIN_BACKGROUND and self.flatness > PLAIN_FLATNESS
        )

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


def jump_between(first: Levels, second: Levels) -> float:
    return float(np.abs(first - second).mean()) / 255


def correlation(first: NDArray[Any], second: NDArray[Any]) -> float:
    return float(np.mean((first - first.mean()) * second) / (first.std() * second.std() + 1e-3))


class JumpMeter:
    """The largest change from one decoded picture to the next, since the last sample."""

    def __init__(self) -> None:
        self._previous: tuple[Levels, float] | None = None
        self._largest = (0.0, 0.0)

    def see(self, levels: Levels, seconds: float, follows_gap: Gap | None = None) -> None:
        if self._previous is not None:
            jump = CERTAIN_CUT if follows_gap == "cut" else jump_between(levels, self._previous[0])
            if follows_gap == "same shot":  # the change was spread over the gap
                jump *= min(1, _USUAL_STEP_SECONDS / (seconds - self._previous[1]))
            self._largest = max(self._largest, (jump, seconds))
        self._previous = levels, seconds

    def take(self) -> tuple[float, float]:
        """Its size from 0 to 1, and the time of the picture after it."""
        largest, self._largest = self._largest, (0.0, 0.0)
        return largest
