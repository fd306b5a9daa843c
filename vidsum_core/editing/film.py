"""What makes clips one film: their order, their chapters, and one size and frame rate."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, field_validator

from vidsum_core.base.errors import check_format_version
from vidsum_core.base.text import natural_order, printable
from vidsum_core.base.urls import source_name
from vidsum_core.editing.edit import Canvas, Edit, Footage, Part
from vidsum_core.editing.summary import Span

FORMAT_VERSION = 1
Place = tuple[float, list[str | int], str]
ValueT = TypeVar("ValueT", Fraction, tuple[int, int])
# As phones and messengers name files: VID_20230701_101500, VID-20230701-WA0003, 2023-07-01 at 10.15.00
_DATED_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:(?:[-_T ]| at )?(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)|(?!\d))"
)
_USUAL_RATES = (
    Fraction(24000, 1001),
    Fraction(30000, 1001),
    Fraction(60000, 1001),
    *map(Fraction, (24, 25, 30, 50, 60)),
)


class Clip(Span, frozen=True):
    source: str  # an absolute path, or a URL without credentials
    content: str  # its hash, under which its marks are kept


class Chapter(BaseModel, frozen=True):
    title: str
    start_seconds: float  # in the film
    end_seconds: float


class Reel(BaseModel, frozen=True):
    """`reel.json`."""

    format_version: int = FORMAT_VERSION
    clips: list[Clip]  # in playing order
    chapters: list[Chapter]
    budget_seconds: float
    width: int
    height: int
    frame_rate: Fraction
    model: str
    left_out: dict[str, str] = {}  # why, by source. One that only lost to better ones is not listed

    @field_validator("format_version")
    @classmethod
    def _readable(cls, version: int) -> int:
        check_format_version(version, FORMAT_VERSION, "this reel")
        return version

    @classmethod
    def read(cls, path: str | Path) -> Self:
        return cls.model_validate_json(Path(path).read_bytes())

    @property
    def duration_seconds(self) -> float:
        return sum(clip.duration_seconds for clip in self.clips)

    @property
    def is_over_budget(self) -> bool:
        """Only kept ranges can make it so."""
        return self.duration_seconds > self.budget_seconds + 1e-3


def film_of(parts: Sequence[Part], title: str, size: str | None) -> Edit:
    ordered = sorted(parts, key=lambda part: (place_in_film(part.footage), part.start_seconds))
    return Edit(tuple(ordered), _canvas(parts, size), title)


def place_in_film(footage: Footage) -> Place:
    """In the order of recording. Videos that tell no date follow, in the order of their names."""
    time, source = recorded_at(footage), str(footage.file)
    return time.timestamp() if time else float("inf"), natural_order(source.casefold()), source


def recorded_at(footage: Footage) -> datetime | None:
    """In this machine's time zone. From the header, or else from the file's name."""
    with suppress(ValueError, OverflowError):
        if footage.header.recorded_at:
            return datetime.fromisoformat(footage.header.recorded_at).astimezone()
        if found := _DATED_NAME.search(source_name(str(footage.file))):
            return datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*found.groups("12"))).astimezone()
    return None


def chapters_of(edit: Edit) -> list[Chapter]:
    """One for each day if there are several, and else for each source. An undated source has its own."""
    times = {footage: recorded_at(footage) for footage, _ in edit.passes()}
    days = {footage: f"{time.day} {time:%B %Y}" for footage, time in times.items() if time}
    days = days if len(set(days.values())) > 1 else {}
    chapters = []
    keys: dict[Footage, str | Footage] = {footage: days.get(footage) or footage for footage in times}
    played = zip(edit.parts, pairwise(edit.joins_seconds), strict=True)
    for key, group in groupby(played, lambda each: keys[each[0].footage]):
        spans = [span for _, span in group]
        title = key if isinstance(key, str) else printable(source_name(str(key.file)))
        chapters.append(
            Chapter(title=title, start_seconds=round(spans[0][0], 6), end_seconds=round(spans[-1][1], 6))
        )
    return chapters


def _canvas(parts: Sequence[Part], size: str | None) -> Canvas:
    """The shape that most of the time has, in the size and at the rate that half of the time reaches.

    Screens lie on their side, so a film is upright only if nearly all of it is.
    """
    shapes: dict[float, Counter[tuple[int, int]]] = defaultdict(Counter)
    rates = Counter[Fraction]()
    for part in parts:
        info, weight = part.footage.info, math.ceil(1000 * part.duration_seconds)
        shapes[round(info.width / info.height, 1)][info.width, info.height] += weight
        rates[_usual_rate(info.frame_rate)] += weight
    shape = max(shapes, key=lambda shape: shapes[shape].total() * (1 if shape >= 1 else 0.25))
    width, height = map(int, size.split("x")) if size else _middle(shapes[shape])
    return Canvas(max(2, width // 2 * 2), max(2, height // 2 * 2), _middle(rates))


def _usual_rate(own: Fraction) -> Fraction:
    """The nearest that players and editors know. A slow one is multiplied, so that its frames stay even."""
    return min(_USUAL_RATES, key=lambda rate: abs(rate - own * math.ceil(23 / own)))


def _middle(weights: Counter[ValueT]) -> ValueT:
    values = sorted(weights, reverse=True)
    return values[bisect_left(list(accumulate(weights[value] for value in values)), weights.total() / 2)]
