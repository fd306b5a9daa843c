"""Names, lists, times and sizes as people read them."""

import re
from collections.abc import Sequence

# Control characters end a line of an EDL and are illegal in XML; surrogates stand for undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def clock(seconds: float) -> str:
    """4:07 or 1:04:07, rounded down as a player does."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def length_clock(seconds: float) -> str:
    """A length, to the nearest second. Only no length at all is 0:00."""
    return clock(seconds and max(seconds + 0.5, 1))


def precise_clock(seconds: float) -> tuple[str, str, str]:
    """Hours, minutes and seconds, as in 01, 04 and 07.250."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}", f"{minutes % 60:02}", f"{milliseconds / 1000:06.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """A few names, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def natural_order(key: str) -> list[str | int]:
    """Puts video_2 before video_10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", key))]


def duration(seconds: float) -> str:
    """Such as 40 seconds, 1 hour or 12.5 hours."""
    length, unit = (3600, "hour") if seconds >= 3600 else (60, "minute") if seconds >= 60 else (1, "second")
    value = seconds / length
    is_precise = value < (100 if unit == "hour" else 10)
    figure = f"{value:.1f}".removesuffix(".0") if is_precise else f"{value:,.0f}"
    return f"{figure} {unit}{'s' * (figure != '1')}"


def size(size_bytes: float) -> str:
    for unit in ("kB", "MB", "GB"):
        size_bytes /= 1000
        if size_bytes < 1000:
            return f"{size_bytes:.1f} {unit}"
    return f"{size_bytes / 1000:,.1f} TB"
