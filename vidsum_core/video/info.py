"""What a file's header says about it."""

from fractions import Fraction

from pydantic import BaseModel


class VideoInfo(BaseModel, frozen=True):
    width: int  # as a player shows it: upright, with square pixels
    height: int
    frame_rate: Fraction  # nominal, such as 30000/1001
    declared_seconds: float | None  # headers lie or keep silent; the analysis has the true duration
    start_timecode: str | None  # "01:00:00:00", with ";" before the frames if drop-frame
    first_frame_seconds: float  # above zero when the sound starts first
    has_sound: bool
    is_mirrored: bool = False
