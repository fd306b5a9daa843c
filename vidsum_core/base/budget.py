"""How long a summary may be."""

import re
from dataclasses import dataclass
from typing import Self

from vidsum_core.base.errors import VidsumError

_NUMBER = r"(\d+(?:[.,]\d{1,2}|\.\d+)?|\.\d+)"
_SHARE = re.compile(rf"(-?{_NUMBER})%")
_UNITS = re.compile(
    rf"(?:{_NUMBER}(?:h|hrs?|hours?))?(?:{_NUMBER}(?:m|mins?|minutes?))?(?:{_NUMBER}(?:s|secs?|seconds?))?"
)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)")


@dataclass(frozen=True)
class Budget:
    """Either a share of each video, or a duration."""

    share: float | None = None
    duration_seconds: float | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        compact = "".join(text.lower().split())
        if match := _SHARE.fullmatch(compact):
            if not 0 < (percent := _number(match[1])) <= 100:
                raise VidsumError(f"budget {text!r} must be above 0 and at most 100%")
            return cls(share=percent / 100)
        if compact and (match := _UNITS.fullmatch(compact) or _CLOCK.fullmatch(compact)):
            hours, minutes, seconds = map(_number, match.groups("0"))
            if (total := 3600 * hours + 60 * minutes + seconds) <= 0:
                raise VidsumError(f"budget {text!r} must be above 0")
            return cls(duration_seconds=total)
        raise VidsumError(
            f"budget {text!r} needs a unit: give a share such as 15%, or a duration such as 90s or 2m"
        )

    def seconds_of(self, video_seconds: float) -> float:
        return min(self.duration_seconds or video_seconds, video_seconds) * (self.share or 1)

    def __str__(self) -> str:
        return f"{self.share * 100:.10g}%" if self.share else f"{self.duration_seconds:.10g}s"


def _number(text: str) -> float:
    return float(text.replace(",", "."))
