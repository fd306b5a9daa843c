"""An edit in an editor's terms: frame numbers, timecodes and sizes."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from vidsum_core.base.urls import source_name
from vidsum_core.editing.edit import Edit, Footage, Part
from vidsum_core.media.info import VideoInfo

# The rates that have a SMPTE timecode.
_TIMECODE_RATES = sorted(
    [Fraction(rate) for rate in (24, 25, 30, 48, 50, 60)]
    + [Fraction(rate * 1000, 1001) for rate in (24, 30, 48, 60)]
)
_DROP_FRAME_RATES = (Fraction(30000, 1001), Fraction(60000, 1001))
# Containers round their rate: 2997/100 means 30000/1001.
_SAME_RATE = 1e-5
_TIMECODE = re.compile(r"(\d+):(\d+):(\d+)([:;])(\d+)")


@dataclass(frozen=True)
class FrameGrid:
    """Frames at a constant rate, numbered from midnight so that a number is also a timecode."""

    rate: Fraction
    drop_frame: bool
    first_frame: int
    first_frame_seconds: float

    @classmethod
    def native(cls, info: VideoInfo) -> Self:
        """The source's own frames."""
        spelled = (rate for rate in _TIMECODE_RATES if _same(rate, info.frame_rate))
        return cls.at_rate(next(spelled, info.frame_rate), info)

    @classmethod
    def with_timecode(cls, info: VideoInfo) -> Self:
        """The source's own frames if their rate has a timecode, else the same times at a rate that has."""
        own = info.frame_rate

        def misfit(rate: Fraction) -> tuple[bool, Fraction]:
            ratio = max(rate, own) / min(rate, own)
            return not _same(ratio, round(ratio)), ratio

        return cls.at_rate(min(_TIMECODE_RATES, key=misfit), info)

    @classmethod
    def at_rate(cls, rate: Fraction, info: VideoInfo) -> Self:
        label = _TIMECODE.fullmatch(info.start_timecode or "")
        if not label:
            return cls(rate, False, 0, info.first_frame_seconds)
        drop_frame = label[4] == ";" and rate in _DROP_FRAME_RATES
        labels_a_second = math.ceil(rate)
        minutes = int(label[1]) * 60 + int(label[2])
        first_frame = (minutes * 60 + int(label[3])) * labels_a_second
        first_frame += int(label[5]) * labels_a_second // max(round(info.frame_rate), 1)
        if drop_frame:
            # Two labels in 30 are skipped at the start of each minute but every tenth.
            first_frame -= labels_a_second // 15 * (minutes - minutes // 10)
        return cls(rate, drop_frame, first_frame, info.first_frame_seconds)

    @property
    def display_format(self) -> str:
        return "DF" if self.drop_frame else "NDF"

    def frame_at(self, seconds: float) -> int:
        """The nearest frame, since stored times are rounded, in Matroska to a millisecond."""
        return self.first_frame + max(round((seconds - self.first_frame_seconds) * self.rate), 0)

    def timecode(self, frame: int) -> str:
        """It wraps at midnight."""
        labels_a_second = math.ceil(self.rate)
        if self.drop_frame:
            dropped = labels_a_second // 15
            frames_a_minute = 60 * labels_a_second - dropped
            tens, rest = divmod(frame, 10 * frames_a_minute + dropped)
            frame += dropped * (9 * tens + max(rest - dropped, 0) // frames_a_minute)
        seconds, label = divmod(frame, labels_a_second)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.drop_frame else ':'}{label:02}"

    def frames_of(self, part: Part) -> range:
        first = self.frame_at(part.start_seconds)
        return range(first, max(self.frame_at(part.end_seconds), first + 1))


def title_of(edit: Edit) -> str:
    return edit.title or f"Summary of {source_name(str(edit.parts[0].footage.file))}"


def coded_size(footage: Footage) -> tuple[int, int]:
    """As editors state it: upright, but not stretched to square pixels."""
    is_square = footage.header.pixel_aspect == 1
    return (footage.info.width, footage.info.height) if is_square else footage.header.stored_size


def _same(one: Fraction, other: Fraction | int) -> bool:
    return math.isclose(one, other, rel_tol=_SAME_RATE)
