"""An edit: these parts of these sources, in this order. Every output is a function of one."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Self

from vidsum_core.editing.summary import Span
from vidsum_core.media.header import Header, read_header
from vidsum_core.media.info import FrameTable, VideoInfo
from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import Subtitles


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

    def passes(self) -> list[tuple[Footage, list[Part]]]:
        """The parts, grouped so that each group is one forward pass through one file."""
        groups: list[tuple[Footage, list[Part]]] = []
        for part in self.parts:
            last = groups[-1][1][-1] if groups else None
            if last is None or last.footage is not part.footage or part.start_seconds < last.end_seconds:
                groups.append((part.footage, []))
            groups[-1][1].append(part)
        return groups
