"""Numbers and times as people type them and spreadsheets respell them."""

import math
import re
from collections.abc import Iterable

from vidsum_core.base.errors import VidsumError

# 1,234 and 1.234 are each a whole number in some countries and a fraction in others.
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_SECONDS_UNIT = re.compile(r"\s*(s|secs?|seconds?)$")
# A spreadsheet keeps a time as a moment of its day zero, and may show it on a 12-hour clock.
_CLOCK = re.compile(
    r"(?:(?:1899|1900|1904)-\d\d-\d\d[ t])?(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)\s*(?:([ap])\.?m\.?)?"
)
_WORDED = re.compile(r"(?:(\d+)\s*h\s*)?(?:(\d+)\s*m(?:in)?\s*)?(?:(\d+(?:[.,]\d+)?)\s*s(?:ec)?)?")
VERDICTS = {"keep": 1.0, "yes": 1.0, "true": 1.0, "drop": 0.0, "no": 0.0, "false": 0.0}


class NumberStyle:
    """Reads one file's numbers. Those that can be read only one way show which mark is its decimal mark."""

    def __init__(self, cells: Iterable[str]) -> None:
        fractions = (
            re.search(r"\d([.,])\d+\D*$", cell) for cell in cells if not _EITHER.fullmatch(_bare(cell))
        )
        self._decimal_marks = {found[1] for found in fractions if found}

    def number(self, cell: str, column: str) -> float:
        text = _bare(cell)
        either = _EITHER.fullmatch(text)
        if either:
            marks = self._decimal_marks or ({"."} if either[1] == "." else set())
            if len(marks) != 1:
                whole, fraction = text.replace(either[1], ""), text.replace(",", ".") + "0"
                raise VidsumError(f"{column} {cell!r} can be read two ways: write {whole} or {fraction}")
            text = text if either[1] in marks else text.replace(either[1], "")
        grouped = re.fullmatch(r"(\d{1,3}(?:([.,])\d{3})(?:\2\d{3})*)((?!\2)[.,]\d+)?", text)
        if grouped and (grouped[3] or text.count(grouped[2]) > 1):
            text = text.replace(grouped[2], "")
        text = text.replace(",", ".")
        if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
            raise VidsumError(f"{column} {cell!r} is not a number")
        return float(text)

    def score(self, cell: str) -> float:
        if cell.casefold() in VERDICTS:
            return VERDICTS[cell.casefold()]
        return self.number(cell.removesuffix("%"), "score") / (100 if cell.endswith("%") else 1)

    def seconds(self, cell: str, column: str) -> float:
        text = cell.casefold()
        clock, worded = _CLOCK.fullmatch(text), _WORDED.fullmatch(text)
        if clock and not (clock[1] and int(clock[2]) > 59) and not (clock[4] and not clock[1]):
            hours = float(clock[1] or 0)
            hours = hours % 12 + 12 * (clock[4] == "p") if clock[4] else hours
            return _total_seconds(hours, clock[2], clock[3])
        if worded and (worded[1] or worded[2]):
            return _total_seconds(float(worded[1] or 0), worded[2] or "0", worded[3] or "0")
        if not re.fullmatch(r"\+?[\d.,]+(e[-+]?\d+)?", _bare(cell)):
            raise VidsumError(
                f"{column} {cell!r} is not a time: write seconds, such as 75.5, or 1:15.5 or 0:01:15.5"
            )
        return self.number(cell, column)


def _bare(cell: str) -> str:
    """Without a unit of seconds, or the spaces and apostrophes that group thousands."""
    text = _SECONDS_UNIT.sub("", cell.casefold().strip()).replace("\N{MINUS SIGN}", "-")
    return re.sub(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(\D|$))", "", text)


def _total_seconds(hours: float, minutes: str, seconds: str) -> float:
    return 3600 * hours + 60 * float(minutes) + float(seconds.replace(",", "."))
