"""What a file's header says about it."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Crop = tuple[int, int, int, int]  # pixels to leave out on the left, right, top and bottom of the stored frame
NO_CROP = (0, 0, 0, 0)
LIGHT_PIXELS_A_SECOND = 4_000_000  # about 480x270 at 30 frames a second
READER = 2  # raise it when some file gets another picture, size or frame times


class VideoInfo(BaseModel, frozen=True):
    width: int  # as a player shows it: upright, with square pixels
    height: int
    frame_rate: Fraction  # nominal, such as 30000/1001
    declared_seconds: float | None  # headers lie or keep silent; the analysis has the true duration
    start_timecode: str | None  # "01:00:00:00", with ";" before the frames if drop-frame
    first_frame_seconds: float  # above zero when the sound starts first
    has_sound: bool
    is_mirrored: bool = False
    crop: Crop = NO_CROP
    reader: int = 1  # the `READER` that read the file

    @property
    def is_light(self) -> bool:
        """Its codecs cost less than the rest of the work, so nothing is given up to spare them."""
        return self.width * self.height * self.frame_rate < LIGHT_PIXELS_A_SECOND


KEY = 1  # decoding can start here
COPY_START = 2  # a copied part can start here
COPY_END = 4  # a copied part can end just before this frame
ONE_SHOT = 8  # adaptive sampling takes it to be of the same shot as the frame before
PLAYS_AS_IS = 16  # it is already what summary.mp4 promises


@dataclass(frozen=True)
class FrameTable:
    times_seconds: NDArray[np.float64]  # increasing
    flags: NDArray[np.uint8]

    def times_with(self, flags: int) -> NDArray[np.float64]:
        return self.times_seconds[np.flatnonzero(self.flags & flags == flags)]

    def times_without(self, flag: int) -> NDArray[np.float64]:
        return self.times_seconds[np.flatnonzero(self.flags & flag == 0)]
