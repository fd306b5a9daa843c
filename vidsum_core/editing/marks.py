"""The user's last word on one video: the ranges to keep, and those to drop. Light to import."""

import math
from dataclasses import dataclass
from typing import Literal

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.keys import key_of

Verdict = Literal["keep", "drop"]


@dataclass(frozen=True, order=True)
class Mark:
    """The frames shown from `start_seconds` up to, and not including, `end_seconds`."""

    start_seconds: float
    end_seconds: float
    verdict: Verdict


@dataclass(frozen=True)
class Marks:
    """In time order, with no overlap. A change gives a new value."""

    ranges: tuple[Mark, ...] = ()
    budget: str | None = None  # of this video's summary, in place of the run's

    def marked(self, start_seconds: float, end_seconds: float, verdict: Verdict | None) -> "Marks":
        """The new mark overrides whatever it overlaps. With no verdict, the range is cleared."""
        start, end = round(float(start_seconds), 6), round(float(end_seconds), 6)
        if not 0 <= start < end < math.inf:
            raise VidsumError(f"a mark from {start:g} to {end:g} s must start at 0 or later, and then end")
        pieces = [Mark(start, end, verdict)] if verdict else []
        for old in self.ranges:
            if old.start_seconds < start:
                pieces.append(Mark(old.start_seconds, min(old.end_seconds, start), old.verdict))
            if old.end_seconds > end:
                pieces.append(Mark(max(old.start_seconds, end), old.end_seconds, old.verdict))
        joined: list[Mark] = []
        for mark in sorted(pieces):
            joins = joined and (joined[-1].end_seconds, joined[-1].verdict) == (
                mark.start_seconds,
                mark.verdict,
            )
            joined.append(Mark(joined.pop().start_seconds, mark.end_seconds, mark.verdict) if joins else mark)
        return Marks(tuple(joined), self.budget)

    def keep(self, start_seconds: float, end_seconds: float) -> "Marks":
        return self.marked(start_seconds, end_seconds, "keep")

    def drop(self, start_seconds: float, end_seconds: float) -> "Marks":
        return self.marked(start_seconds, end_seconds, "drop")

    def clear(self, start_seconds: float, end_seconds: float) -> "Marks":
        return self.marked(start_seconds, end_seconds, None)

    def overridden_by(self, newer: "Marks") -> "Marks":
        marks = self
        for mark in newer.ranges:
            marks = marks.marked(mark.start_seconds, mark.end_seconds, mark.verdict)
        return marks

    def with_verdict(self, verdict: Verdict) -> list[tuple[float, float]]:
        return [(mark.start_seconds, mark.end_seconds) for mark in self.ranges if mark.verdict == verdict]

    @property
    def key(self) -> str | None:
        """Changes with the marks. None if there are none."""
        return key_of(self.with_verdict("keep"), self.with_verdict("drop"), self.budget) if self else None

    def __bool__(self) -> bool:
        return bool(self.ranges or self.budget)


NO_MARKS = Marks()
