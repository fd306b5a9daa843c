"""What is kept of each decoded picture. The full frame never leaves the thread that decoded it."""

from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from vidsum_core.media.codec import Picture
from vidsum_core.media.info import VideoInfo
from vidsum_core.media.measures import Gap, Levels, PictureMeasures, grey_of, levels_of
from vidsum_core.media.upright import Upright, fitted

STILL_SIDE = 480
_MEASURED_SIDE = 128


@dataclass(frozen=True, slots=True)
class Sample:
    time_seconds: float
    pixels: NDArray[np.uint8]  # (side, side, 3) RGB, upright, stretched so that nothing is cropped
    frame: av.VideoFrame  # upright and undistorted, at most STILL_SIDE a side
    grey: NDArray[np.uint8]  # (128, 128), stretched
    measures: PictureMeasures
    jump: float = 0  # what `JumpMeter` saw since the sample before
    jump_seconds: float = 0


@dataclass(frozen=True, slots=True)
class Thumbnail:
    seconds: float
    levels: Levels
    sample: Sample | None
    follows_gap: Gap | None = None


class Viewer:
    """FFmpeg's scalers hold state, so each thread needs a viewer of its own."""

    def __init__(self, info: VideoInfo, side: int) -> None:
        longest = min(max(STILL_SIDE, 2 * side), max(info.width, info.height))
        self._shrink = Upright(*fitted(info.width, info.height, longest, longest), "yuv420p", crop=info.crop)
        self._square = Upright(side, side, "rgb24")
        self._measured = Upright(_MEASURED_SIDE, _MEASURED_SIDE, "rgb24")
        self._scaler = VideoReformatter()

    def thumbnail(self, picture: Picture, is_sample: bool) -> Thumbnail:
        seconds, sample = round(max(picture.seconds, 0), 6), None
        if is_sample:
            [small] = self._shrink.convert(picture.frame)
            grey = grey_of(_rgb(self._measured, small))
            sample = Sample(seconds, _rgb(self._square, small), small, grey, PictureMeasures.of(grey))
        return Thumbnail(seconds, levels_of(picture.frame, self._scaler), sample)


def _rgb(converter: Upright, frame: av.VideoFrame) -> NDArray[np.uint8]:
    [converted] = converter.convert(frame)
    return np.asarray(converted.to_ndarray(), np.uint8)
