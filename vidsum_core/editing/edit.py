"""An edit: these parts of these sources, in this order. Every output is a function of one."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vidsum_core.editing.summary import Span
from vidsum_core.media.header import Header, read_header
from vidsum_core.media.info import COPY_END, COPY_START, PLAYS_AS_IS, FrameTable, VideoInfo
from vidsum_core.media.packets import SAME_TIME_SECONDS
from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import Subtitles

_STEADY_SECONDS = 0.05  # frames whose lengths differ by less are of one rate


@dataclass(frozen=True, eq=False)
class Footage:
    """A source, with what outputs need to know of it."""

    file: SourceFile
    info: VideoInfo
    duration_seconds: float
    frames: FrameTable
    sound_tracks: str = "auto"  # which to hear, as the setting names them
    captions: Subtitles | None = None  # from a transcript

    @cached_property
    def header(self) -> Header:
        return read_header(self.file, self.sound_tracks)


@dataclass(frozen=True)
class Part:
    """The frames shown from `start_seconds` up to, and not including, `end_seconds`."""

    footage: Footage
    start_seconds: float
    end_seconds: float
    score: float

    @property
    def duration_seconds(self) -> float:
        return self.end_seconds - self.start_seconds

    @property
    def frames(self) -> slice:
        """Those of its footage that begin within it."""
        edges = self.start_seconds - SAME_TIME_SECONDS, self.end_seconds - SAME_TIME_SECONDS
        return slice(*map(int, self.footage.frames.times_seconds.searchsorted(edges)))

    def can_be_copied(self) -> bool:
        table, own = self.footage.frames, self.frames
        edges = np.append(table.times_seconds[own.start : own.stop + 1], self.footage.duration_seconds)
        return bool(
            own.stop > own.start
            and abs(edges[0] - self.start_seconds) < SAME_TIME_SECONDS
            and abs(edges[own.stop - own.start] - self.end_seconds) < SAME_TIME_SECONDS
            and table.flags[own.start] & COPY_START
            and (table.flags[own.stop : own.stop + 1] & COPY_END).all()
            and (table.flags[own] & PLAYS_AS_IS).all()
        )


@dataclass(frozen=True)
class Canvas:
    width: int
    height: int
    frame_rate: Fraction


@dataclass(frozen=True)
class Edit:
    parts: tuple[Part, ...]
    canvas: Canvas | None = None  # a reel's. A summary keeps its source's size, frame times and loudness
    title: str | None = None

    def __post_init__(self) -> None:
        if not self.parts:
            raise ValueError("an edit needs at least one part")

    @classmethod
    def of(cls, footage: Footage, spans: Iterable[Span]) -> Self:
        return cls(tuple(Part(footage, span.start_seconds, span.end_seconds, span.score) for span in spans))

    @property
    def joins_seconds(self) -> list[float]:
        """Where each part starts when the edit is played, and where the last one ends."""
        return list(accumulate((part.duration_seconds for part in self.parts), initial=0.0))

    @property
    def duration_seconds(self) -> float:
        return self.joins_seconds[-1]

    @property
    def has_sound(self) -> bool:
        return any(part.footage.info.has_sound for part in self.parts)

    @property
    def shown_as(self) -> VideoInfo:
        """The size and rate of the whole."""
        first = self.parts[0].footage.info
        return (
            first.model_copy(update={**asdict(self.canvas), "start_timecode": None}) if self.canvas else first
        )

    def frame_lengths_seconds(self) -> NDArray[np.float64]:
        lengths = []
        for part in self.parts:
            times = part.footage.frames.times_seconds[part.frames]
            within = times[times > part.start_seconds + SAME_TIME_SECONDS]
            lengths.append(np.diff([part.start_seconds, *within, part.end_seconds]))
        return np.concatenate(lengths)

    def is_steady(self) -> bool:
        return bool(np.ptp(self.frame_lengths_seconds()) <= _STEADY_SECONDS)

    def can_copy_picture(self) -> bool:
        """Its source's own packets, joined, are all that summary.mp4 promises."""
        is_one_pass = self.canvas is None and len(self.passes()) == 1
        return is_one_pass and all(part.can_be_copied() for part in self.parts) and self.is_steady()

    def passes(self) -> list[tuple[Footage, list[Part]]]:
        """The parts, grouped so that each group is one forward pass through one file."""
        groups: list[tuple[Footage, list[Part]]] = []
        for part in self.parts:
            last = groups[-1][1][-1] if groups else None
            if last is None or last.footage is not part.footage or part.start_seconds < last.end_seconds:
                groups.append((part.footage, []))
            groups[-1][1].append(part)
        return groups
